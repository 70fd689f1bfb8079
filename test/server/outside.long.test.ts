import { readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { parse } from 'csv-parse/sync';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, inject, onTestFinished, test } from 'vitest';
import { runFfmpeg } from '../../adapters/ffmpeg/ffmpeg.ts';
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

test.each(['locally', 'through a server'])('%s, an older encoding is read once it is named', async (where) => {
  const cli = (...args) => home.json(args, where === 'locally' ? {} : remote);
  const files = {
    'menu.md': 'Rye is £4.',
    'menu.yaml':
      'name: menu\nslots: { dish: { type: text } }\nsteps:\n  - { tool: generate.image, input: { prompt: "{{dish}} at £4" } }',
    'rows.csv': 'dish\npâté',
    'talk.srt': '1\n00:00:00,100 --> 00:00:00,900\nOnly £4\n',
    'steps.json': '[{ "tool": "generate.image", "input": { "prompt": "a café" } }]',
  };
  for (const [name, text] of Object.entries(files)) await writeFile(join(home.folder, name), text, 'latin1');
  await runFfmpeg(inject('settings').programs, ['-y', '-f', 'lavfi', '-i', 'sine=d=1', join(home.folder, 'talk.wav')]);

  async function named(file, ...args) {
    expect((await cli(...args)).error.message).toMatch(new RegExp(`^"${file}" .* not valid UTF-8.*--encoding`));
    return cli(...args, '--encoding', 'windows-1252');
  }
  await named('menu.md', 'knowledge', 'add', 'menu.md');
  expect(await cli('knowledge', 'search', 'rye')).toMatchObject([{ text: 'Rye is £4.' }]);
  await named('menu.yaml', 'recipe', 'add', 'menu.yaml');
  expect((await cli('recipe', 'show', 'menu')).yaml).toContain('at £4');
  const terms = ['--every', '1d', '--budget', '9', '--monthly', '9'];
  const { id } = await named('rows.csv', 'schedule', 'create', 'menu', '--rows', 'rows.csv', ...terms);
  expect((await cli('schedule', 'show', id)).occurrences).toMatchObject([{ slots: { dish: 'pâté' } }]);
  const { plan } = await named('steps.json', 'plan', 'exact steps', '--steps', 'steps.json');
  expect(plan.changes).toEqual([expect.stringContaining('a café')]);
  await named(
    'talk.srt',
    'run',
    'add captions',
    '--media',
    'talk.wav',
    '--media',
    'talk.srt',
    '--yes',
    '--out',
    'out.srt',
  );
  expect(await readFile(join(home.folder, 'out.srt'), 'utf8')).toContain('Only £4');
});

test('a JSON body that is not UTF-8 is refused, and not read with letters replaced', async () => {
  const response = await fetch(`${remote.GREENLIGHT_URL}/v1/operations/putDocument`, {
    method: 'POST',
    headers: { authorization: `Bearer ${remote.GREENLIGHT_KEY}` },
    body: Buffer.from('{"name": "prices.md", "text": "£4"}', 'latin1'),
  });
  expect(await response.json()).toMatchObject({ status: 400, detail: expect.stringContaining('not valid UTF-8') });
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

test('the workflow example has its poster made, from a task queue of its own', async () => {
  const { address, namespace } = (await home.json(['status'])).temporal;
  const env = { ...remote, TEMPORAL_ADDRESS: address, TEMPORAL_NAMESPACE: namespace };
  expect(await example('own-workflow.mjs', [], env)).toMatch(/^order-\d+ has its poster, asset_\w+, for \d+ credits/m);
});

test('the CLI writes the month’s report as CSV', async () => {
  const { stdout } = await home.cli(['report', '--format', 'csv']);
  expect(parse(stdout, { columns: true, bom: true }).at(-1)).toMatchObject({ kind: 'granted', grantedCredits: '1000' });
});
