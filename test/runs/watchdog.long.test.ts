import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { execaNode } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { builtFile } from '../../stack/paths.ts';
import { createDatabase } from '../support/studio.ts';

let folder;
let url;

beforeAll(async () => {
  [folder, url] = await Promise.all([mkdtemp(join(tmpdir(), 'greenlight-watchdog-')), createDatabase()]);
  // One file starts many times faster than the source does.
  await build({
    entryPoints: ['test/runs/watched-worker.ts'],
    outfile: join(folder, 'worker.mjs'),
    bundle: true,
    platform: 'node',
    format: 'esm',
    external: ['pg-native'],
    banner: { js: 'import{createRequire as $r}from"node:module";const require=$r(import.meta.url);' },
  });
});
afterAll(() => rm(folder, { recursive: true }));

const live = (task) =>
  execaNode(join(folder, 'worker.mjs'), [url, builtFile('watchdog-thread.js'), task], {
    nodeOptions: ['--max-old-space-size=128', '--max-semi-space-size=1'],
    cwd: folder,
    reject: false,
  });

test.concurrent.each([
  ['hog', 'by using up its memory'],
  ['crash', 'by crashing it'],
])('a task that keeps killing its worker fails, and one that died beside it goes on: %s', async (task, how) => {
  let deaths = 0;
  let life = await live(task);
  // A death that comes before its strike is stored is not counted, so there may be more than three.
  while (life.failed && ++deaths < 20) life = await live(task);
  expect(deaths).toBeGreaterThanOrEqual(3);
  expect(JSON.parse(life.stdout)).toMatchObject({
    failure: {
      nonRetryable: true,
      details: [{ reason: expect.stringContaining(`stopped the worker 3 times, ${how}`) }],
    },
    innocent: 'done',
  });
});

test.concurrent('kill -9 counts against no task, however often it comes', async () => {
  for (let kills = 0; kills < 4; kills++) expect((await live('killed')).signal).toBe('SIGKILL');
});
