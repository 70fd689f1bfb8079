import { randomBytes } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { execa } from 'execa';
import { request } from 'undici';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { isAlive } from '../../stack/liveness.ts';
import { updateState } from '../../stack/state.ts';
import { launchBrowser } from '../console/browser.ts';
import { openHome } from '../support/stack.ts';

const home = await openHome();
let status;
let run;
beforeAll(async () => {
  status = await home.json(['up']);
  run = await home.json(['plan', 'generate an image of a fox']);
});
afterAll(home.close);

const runPath = () => `/api/v1/namespaces/default/workflows/${run.id}`;

async function statusOf(url, headers = {}, method = 'GET') {
  const { statusCode, body } = await request(url, { method, headers });
  await body.dump();
  return statusCode;
}

test("Temporal's UI answers only those who know its address, on loopback and from its own pages", async () => {
  const { ui } = status.temporal;
  const { origin, port } = new URL(ui);
  expect(await statusOf(ui + runPath())).toBe(200);

  const refused = [
    statusOf(origin + runPath()),
    statusOf(`${origin}${runPath()}/signal/approval`, { authorization: 'none' }, 'POST'),
    statusOf(`${origin}/${'0'.repeat(32)}${runPath()}`),
    statusOf(ui + runPath(), { host: `rebound.example:${port}` }),
    statusOf(`${ui}${runPath()}/cancel`, { origin: status.http.url, authorization: 'none' }, 'POST'),
  ];
  expect(await Promise.all(refused)).toEqual([403, 403, 403, 403, 403]);
});

test("Temporal's HTTP API answers no one, and its metrics name no run", async () => {
  const list = ['operator', 'cluster', 'list', '--output', 'json', '--address', status.temporal.address];
  const [{ httpAddress }] = JSON.parse((await execa(status.programs.temporal, list)).stdout);
  const api = `http://${httpAddress}`;
  for (const host of [new URL(api).host, 'localhost', 'rebound.example']) {
    expect(await statusOf(api + runPath(), { host })).toBe(403);
  }

  const log = await readFile(join(home.folder, 'logs', 'temporal.log'), 'utf8');
  const [, port] = /:(\d+)\/metrics/.exec(log);
  const metrics = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
  expect(metrics).toContain('StartWorkflowExecution');
  expect(metrics).not.toMatch(new RegExp(`${run.id}|fox`));
});

test("an operator's browser shows a run through the guard, and cannot go around it", async () => {
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.route(
    (url) => !url.hostname.startsWith('127.'),
    (route) => route.abort(),
  );

  await page.goto(`${status.temporal.ui}/namespaces/default/workflows/${run.id}`);
  await page.getByText('agentRun').first().waitFor({ state: 'attached', timeout: 100_000 });

  const { host, port } = home.state().temporal.ui;
  await expect(page.goto(`http://${host}:${port}${runPath()}`)).rejects.toThrow('ERR_UNSAFE_PORT');
});

test('only an operator is told where the UI is', async () => {
  const linkFor = async (role) => {
    const { key } = await home.json(['key', 'create', '--role', role]);
    const me = await fetch(`${status.http.url}/v1/me`, { headers: { authorization: `Bearer ${key}` } });
    return (await me.json()).temporalUi;
  };
  const links = await Promise.all(['viewer', 'admin', 'operator'].map(linkFor));
  expect(links).toEqual([null, null, `${status.temporal.ui}/namespaces/default/workflows`]);
});

test('a Temporal that an earlier version left open is replaced, and the stock command works on', async () => {
  const { temporal } = home.state();
  updateState(home.folder, { temporal: { ...temporal, ui: undefined } });

  await home.cli(['runs']);

  expect(isAlive(temporal)).toBe(false);
  const address = ['--address', status.temporal.address];
  const { stdout } = await execa(temporal.program, ['workflow', 'describe', '--workflow-id', run.id, ...address]);
  expect(stdout).toContain('agentRun');
});

test("erased text leaves Temporal's files at its next checkpoint", async () => {
  const folder = join(home.folder, 'temporal');
  const holdsText = async () => {
    const names = (await readdir(folder)).filter((name) => name.startsWith('temporal.db'));
    return Buffer.concat(await Promise.all(names.map((name) => readFile(join(folder, name))))).includes('zebra finch');
  };
  const connection = await Connection.connect({ address: status.temporal.address });
  onTestFinished(() => connection.close());
  const { workflow } = new Client({ connection });
  // A checkpoint comes after every 4 MB of writes. This row gets its pages first, so that it needs none of the run's.
  const write = () =>
    connection.workflowService.updateNamespace({
      namespace: status.temporal.namespace,
      updateInfo: { data: { filler: randomBytes(100_000).toString('hex') } },
    });
  await write();
  const { id } = await home.json(['plan', 'generate an image of a zebra finch', '--project', 'birds']);
  await home.cli(['deny', id]);
  expect(await holdsText()).toBe(true);

  await home.cli(['project', 'delete', 'birds', '--confirm']);
  await expect
    .poll(
      () =>
        workflow
          .getHandle(id)
          .describe()
          .catch(({ name }) => name),
      { timeout: 100_000, interval: 500 },
    )
    .toBe('WorkflowNotFoundError');

  await expect.poll(() => write().then(holdsText), { interval: 1 }).toBe(false);
});
