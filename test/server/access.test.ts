import { afterAll, beforeAll, expect, test } from 'vitest';
import { renderIdOf } from '../../domain/projects/renders.ts';
import { isAtLeast, ROLES } from '../../domain/workspaces/access.ts';
import { inputSchemaOf, REMOTE_OPERATIONS, routesOf, takesBody } from '../../server/http/routes.ts';
import { openApi } from '../support/api.ts';
import { image, place } from '../support/steps.ts';
import { openStudio } from '../support/studio.ts';

// Generated from the operations table. A new operation is covered as it is, unless it takes a new kind of id:
// then add one of that kind to `theirs`.

const MARK = 'theirsecret';
const ROUTES = REMOTE_OPERATIONS.flatMap(routesOf);
const STREAMS = [
  { method: 'POST', path: '/v1/assets', operation: { role: 'editor' } },
  { method: 'GET', path: '/v1/runs/{run}/events', operation: { role: 'viewer' } },
  { method: 'GET', path: '/v1/audit.csv', operation: { role: 'viewer' } },
  { method: 'GET', path: '/v1/audit.jsonl', operation: { role: 'viewer' } },
  { method: 'GET', path: '/v1/report.csv', operation: { role: 'viewer' } },
  { method: 'GET', path: '/v1/spending.csv', operation: { role: 'viewer' } },
  { method: 'GET', path: '/metrics', operation: { role: 'operator' } },
];

/** Where the least value that a schema allows would not get as far as looking the id up. */
const FILLING = {
  answerQuestion: { text: 'yes' },
  editProject: { steps: [{ tool: 'timeline.marker', input: { at: 0, label: 'x' } }] },
  previewEdits: { edits: [{ id: 'x', tool: 'timeline.mute' }] },
  saveEdits: { edits: [{ id: 'x', tool: 'timeline.mute' }] },
  subscribeToRun: { workflowRunId: '00000000-0000-4000-8000-000000000000' },
  renderRows: { names: '{id}.mp4' },
  createSchedule: { every: '1d' },
  backfillSchedule: { from: '2020-01-01T00:00:00Z' },
};
/** A name that is only the caller's own to make. */
const MAKES_ITS_OWN = ['putMember', 'putProject', 'startConversation'];

let [studio, api, victim, theirs, owner, strangers] = [];
beforeAll(async () => {
  studio = await openStudio();
  api = await openApi(studio);
  victim = await studio.workspace();
  const run = await victim.finish([image(MARK), place(1)], { request: MARK, project: MARK });
  await victim.saveRecipe({ run: run.id, name: MARK });
  await victim.putDocument({ name: MARK, text: MARK });
  owner = await api.member(victim, 'admin', MARK);
  const schedule = await victim.createSchedule({ recipe: MARK, cron: '0 0 29 2 *', budget: 20, monthly: 20 });
  theirs = {
    run: run.id,
    project: MARK,
    asset: run.outputs[0].asset,
    render: renderIdOf({ workspace: victim.workspace, what: {} }),
    member: MARK,
    keyId: owner.id,
    recipe: MARK,
    schedule: schedule.id,
    conversation: (await victim.startConversation({ project: MARK, title: MARK })).id,
    feedback: (await victim.giveFeedback({ run: run.id, text: MARK })).id,
    rule: (await victim.addRule({ upTo: 1, monthly: 1 })).id,
    webhook: (await victim.createWebhook({ url: `${api.url}/healthz`, allowPrivate: true, events: ['run.stopped'] }))
      .id,
  };
  const other = await studio.workspace();
  await other.putWorkspace({ workspace: other.workspace, rates: { plans: 1000, approvals: 1000 } });
  strangers = Object.fromEntries(await Promise.all(ROLES.map(async (role) => [role, await api.member(other, role)])));
});
afterAll(async () => {
  await victim.deleteSchedule({ schedule: theirs.schedule });
  await api.stop();
  await studio.close();
});

const least = (schema) =>
  schema.enum?.[0] ??
  { integer: Math.max(1, schema.minimum), number: 1, boolean: true, array: [], object: {} }[schema.type] ??
  'x';

/** Every field that it needs, with the other workspace's id wherever one goes. */
function inputFor({ name, operation }) {
  const { required = [], properties } = operation.input ? inputSchemaOf(operation) : {};
  return {
    ...Object.fromEntries(required.map((field) => [field, theirs[field] ?? least(properties[field])])),
    ...FILLING[name],
  };
}

function request(send, route, headers = {}) {
  const input = inputFor(route);
  const path = route.path.replace(/\{(\w+)\}/g, (_, field) => theirs[field] ?? input[field]);
  const rest = Object.entries(input).filter(([field]) => !route.path.includes(`{${field}}`));
  if (takesBody(route.method)) return send(`${route.method} ${path}`, Object.fromEntries(rest), headers);
  return send(`${route.method} ${path}?${new URLSearchParams(rest)}`, undefined, headers);
}

/** The routes whose reply is not as wanted, each with what it said. */
async function exceptions(routes, send, wanted) {
  expect(routes.length).toBeGreaterThan(0);
  const found = [];
  for (const route of routes) {
    const reply = await send(route);
    if (!wanted(reply)) found.push(`${route.method} ${route.path}: ${reply.status} ${reply.text.slice(0, 200)}`);
  }
  return found;
}

const everyRoute = [...ROUTES, ...STREAMS];
const is = (wanted) => (reply) => reply.status === wanted;
const takesId = ({ name, operation, path }) =>
  !MAKES_ITS_OWN.includes(name) &&
  (operation.input ? Object.keys(inputFor({ name, operation })).some((field) => field in theirs) : path.includes('{'));

test.each([undefined, 'gl_key_unknown'])('every route refuses the key %s', async (key) => {
  const refused = ({ status, text }) => status === 401 || (status === 429 && text.includes('no valid key'));
  expect(await exceptions(everyRoute, (route) => request(api.withKey(key), route), refused)).toEqual([]);
});

test.each(ROLES.slice(0, -1))('every route above the role %s refuses it', async (role) => {
  const above = everyRoute.filter(({ operation }) => !isAtLeast(role, operation.role));
  expect(await exceptions(above, (route) => request(strangers[role], route), is(403))).toEqual([]);
});

test('no route lets an admin name another workspace', async () => {
  const crossing = (route) => request(strangers.admin, route, { 'greenlight-workspace': victim.workspace });
  expect(await exceptions(everyRoute, crossing, is(403))).toEqual([]);
});

test('every route that takes an id does not find another workspace’s', async () => {
  const routes = everyRoute.filter(takesId);
  expect(await exceptions(routes, (route) => request(strangers.admin, route), is(404))).toEqual([]);

  const hidden = [{ media: [theirs.asset] }, { refs: [theirs.asset] }, { recipe: MARK, request: undefined }];
  for (const given of hidden)
    expect((await strangers.admin('POST /v1/runs', { request: 'x', ...given })).status).toBe(404);
  // The ids are real: their owner finds them.
  const reads = routes.filter(
    ({ method, name }) => method === 'GET' && /^(get(Run|Project|Asset|Recipe|Schedule)|listDeliveries)$/.test(name),
  );
  expect(await exceptions(reads, (route) => request(owner, route), is(200))).toEqual([]);
});

test('no list shows anything of another workspace', async () => {
  const lists = everyRoute
    .filter((route) => route.operation.role === 'viewer' || route.method === 'GET')
    .filter((route) => !takesId(route));
  const clean = ({ text }) => !Object.values(theirs).some((id) => text.includes(id));
  expect(await exceptions(lists, (route) => request(strangers.admin, route), clean)).toEqual([]);
  expect((await exceptions(lists, (route) => request(owner, route), clean)).length).toBeGreaterThan(10);
});

test('an operator’s key acts in the workspace that it names', async () => {
  const reply = await strangers.operator(`GET /v1/runs/${theirs.run}`, undefined, {
    'greenlight-workspace': victim.workspace,
  });
  expect(reply.body.request).toBe(MARK);
});
