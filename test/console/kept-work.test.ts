import { existsSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { deleteExpiredRows } from '../../store/workspaces/access.ts';
import { openApi } from '../support/api.ts';
import { openMediaKit } from '../support/media.ts';
import { image, place } from '../support/steps.ts';
import { openStudio } from '../support/studio.ts';

// What the server does so that nobody's work or access is lost, with no browser.

const studio = await openStudio();
const [api, kit] = [await openApi(studio), openMediaKit(studio.settings.programs)];
afterAll(async () => {
  await Promise.all([api.stop(), kit.close()]);
  await studio.close();
});
const clips = await Promise.all(['red', 'green'].map((colour) => kit.video(`${colour}.mp4`, { colour, seconds: 1 })));
const nobody = api.withKey();
const title = (text) => ({ tool: 'timeline.text', input: { text } });

async function withClips() {
  const user = await studio.workspace();
  await user.putProject({ project: 'day', media: await user.imported(...clips) });
  return user;
}

/** A browser that has followed a sign-in link. */
async function signIn(url) {
  const [cookie] = ((await nobody(`GET ${url}`)).headers.get('set-cookie') ?? '').split(';');
  return (route, body) => nobody(route, body, { cookie, origin: api.url });
}
const linkFrom = async (send, member) => (await send('POST /v1/sign-in-links', { member })).body.url;
const isSignedIn = async (send) => (await send('GET /v1/me')).status === 200;

test.each([
  ['signs out', ({ ana }) => ana('POST /sign-out'), true],
  ['is removed', ({ user }) => user.removeMember({ member: 'ana' }), false],
  [
    'comes to the end of her session',
    async ({ user }) => {
      await studio.db
        .run`update credentials set expires_at = now() where workspace_id = ${user.workspace} and member = 'ana'`;
      await deleteExpiredRows(studio.db);
    },
    true,
  ],
])('those whom an admin invited stay signed in when she %s', async (_, leave, unusedLinkWorks) => {
  const user = await studio.workspace();
  await Promise.all([
    user.putMember({ member: 'ana', role: 'admin' }),
    user.putMember({ member: 'ben', role: 'editor' }),
  ]);
  const ana = await signIn((await user.createSignInLink({ member: 'ana' })).url);
  const [ben, unused] = [await signIn(await linkFrom(ana, 'ben')), await linkFrom(ana, 'ben')];
  await leave({ user, ana });

  expect(await Promise.all([ana, ben, await signIn(unused)].map(isSignedIn))).toEqual([false, true, unusedLinkWorks]);
});

test('a session that a key opened outlasts the key’s member, but not the key being revoked', async () => {
  const user = await studio.workspace();
  await user.putMember({ member: 'ben', role: 'editor' });
  const [removed, revoked] = [await api.member(user, 'admin'), await api.member(user, 'admin')];
  const sessions = [await signIn(await linkFrom(removed, 'ben')), await signIn(await linkFrom(revoked, 'ben'))];
  await user.removeMember({ member: removed.member });
  await user.revokeKey({ keyId: revoked.id });

  expect(await Promise.all(sessions.map(isSignedIn))).toEqual([true, false]);
});

test('an operator who is removed loses their sessions in other workspaces', async () => {
  const [home, visited] = [await studio.workspace(), await studio.workspace()];
  const operator = await api.member(home, 'operator');
  const { body } = await operator('POST /v1/sign-in-links', {}, { 'Greenlight-Workspace': visited.workspace });
  const session = await signIn(body.url);
  expect(await isSignedIn(session)).toBe(true);
  await home.removeMember({ member: operator.member });

  expect(await isSignedIn(session)).toBe(false);
});

test('a workspace keeps an admin, even if its last two step down at once', async () => {
  const user = await studio.workspace();
  const admins = [await api.member(user, 'admin'), await api.member(user, 'admin')];
  const replies = await Promise.all(admins.map((send) => send(`PUT /v1/members/${send.member}`, { role: 'editor' })));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);

  const last = admins[replies.findIndex(({ status }) => status === 409)];
  expect((await last(`DELETE /v1/members/${last.member}`)).body.detail).toContain('is the last admin');
});

test('an edited recipe replaces neither a version saved meanwhile, nor another recipe', async () => {
  const user = await studio.workspace();
  const save = (name, text, more) => user.addRecipe({ yaml: JSON.stringify({ name, steps: [title(text)] }), ...more });
  await Promise.all([save('menu', 'One'), save('other', 'One')]);
  const base = { name: 'menu', version: 1 };

  expect(await save('menu', 'Two', { base })).toMatchObject({ version: 2 });
  await expect(save('menu', 'Three', { base })).rejects.toThrow('is at version 2, not 1');
  await expect(save('other', 'Three', { base })).rejects.toThrow('There is already a recipe called "other"');
  expect(await save('new', 'Three', { base })).toMatchObject({ version: 1 });
});

test('a recipe that is saved from a retry has the steps that the first attempt finished', async () => {
  const user = await withClips();
  await user.setBrake({ paused: true });
  const first = await user.finish([title('First'), image('a kite'), place(2)], { project: 'day' });
  await user.cancelRun({ run: first.id });
  await user.ended(first);
  await user.setBrake({ paused: false });
  const retry = await user.carryOut(await user.rest(await user.retryRun({ run: first.id })));
  expect(retry.plan.steps).toHaveLength(2);

  const { tools, skipped } = await user.saveRecipe({ run: retry.id, name: 'whole' });
  expect([tools.slice(-3), skipped]).toEqual([['timeline.text', 'generate.image', 'timeline.add'], []]);
});

test('a copy’s export has the copy’s name, and each export is erased with its own project alone', async () => {
  const user = await withClips();
  await user.copyProject({ project: 'day', name: 'night' });
  const exports = async () => (await user.listAssets()).flatMap(({ name }) => (/^(day|night)/.test(name) ? name : []));
  await user.renderProject({ project: 'day' });
  const [{ path }] = await user.renderProject({ project: 'night' });
  expect(await exports()).toEqual(['night.mp4', 'day.mp4']);

  await user.deleteProject({ project: 'day' });
  await expect.poll(() => studio.db.rows`select from leftovers`).toEqual([]);
  expect([await exports(), existsSync(path)]).toEqual([['night.mp4'], true]);
});

test('a voiceover that is on the timeline is regenerated in its place', async () => {
  const user = await withClips();
  const voice = { tool: 'generate.voice', input: { text: 'Fresh bread, every morning' } };
  const run = await user.finish([voice, place(1)], { project: 'day' });
  const placed = async () => (await user.getTimeline({ project: 'day' })).tracks.at(-1).items;
  const [old] = await placed();

  const again = await user.carryOut(await user.rest(await user.regenerateStep({ run: run.id, step: 1 })));
  expect(again.status).toBe('completed');
  expect(await placed()).toMatchObject([
    { id: old.id, seconds: old.seconds, source: { asset: again.outputs[0].asset } },
  ]);
});

test('a new take that is shorter or longer than the old is heard whole', async () => {
  const user = await withClips();
  const tones = [2, 1.3, 3].map((seconds) => kit.make(`${seconds}.wav`, ['-f', 'lavfi', '-i', `sine=d=${seconds}`]));
  const [first, ...takes] = await user.imported(...(await Promise.all(tones)));
  const edit = async (tool, input) =>
    (await user.editProject({ project: 'day', steps: [{ tool, input }] })).items.at(-1);
  const { id } = await edit('timeline.add', { source: { asset: first } });

  for (const [index, seconds] of [1.3, 3].entries()) {
    const input = { target: { by: 'ids', ids: [id] }, source: { asset: takes[index] }, newTake: true };
    expect((await edit('timeline.replace', input)).seconds).toBeCloseTo(seconds, 1);
  }
});

test('a stream of changes names the runs and projects of its own workspace, and no other’s', async () => {
  const [user, other] = [await withClips(), await withClips()];
  const headers = { authorization: `Bearer ${(await user.createKey({ role: 'viewer' })).key}` };
  const leaving = new AbortController();
  const { body } = await fetch(`${api.url}/v1/changes`, { headers, signal: leaving.signal });
  let heard = '';
  function write(chunk) {
    heard += Buffer.from(chunk);
  }
  body.pipeTo(new WritableStream({ write })).catch(() => {});
  await expect.poll(() => heard).toContain('event: ready');

  const theirs = await other.finish([title('Theirs')], { project: 'theirs' });
  const own = await user.finish([title('Ours')], { project: 'day' });
  await expect.poll(() => heard).toContain('"projects":["day"]');
  await user.setBrake({ paused: true });
  await expect.poll(() => heard).toContain('"workspace":true');
  leaving.abort();

  expect([own.id, theirs.id, 'theirs'].map((name) => heard.includes(name))).toEqual([true, false, false]);
  expect((await nobody('GET /v1/changes')).status).toBe(401);
});
