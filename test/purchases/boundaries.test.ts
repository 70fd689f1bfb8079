import { setTimeout as sleep } from 'node:timers/promises';
import { MockActivityEnvironment } from '@temporalio/testing';
import { DefaultLogger } from '@temporalio/worker';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { advanceUntilClosed } from '../../activities/purchases/execute.ts';
import { reserveOrder } from '../../activities/purchases/reserve.ts';
import { returnToPlanning } from '../../activities/runs/steer.ts';
import { connectProviders } from '../../adapters/providers/definition.ts';
import { fal as falDefinition } from '../../adapters/providers/fal/index.ts';
import { Refusal } from '../../domain/errors.ts';
import { parseEnv } from '../../stack/env.ts';
import { Outage, openDatabase } from '../../store/db.ts';
import { creditsOf } from '../../store/purchases/ledger.ts';
import { noteSteer } from '../../store/runs/runs.ts';
import { approvedRun } from '../support/books.ts';
import { startFalDouble } from '../support/fal-double.ts';
import { openMediaKit } from '../support/media.ts';
import { createDatabase } from '../support/studio.ts';

const { programs } = inject('settings');
const kit = openMediaKit(programs);
let db;
let fal;
let services;

beforeAll(async () => {
  db = openDatabase(await createDatabase(), 30);
  fal = await startFalDouble(programs);
  const env = parseEnv({
    ...fal.env,
    GREENLIGHT_SEARCH_SECONDS: '1',
    GREENLIGHT_PROVIDER_LIMIT: '1000',
  });
  services = { ...kit.services, db, env, providers: await connectProviders([falDefinition], { ...kit.services, env }) };
});
afterAll(async () => {
  await Promise.all([db.close(), fal.close()]);
  kit.close();
});

const imageOf = (prompt) => ({
  skill: 'image',
  model: falDefinition.models.find(({ skill }) => skill === 'image').id,
  prompt,
  name: prompt,
  files: [],
});

/** What the workflow does for one paid step, short of asking a person. */
function buy(using, run, prompt) {
  const order = imageOf(prompt);
  return new MockActivityEnvironment({}, { logger: new DefaultLogger('ERROR') }).run(async () => {
    for (;;) {
      const status = await reserveOrder(using, { run, step: 1, path: '', order });
      if (status.state !== 'open') return status.state;
      await advanceUntilClosed(using, status.purchase, new AbortController().signal);
    }
  });
}

test('a job id is held on to through an outage of Postgres, and stored when it ends', async () => {
  const run = await approvedRun(db, { credits: 100 });
  let refusals = 3;
  const flaky = {
    ...db,
    run: (text, ...values) =>
      text.join().includes('provider_jobs') && refusals-- > 0
        ? Promise.reject(new Outage('away'))
        : db.run(text, ...values),
  };
  const blind = { ...services.providers.fal, find: async () => [] };
  expect(await buy({ ...services, db: flaky, providers: { fal: blind } }, run, 'an outage')).toBe('bought');
  expect(refusals).toBeLessThan(0);
});

test('a request that a frozen worker gets out after its deadline is found, and charged', async () => {
  const run = await approvedRun(db, { credits: 100 });
  const env = { ...services.env, GREENLIGHT_SEND_SECONDS: 1 };
  async function submit(job, request) {
    await sleep(2500);
    await services.providers.fal.submit(job, request, new AbortController().signal);
    throw new Error('The deadline has passed.');
  }
  const frozen = { ...services.providers.fal, queueSeconds: 0, submit };
  expect(await buy({ ...services, env, providers: { fal: frozen } }, run, 'a late request')).toBe('bought');
  expect(fal.bill().filter(({ input }) => input.prompt === 'a late request')).toHaveLength(1);
});

test('a claim whose reply is lost to an outage is given back, not put to a person', async () => {
  const run = await approvedRun(db, { credits: 100 });
  const lost = {
    ...db,
    one: (text, ...values) =>
      db
        .one(text, ...values)
        .then((row) => (text.join().includes('claim_purchase') ? Promise.reject(new Outage('away')) : row)),
  };
  await expect(buy({ ...services, db: lost }, run, 'a lost claim')).rejects.toThrow('away');
  expect(await buy(services, run, 'a lost claim')).toBe('bought');
});

test('one failed download after a long downtime does not throw a finished job away', async () => {
  const run = await approvedRun(db, { credits: 100 });
  fal.failFor('overnight', 'download-cut');
  const asleep = {
    ...services.providers.fal,
    async poll(job, ticket) {
      await db.run`update purchases set sent_at = now() - interval '1 day' where id = ${job.purchaseId}`;
      fal.finishJobs();
      return ++asleep.polls === 1 ? { state: 'running' } : services.providers.fal.poll(job, ticket);
    },
    polls: 0,
  };
  expect(await buy({ ...services, providers: { fal: asleep } }, run, 'overnight')).toBe('bought');
  expect(asleep.polls).toBe(3);
});

test('a job that never ends is given up at its deadline, and counts as spent', async () => {
  const run = await approvedRun(db, { credits: 100 });
  fal.failFor('endless', 'never-ends');
  expect(await buy({ ...services, env: { ...services.env, GREENLIGHT_JOB_SECONDS: 1 } }, run, 'endless')).toBe(
    'failed',
  );
  expect(await creditsOf(db, run.workspace)).toEqual({ available: 96, held: 0, spent: 4 });
});

test('a paid result that our own storage refuses is fetched again, not thrown away', async () => {
  const run = await approvedRun(db, { credits: 100 });
  let refusals = 2;
  const keep = (...file) =>
    refusals-- > 0 ? Promise.reject(new Refusal('configuration', 'AccessDenied')) : services.storage.keep(...file);
  expect(await buy({ ...services, storage: { ...services.storage, keep } }, run, 'a locked bucket')).toBe('bought');
  expect(refusals).toBeLessThan(0);
  expect(fal.bill().filter(({ input }) => input.prompt === 'a locked bucket')).toHaveLength(1);
});

test('a steer that comes between a hold and its purchase gives the credits back', async () => {
  const run = await approvedRun(db, { credits: 100 });
  await reserveOrder(services, { run, step: 1, path: '', order: imageOf('never sent') });
  await noteSteer(db, run.id, 'something else');
  expect(await returnToPlanning(services, { run: run.id })).toEqual({ next: 'plan' });
  expect(await creditsOf(db, run.workspace)).toEqual({ available: 100, held: 0, spent: 0 });
});

test('when one statement of a transaction fails, the work beside it writes nothing afterwards', async () => {
  let straggler;
  const failed = db.transaction((tx) => {
    straggler = failed
      .catch(() => {})
      .then(() => tx.run`insert into brakes (scope, pulled_by) values ('straggler', 'test')`);
    return Promise.all([tx.run`select 1 / 0`, straggler]);
  });
  await expect(failed).rejects.toThrow('division by zero');
  await expect(straggler).rejects.toThrow('The transaction has ended.');
  expect(await db.rows`select from brakes`).toEqual([]);
});
