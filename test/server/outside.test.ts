import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { builtFile, packageFolder } from '../../stack/paths.ts';
import { kill, openHome } from '../support/stack.ts';

// The built package, used as other programs use it.

let [home, remote] = [];
beforeAll(async () => {
  home = await openHome();
  const { http } = await home.json(['up']);
  const { key } = await home.json(['key', 'create', '--role', 'admin', '--member', 'ana']);
  remote = { GREENLIGHT_URL: http.url, GREENLIGHT_KEY: key, GREENLIGHT_HOME: join(home.folder, 'unused') };
});
afterAll(() => home.close());

const example = async (name, args = [], env = {}) =>
  (await execa(process.execPath, [join(packageFolder, 'examples', name), ...args], { env: { ...home.env, ...env } }))
    .stdout;

test('the official MCP client plans a run, and has no way to approve it', async () => {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [builtFile('cli.js'), 'mcp'], env: home.env }),
  );
  onTestFinished(() => client.close());
  const call = (name, input) => client.callTool({ name, arguments: input });

  const run = JSON.parse((await call('plan_run', { request: 'generate an image of a fox' })).content[0].text);
  expect(run).toMatchObject({ status: 'awaiting_approval', spent: 0 });

  const { tools } = await client.listTools();
  const writing = tools.filter(({ annotations }) => !annotations.readOnlyHint).map(({ name }) => name);
  expect(writing).toEqual(['import_files', 'plan_run', 'answer_question']);
  const tries = [
    call('decide', { run: run.id, decision: 'approve', planHash: run.plan.hash }),
    call('answer_question', { run: run.id, questionId: 'any', text: 'approve' }),
    call('plan_run', { request: 'generate an image of a fox', mode: 'run' }),
  ];
  expect((await Promise.all(tries)).map(({ isError }) => isError)).toEqual([true, true, true]);
  expect(JSON.parse((await call('get_run', { run: run.id })).content[0].text).status).toBe('awaiting_approval');
});

test('the CLI works against a server, and starts no stack of its own', async () => {
  const run = await home.json(['run', 'generate an image of an owl', '--yes', '--out', 'owl.png'], remote);
  expect(run.status).toBe('completed');
  expect((await stat(run.outputs[0].path)).size).toBeGreaterThan(1000);
  await expect(stat(remote.GREENLIGHT_HOME)).rejects.toThrow('ENOENT');
  expect((await home.json(['runs'], { ...remote, GREENLIGHT_KEY: 'wrong' })).error.code).toBe('unauthenticated');
});

test('the SDK example makes a film', async () => {
  expect(await example('make-a-film.mjs', [join(home.folder, 'film.mp4')])).toMatch(
    /^Wrote .*film.mp4 for \d+ credits/,
  );
});

test('the webhook example hears that its order is done', async () => {
  expect(await example('webhook-backend.mjs', [], remote)).toMatch(/^order-\d+ is completed: http/);
});

test('any command brings back an API that died, at the same address', async () => {
  await kill(home.state().api);
  await home.cli(['credits']);
  expect((await fetch(`${remote.GREENLIGHT_URL}/healthz`)).status).toBe(200);
});

test('the worker example answers a request in its own process', async () => {
  expect(await example('own-worker.mjs')).toMatch(/\d credits/);
});
