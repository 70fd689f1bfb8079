import { randomUUID } from 'node:crypto';
import { defaultPayloadConverter } from '@temporalio/common';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, inject, onTestFinished, test } from 'vitest';
import { openTemporal } from '../../adapters/temporal/client.ts';
import { encryptionCodec, keyIdOf } from '../../adapters/temporal/encryption.ts';
import { describeSchedule } from '../../adapters/temporal/schedules.ts';
import { openApi } from '../support/api.ts';
import { image } from '../support/steps.ts';
import { openStudio } from '../support/studio.ts';

const [KEY, NEXT_KEY, STRANGE_KEY] = [randomUUID(), randomUUID(), randomUUID()];
const UI = 'http://127.0.0.1:8233';

let studio;
let api;
beforeAll(async () => {
  studio = await openStudio({ GREENLIGHT_PAYLOAD_KEYS: KEY, GREENLIGHT_TEMPORAL_UI: `${UI}/namespaces` });
  api = await openApi(studio);
});
afterAll(() => api.stop().then(studio.close));

function clientWith(keys) {
  const client = openTemporal({ ...studio.settings, env: { GREENLIGHT_PAYLOAD_KEYS: keys } });
  onTestFinished(() => client.connection.close());
  return client;
}

const denial = (run, by) => ({ decision: 'deny', planHash: run.plan.hash, by });
const verdictsOf = async (user, { id }) =>
  (await user.getRecord({ run: id })).filter(({ type }) => type === 'verdict').map(({ data }) => data);

/** Every string in a history, with its bytes read as text. */
const textOf = (value) =>
  value instanceof Uint8Array
    ? Buffer.from(value).toString()
    : value && typeof value === 'object'
      ? Object.values(value).map(textOf).join(' ')
      : `${value}`;
const historyOf = async (id) => textOf(await studio.temporal.workflow.getHandle(id).fetchHistory());

const stock = (...args) =>
  execa(inject('temporalProgram'), ['workflow', ...args, '--address', studio.settings.temporal.address]);

test("Temporal holds none of a run's words, and its CLI signals and reads through the codec endpoint", async () => {
  const user = await studio.workspace();
  const run = await user.rest(await user.startRun({ request: 'make an image of a walrus', mode: 'plan' }));
  const { key } = await api.member(user, 'operator');
  const codec = ['--workflow-id', run.id, '--codec-endpoint', `${api.url}/v1/codec`, '--codec-auth', `Bearer ${key}`];

  await stock('signal', ...codec, '--name', 'approval', '--input', JSON.stringify(denial(run, 'Ottilie')));
  expect(await studio.temporal.workflow.getHandle(run.id).result()).toEqual({ status: 'denied' });
  expect(await historyOf(run.id)).not.toMatch(new RegExp(`walrus|Ottilie|"status":"denied"|${run.plan.hash}`));
  expect((await stock('show', ...codec, '--output', 'json')).stdout).toContain(btoa('{"status":"denied"}'));
});

test('a signal that cannot be decrypted is refused on the record, and a plain one then takes effect', async () => {
  const user = await studio.workspace();
  const run = await user.plan([image('a gate')]);
  for (const name of ['wake', 'approval'])
    await clientWith(STRANGE_KEY).workflow.getHandle(run.id).signal(name, denial(run, 'a stranger'));
  await stock('signal', '--workflow-id', run.id, '--name', 'approval', '--input', JSON.stringify(denial(run, 'ops')));

  expect((await user.ended(run)).status).toBe('denied');
  expect(await verdictsOf(user, run)).toMatchObject([{ code: 'malformed' }, { code: 'accepted', by: 'ops' }]);
});

test("the messages of an activity's failure and a workflow's are encrypted, and a client reads them", async () => {
  const { taskQueue } = studio.settings;
  const workflowId = randomUUID();
  const args = [{ run: 'run_narwhal' }];
  const error = await studio.temporal.workflow.execute('agentRun', { taskQueue, workflowId, args }).catch((e) => e);
  expect(error.cause.cause.message).toContain('narwhal');

  const { events } = await studio.temporal.workflow.getHandle(workflowId).fetchHistory();
  expect(events.at(-1).workflowExecutionFailedEventAttributes.failure.message).toBe('Encoded failure');
  expect(textOf(events)).not.toContain('narwhal');
});

test("the codec endpoint serves only operators, and takes the cookie only from Temporal's UI", async () => {
  const user = await studio.workspace();
  const [admin, operator] = [await api.member(user, 'admin', 'ana'), await api.member(user, 'operator', 'ola')];
  const toJson = ({ metadata, data }) => ({
    metadata: Object.fromEntries(Object.entries(metadata).map(([name, value]) => [name, btoa(textOf(value))])),
    data: Buffer.from(data).toString('base64'),
  });
  const plain = defaultPayloadConverter.toPayload('hello');
  const [ours, strange] = await Promise.all([KEY, STRANGE_KEY].map((key) => encryptionCodec(key).encode([plain])));
  const body = { payloads: [...ours, ...strange].map(toJson) };

  for (const route of ['POST /v1/codec/encode', 'POST /v1/codec/decode']) {
    expect((await api.withKey()(route, body)).status).toBe(401);
    expect((await admin(route, body)).status).toBe(403);
    expect((await operator(route, { payloads: [{ data: 7 }] })).status).toBe(400);
  }

  const { url } = (await operator('POST /v1/sign-in-links')).body;
  const [cookie] = (await api.withKey()(`GET ${url}`)).headers.get('set-cookie').split(';');
  const from = (origin, route) => api.withKey()(route, body, { cookie, origin, 'sec-fetch-site': 'same-site' });
  const answer = await from(UI, 'POST /v1/codec/decode');
  expect(answer.body.payloads).toEqual([plain, ...strange].map(toJson));
  expect(answer.headers.get('access-control-allow-origin')).toBe(UI);
  expect((await from('http://127.0.0.1:9', 'POST /v1/codec/decode')).status).toBe(403);
  expect((await from(UI, 'POST /v1/sign-in-links')).status).toBe(403);
});

test('a worker that lacks a key loses nothing, and one that has both goes on with a run, a workflow and a schedule', async () => {
  const user = await studio.workspace();
  const run = await user.plan([image('a wall')]);
  await user.addRecipe({ yaml: '{ name: menu, steps: [{ tool: generate.image, input: { prompt: soup } }] }' });
  const { id: schedule } = await user.createSchedule({ recipe: 'menu', cron: '0 0 29 2 *', budget: 10, monthly: 50 });
  await user.pauseSchedule({ schedule, paused: true });
  const options = { taskQueue: studio.settings.taskQueue, workflowId: randomUUID(), workflowTaskTimeout: '2s' };
  const early = await clientWith(`${NEXT_KEY},${KEY}`).workflow.start('deliverWebhook', {
    ...options,
    args: [{ delivery: 'none' }],
  });
  const failureOf = async () =>
    (await early.fetchHistory()).events.find((event) => event.workflowTaskFailedEventAttributes);
  await expect.poll(failureOf).toBeDefined();
  await studio.stopWorker();
  await clientWith(STRANGE_KEY).workflow.getHandle(run.id).signal('approval', denial(run, 'a stranger'));
  await studio.temporal.workflow.getHandle(run.id).signal('approval', denial(run, 'ops'));

  const why = `cannot read the open run ${run.id}. A payload is encrypted with key id ${encryptionCodec(KEY).keyId}`;
  for (const GREENLIGHT_PAYLOAD_KEYS of [undefined, NEXT_KEY])
    await expect(studio.startWorker({ GREENLIGHT_PAYLOAD_KEYS })).rejects.toThrow(why);

  await studio.db
    .run`update runs set workflow_version = 1, checked_at = now() - interval '1 hour' where id = ${run.id}`;
  await studio.db.run`update schedules set checked_at = now() - interval '1 hour'`;
  await studio.startWorker({ GREENLIGHT_PAYLOAD_KEYS: `${NEXT_KEY},${KEY}` });
  expect((await user.ended(run)).status).toBe('denied');
  expect(await verdictsOf(user, run)).toMatchObject([{ code: 'malformed' }, { code: 'accepted', by: 'ops' }]);
  await expect(early.result()).resolves.toBeUndefined();

  const keyOfSchedule = async () =>
    keyIdOf(
      (await describeSchedule(clientWith(`${NEXT_KEY},${KEY}`), schedule)).raw.schedule.action.startWorkflow.input
        .payloads[0],
    );
  await expect.poll(keyOfSchedule).toBe(encryptionCodec(NEXT_KEY).keyId);
  expect(await describeSchedule(clientWith(NEXT_KEY), schedule)).toMatchObject({
    state: { paused: true },
    action: { args: [{ schedule }] },
    spec: { calendars: [{ dayOfMonth: [{ start: 29 }] }] },
  });
});
