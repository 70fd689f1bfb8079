import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { Problem } from '../../client/http.ts';
import { repeatableWrites } from '../../console/data/repeatable-writes.ts';
import { OPERATIONS } from '../../operations/table.ts';
import { tinyFilm } from '../films/films.ts';
import { NEON } from '../plugins/neon.ts';
import { openApi } from '../support/api.ts';
import { openMediaKit } from '../support/media.ts';
import { startPlatformDouble } from '../support/platform-double.ts';
import { image, mute } from '../support/steps.ts';
import { openStudio } from '../support/studio.ts';

const SOURCE = readdirSync('console', { recursive: true })
  .flatMap((file) => (/\.tsx?$/.test(file) ? readFileSync(`console/${file}`, 'utf8') : []))
  .join('\n');
const operationsIn = (pattern) => [...new Set([...SOURCE.matchAll(pattern)].map(([, name]) => name))].sort();
const WRITES = operationsIn(/\bwrite\(\s*'(\w+)'/g);

const speech = createServer(async (request, response) => {
  await buffer(request);
  const text = 'Mute the first clip';
  response
    .setHeader('content-type', 'application/json')
    .end(JSON.stringify({ text, segments: [{ text, start: 0, end: 0.5 }] }));
});
await once(speech.listen(0, '127.0.0.1'), 'listening');
const platforms = await startPlatformDouble();
const studio = await openStudio({
  ...platforms.env,
  GREENLIGHT_TRANSCRIBE_URL: `http://127.0.0.1:${speech.address().port}`,
});
const [api, kit] = [await openApi(studio), openMediaKit(studio.settings.programs)];
afterAll(async () => {
  await Promise.all([api.stop(), kit.close(), platforms.close(), speech.close().closeAllConnections()]);
  await studio.close();
});
const clips = await Promise.all(
  [440, 880].map((pitch) =>
    kit.make(`${pitch}.mp4`, [
      '-f',
      'lavfi',
      '-i',
      'testsrc2=s=32x18:r=10:d=1',
      '-f',
      'lavfi',
      '-i',
      `sine=${pitch}:d=1`,
      '-pix_fmt',
      'yuv420p',
    ]),
  ),
);
const user = await studio.workspace();
await studio.db.run`update workspaces set rates = '{"plans": 1000, "approvals": 1000}'`;
await user.changeSettings({ pluginPolicy: 'any' });
const [media, operator] = [await user.imported(...clips), await api.member(user, 'operator')];

let names = 0;
const fresh = () => `name ${names++}`;
const aProject = async () => ({ project: (await user.putProject({ project: fresh(), media })).name });
const aCard = async (steps = [mute(1)]) => user.plan(steps, await aProject());
const aboutCard = ({ id, plan }) => ({ run: id, planHash: plan.hash });
const aFinishedRun = async (steps) => ({ run: (await user.carryOut(await aCard(steps))).id });
const yaml = (name) => `name: ${name}\nsteps: [{ tool: timeline.text, input: { text: Hello } }]`;
const aRule = async () => ({ rule: (await user.addRule({ upTo: 1, monthly: 5 })).id });
const anAccount = () => ({ platform: 'youtube', name: fresh(), ...platforms.addAccount('youtube').credentials });
const connectFal = () => user.connectProvider({ provider: 'fal', key: 'a-key-that-buys-nothing' });

async function aConversation() {
  const { id: conversation } = await user.startConversation(await aProject());
  for (const clip of [1, 2]) await user.finish([mute(clip)], { conversation });
  return { conversation };
}
async function scheduleInput() {
  onTestFinished(async () => {
    for (const { id } of await user.listSchedules()) await user.deleteSchedule({ schedule: id });
  });
  return { recipe: (await user.addRecipe({ yaml: yaml(fresh()) })).name, cron: '0 0 29 2 *', budget: 1, monthly: 5 };
}
const aSchedule = async () => ({ schedule: (await user.createSchedule(await scheduleInput())).id });
/** A film of one shot, at the first of its two stops. */
const aStop = async () => ({
  run: (await user.finish(tinyFilm({ shots: 1, seconds: 1, stops: ['keyframes', 'scene'] }))).id,
});
async function withBrakeOn() {
  await user.setBrake({ paused: true });
  onTestFinished(() => user.setBrake({ paused: false }));
}

/** For each write: sets the scene, and gives an input with which it changes something. */
const INPUTS = {
  addRecipe: () => ({ yaml: yaml(fresh()), onlyIfNew: true }),
  addRule: () => ({ upTo: 1, monthly: 5 }),
  addTemplate: () => ({ name: fresh(), html: '<p>{{line}}</p>' }),
  async answerQuestion() {
    const { id, question } = await user.plan('Delete the clip', await aProject());
    return { run: id, questionId: question.id, option: 1 };
  },
  approveAlways: async () => ({ ...aboutCard(await aCard([image('a kite')])), monthly: 5 }),
  buyTrialJob: () => ({ model: 'draft/image', budget: 5 }),
  cancelRun: async () => ({ run: (await aCard()).id }),
  changeSettings: () => ({ confirmFromCredits: 999 }),
  async chooseTake() {
    const shot = { ...(await aStop()), shot: 1 };
    await user.rest(await user.redoTake(shot));
    return { ...shot, take: 1 };
  },
  compactConversation: aConversation,
  connectAccount: anAccount,
  connectProvider() {
    onTestFinished(() => user.disconnectProvider({ provider: 'fal' }));
    return { provider: 'fal', key: 'a-key-that-buys-nothing' };
  },
  continueFilm: async () => ({ ...(await aStop()), stage: 'keyframes' }),
  copyProject: aProject,
  createKey: () => ({ role: 'viewer' }),
  createSchedule: scheduleInput,
  decide: async () => ({ ...aboutCard(await aCard()), decision: 'approve' }),
  async deleteAsset() {
    const [asset] = await user.imported(
      await kit.make(`${fresh()}.png`, ['-f', 'lavfi', '-i', 'color=s=8x8', '-frames:v', '1']),
    );
    return { asset };
  },
  deleteCharacter: async () => ({ name: (await user.putCharacter({ name: fresh() })).name }),
  deleteDocument: async () => ({ name: (await user.putDocument({ name: fresh(), text: 'Rye' })).name }),
  deleteFeedback: async () => ({ feedback: (await user.giveFeedback({ text: 'Fewer titles' })).id }),
  deletePlace: async () => ({ name: (await user.putPlace({ name: fresh() })).name }),
  deleteProject: aProject,
  deleteSchedule: aSchedule,
  disconnectAccount: async () => ({ platform: 'youtube', name: (await user.connectAccount(anAccount())).name }),
  disconnectProvider: () => connectFal().then(() => ({ provider: 'fal' })),
  forkConversation: async () => ({ ...(await aConversation()), turn: 1 }),
  giveFeedback: () => ({ text: 'More titles' }),
  grantCredits: () => ({ credits: 5 }),
  handOffConversation: aConversation,
  installPlugin: () => ({ pack: NEON }),
  async limitProvider() {
    await connectFal();
    onTestFinished(() => user.disconnectProvider({ provider: 'fal' }));
    return { provider: 'fal', jobsAtOnce: 3 };
  },
  pauseSchedule: async () => ({ ...(await aSchedule()), paused: true }),
  preferModels: () => ({ models: ['draft/image'] }),
  previewVoice: () => ({ voice: 'Rob' }),
  putCharacter: () => ({ name: fresh(), onlyIfNew: true }),
  putDocument: () => ({ name: fresh(), text: 'Rye' }),
  putMember: () => ({ member: fresh(), role: 'viewer', onlyIfNew: true }),
  putPlace: () => ({ name: fresh(), onlyIfNew: true }),
  putProject: () => ({ project: fresh(), onlyIfNew: true }),
  redoTake: async () => ({ ...(await aStop()), shot: 1 }),
  regenerateStep: async () => ({ ...(await aFinishedRun([image('a gull')])), step: 1 }),
  removeMember: async () => ({ member: (await user.putMember({ member: fresh(), role: 'viewer' })).name }),
  removePlugin: () => user.installPlugin({ pack: NEON }).then(() => ({ name: NEON.name })),
  removeTemplate: async () => ({ template: (await user.addTemplate({ name: fresh(), html: '<p>Hi</p>' })).name }),
  resetConversation: async () => ({ ...(await aConversation()), turn: 1 }),
  restoreRevision: async () => ({ ...(await aProject()), revision: 0 }),
  async retryRun() {
    const card = await aCard();
    await user.cancelRun({ run: card.id });
    return { run: (await user.ended(card)).id };
  },
  revokeKey: async () => ({ keyId: (await user.createKey({ role: 'viewer' })).id }),
  revokeRule: aRule,
  saveEdits: async () => ({ ...(await aProject()), base: 1, edits: [{ id: 'an edit', ...mute(1) }] }),
  saveRecipe: async () => ({
    ...(await aFinishedRun([{ tool: 'timeline.text', input: { text: 'Hi' } }])),
    name: fresh(),
    onlyIfNew: true,
  }),
  saveTemplateRecipe: () => ({ template: 'quote' }),
  async setBrake() {
    onTestFinished(() => user.setBrake({ paused: false }));
    return { paused: true };
  },
  setBrand: () => ({ name: 'Acme' }),
  async setInstallationBrake() {
    await user.setInstallationBrake({ paused: true });
    return { paused: false };
  },
  speakRequest: async () => ({ ...(await aProject()), audio: media[0] }),
  startConversation: aProject,
  startRun: async () => ({ ...(await aProject()), request: 'Mute the first clip' }),
  async steerRun() {
    await withBrakeOn();
    const { id } = await user.finish('Make an image of a pier, then delete the first clip', await aProject());
    onTestFinished(() => user.cancelRun({ run: id }).then(() => user.ended({ id })));
    return { run: id, text: 'delete the second clip instead' };
  },
  async takeOverRule() {
    const { body } = await (await api.member(user, 'approver', 'leaver'))('POST /v1/rules', { upTo: 1, monthly: 5 });
    await user.removeMember({ member: 'leaver' });
    return { rule: body.id };
  },
  triggerSchedule: aSchedule,
  undoRun: () => aFinishedRun(),
  updateSchedule: async () => ({ ...(await aSchedule()), budget: 2 }),
};

/** The tables that a call is counted in, and those that workers keep up by themselves. */
const BOOKKEEPING =
  `rate_windows idempotency_keys workers media_workers watchers leftovers waits last_erasure cache_entries
  storage_sweep storage_marks database_check first_seen`.split(/\s+/);
const tables = await studio.db.rows`
  select tablename as name from pg_tables where schemaname = current_schema() and tablename <> all(${BOOKKEEPING})`;
/** In its own time, a worker notes that it looked at a run or ignored a repeated signal, and erases a disconnected key. */
const SETTLED = {
  runs: '(select id, status from runs)',
  events: "(select * from events where type <> 'signal_repeated')",
  provider_keys: '(select * from provider_keys where disconnected_at is null)',
};
const digestOf = ({ name }) =>
  `select '${name}' as name, md5(string_agg(t::text, '' order by t::text)) as digest from ${SETTLED[name] ?? name} t`;

/** A digest of each table, once no run has work left. */
async function stored() {
  const working = await studio.db.rows`
    select id from runs where ended_at is null and (status in ('planning', 'running') or cancelled_by is not null)`;
  for (const run of working) await user.rest(run);
  const { xml } = await studio.db
    .one`select query_to_xml(${tables.map(digestOf).join(' union all ')}, true, true, '')::text as xml`;
  return xml;
}

/** These answer before all of their effect has come. */
const EFFECT_CAME = {
  cancelRun: ({ run }) => user.ended({ id: run }),
  chooseTake: ({ run }) => user.rest({ id: run }),
  continueFilm: ({ run }) => user.rest({ id: run }),
  redoTake: ({ run }) => user.rest({ id: run }),
  steerRun: ({ run }) => expect.poll(async () => (await user.getRun({ run })).status).toBe('awaiting_approval'),
  triggerSchedule: ({ schedule }) =>
    expect
      .poll(async () => (await user.getSchedule({ schedule })).occurrences.map(({ status }) => status))
      .toEqual(['completed']),
};

test('the console changes nothing but through `write`, and names each operation outright', () => {
  expect(operationsIn(/\bcall\(\s*'(\w+)'/g).filter((name) => OPERATIONS[name].role !== 'viewer')).toEqual([]);
  expect(SOURCE.match(/\bwrite\(\s*[^'\s].*/g)).toBeNull();
  expect(WRITES, 'Each write needs an entry in INPUTS').toEqual(Object.keys(INPUTS).sort());
});

test.each(WRITES)('%s has one effect when its reply is lost and it is sent again', async (name) => {
  const input = await INPUTS[name]();
  const [states, statuses] = [[await stored()], []];
  async function losingFirstReply(_name, _input, { headers }) {
    const { status, body } = await operator(`POST /v1/operations/${name}`, input, headers);
    statuses.push(status < 300 ? 'done' : body.detail);
    if (status < 300) await EFFECT_CAME[name]?.(input);
    if (states.push(await stored()) === 2) throw new TypeError('Failed to fetch');
    if (status >= 400) throw new Problem(status, body);
  }
  const tab = { getItem: () => null, setItem() {}, removeItem() {} };
  await repeatableWrites(tab, losingFirstReply, [0])(name, input).catch(() => {});

  expect(statuses).toEqual(['done', OPERATIONS[name].showsSecret ? expect.stringContaining('already done') : 'done']);
  expect(states[1]).not.toBe(states[0]);
  expect(states[2]).toBe(states[1]);
});

test('an upload or an export that is sent again adds one file to the library', async () => {
  const [{ project }, before] = [await aProject(), await user.listAssets()];
  for (const _ of ['first', 'again']) {
    await operator('POST /v1/assets?name=again.mp4', await readFile(clips[0]));
    await operator('POST /v1/operations/renderProject', { project, format: 'otio' });
  }

  expect(await user.listAssets()).toHaveLength(before.length + 2);
});
