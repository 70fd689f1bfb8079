import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createDatabase } from '../support/studio.ts';
import { findQueries, problemsIn } from './query-check.ts';

const ROOT = join(import.meta.dirname, '../..');

let client;
beforeAll(async () => {
  client = new pg.Client(await createDatabase());
  await client.connect();
});
afterAll(() => client.end());

test('every query is valid SQL, and gives the columns that its row type declares', async () => {
  const queries = findQueries(join(ROOT, 'tsconfig.json'));
  expect(queries.length).toBeGreaterThan(200);
  expect(await problemsIn(client, queries)).toEqual([]);
});

test('a mistake in a query or its row type is reported with its line', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'greenlight-queries-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const lines = [
    `import type { Db } from ${JSON.stringify(join(ROOT, 'store/db.ts'))}; declare const db: Db;`,
    'db.rows<{ id: string; at: Date; spent: number; note?: string }>`select id, created_at as at, spent from runs`;',
    'db.one<{ endedAt: Date | null }>`select ended_at as endedAt from runs`;',
    'db.one<{ total: number }>`select sum(spent) as total from runs`;',
    '(): Promise<{ at: string } | undefined> => db.first`select at from events`;',
    '(): Promise<({ id: string } | { id: number })[]> => db.rows`select id from runs`;',
    'db.one<{ ids: number[] }>`select array_agg(id) as ids from events`;',
    'db.run`update runs set spend = 0`;',
  ];
  await writeFile(join(folder, 'planted.ts'), lines.join('\n'));
  await writeFile(join(folder, 'tsconfig.json'), '{ "compilerOptions": { "strict": true } }');

  const problems = await problemsIn(client, findQueries(join(folder, 'tsconfig.json')));
  expect(problems.map((problem) => problem.split('planted.ts:')[1])).toEqual([
    '3: there is no column "endedAt"',
    '4: "total" is numeric in Postgres and number in TypeScript',
    '5: "at" is timestamp with time zone in Postgres and string in TypeScript',
    '6: "id" is text in Postgres and number in TypeScript',
    '7: "ids" is bigint[] in Postgres and number[] in TypeScript',
    '8: column "spend" of relation "runs" does not exist',
  ]);
});
