import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import pg from 'pg';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { runPendingDeletions } from '../../activities/workspaces/deletions.ts';
import { publicPlan } from '../../domain/planning/plan.ts';
import { toTicks } from '../../domain/time.ts';
import { openFolderStorage } from '../../store/media/storage.ts';
import { eraseProject } from '../../store/workspaces/erasure.ts';
import { openMediaKit, toneDuring } from '../support/media.ts';
import { openStudio } from '../support/studio.ts';

let studio;
let sql;
const kit = openMediaKit(inject('settings').programs);

beforeAll(async () => {
  studio = await openStudio();
  sql = new pg.Client(studio.settings.databaseUrl);
  await sql.connect();
});
afterAll(async () => {
  await sql.end();
  await studio.close();
  kit.close();
});

const rows = async (query) => (await sql.query(query)).rows;
const stored = async () => ({
  runs: await rows('select id, plans, remarks from runs order by id'),
  questions: await rows('select id, question from questions order by id'),
  proposals: await rows("select owner, body from decisions where key = 'proposal 1'"),
});
const withoutFields = (value) =>
  JSON.stringify(value, (key, field) => (['about', 'truncated', 'firstText'].includes(key) ? undefined : field));

/** Rewrites the rows as they were stored while blockers were text and questions had only their wording. */
async function storeAsText({ runs, questions, proposals }) {
  for (const { id, plans, remarks } of runs) {
    const values = [id, JSON.stringify(plans.map(publicPlan)), withoutFields(remarks)];
    await sql.query('update runs set plans = $2, remarks = $3 where id = $1', values);
  }
  for (const { id, question } of questions)
    await sql.query('update questions set question = $2 where id = $1', [id, withoutFields(question)]);
  for (const { owner, body } of proposals) {
    const text = JSON.stringify(publicPlan(body));
    await sql.query("update decisions set body = $2 where owner = $1 and key = 'proposal 1'", [owner, text]);
  }
}

test('plans and questions that were stored as text gain their fields, and their runs go on', async () => {
  const user = await studio.workspace();
  const colours = ['red', 'green', 'blue', 'white', 'gray', 'pink', 'yellow'];
  const clips = await Promise.all(colours.map((colour) => kit.video(`${colour}.mp4`, { colour, seconds: 1 })));
  const media = await user.imported(...clips);
  const ask = (request) => user.plan(request, { project: 'reel', media });
  const answer = async (run, text) => {
    await user.answerQuestion({ run: run.id, questionId: run.question.id, text });
    return user.rest(run);
  };

  const blocked = await ask('give it pizzazz. then add "zest" somehow');
  expect(blocked.plan.blockerCodes).toEqual(['not_understood', 'not_understood']);
  const question = await ask('delete the clip');
  const askedAgain = await answer(question, 'wibble');
  await answer(await ask('mute the clip'), 'the second clip');
  const card = await ask('delete the first clip');
  await user.decide({ run: card.id, decision: 'revise', planHash: card.plan.hash, notes: 'more pizzazz' });
  const { plan } = await user.rest(card);
  expect(plan).toMatchObject({ hash: card.plan.hash, flags: [expect.stringContaining('not applied')] });
  const proposal = {
    planner: 'model',
    options: [],
    blockers: [{ code: 'unknown', text: 'No tool blurs.' }],
    flags: [],
  };
  await sql.query("insert into decisions values ($1, 'proposal 1', $2)", [blocked.id, JSON.stringify(proposal)]);

  const native = await stored();
  await storeAsText(native);
  expect(await stored()).not.toEqual(native);
  await sql.query(await readFile('store/migrations/018_blocker_codes.sql', 'utf8'));

  expect(await stored()).toEqual(JSON.parse(JSON.stringify(native).replaceAll('"not_understood"', '"unknown"')));
  expect((await user.getRun({ run: blocked.id })).plan.blockers).toEqual(blocked.plan.blockers);
  expect((await answer(askedAgain, 'all of them')).question.text).toBe(
    `${question.question.text} The answer "all of them" names no item. Try "the second clip", or a name.`,
  );
  await user.editProject({ project: 'reel', steps: [{ tool: 'timeline.marker', input: { at: 0, label: 'Start' } }] });
  const approved = await user.carryOut({ ...card, plan });
  expect(approved).toMatchObject({ status: 'completed', plan: { hash: card.plan.hash, flags: [] } });
});

test('a recording that was stored with only its first track read is read again, and its microphone is not cut', async () => {
  const user = await studio.workspace();
  const sources = ['color=s=64x36:r=10', toneDuring([[0, 1]]), toneDuring([[2, 4]], 1500)];
  const path = await kit.make('screen.mkv', [
    ...sources.flatMap((source) => ['-f', 'lavfi', '-i', source]),
    ...'-map 0 -map 1 -map 2 -t 4 -c:v ffv1 -c:a flac -metadata:s:2 title=Mic'.split(' '),
  ]);
  const media = await user.imported(path);
  const firstTrack = [{ start: 0, end: toTicks(1) }];
  await sql.query("update assets set facts = facts #- '{sound,tracks}' where id = $1", media);
  await sql.query("insert into analyses values ($1, 'pauses', $2)", [
    ...media,
    { sound: firstTrack, signal: firstTrack },
  ]);
  await sql.query("update assets set facts = jsonb_set(facts, '{unread}', 'true') where id = $1", media);

  const { id, plan } = await user.plan('cut the silences', { media });
  expect(plan.changes).toEqual(['Cut 1 pause, 0.6 s in all']);
  expect(plan.notes).toContainEqual(expect.stringContaining('2 audio tracks: 1 is heard; 2 ("Mic") is heard'));
  await user.decide({ run: id, decision: 'deny', planHash: plan.hash });
});

test('a joined recording that was stored too short is read again, repaired in a run, and erased with its copy', async () => {
  const user = await studio.workspace();
  const piece = await readFile(await kit.video('piece.ts', { size: '64x36', seconds: 1 }));
  await writeFile(kit.pathOf('joined.ts'), Buffer.concat([piece, piece, piece.subarray(0, 1001)]));
  const media = await user.imported(kit.pathOf('joined.ts'));
  const asStored =
    "update assets set facts = facts - 'repairs' - 'cutOff' || jsonb_build_object('duration', $2::bigint) where id = $1";
  await sql.query(asStored, [...media, toTicks(1)]);
  await user.finish('mute it', { media, project: 'old' });
  const { hash } = await user.getProject({ project: 'old' });
  await sql.query((await readFile('store/migrations/045_normalised_copies.sql', 'utf8')).split('\n\n').at(-1));

  const card = await user.plan('export it', { media, project: 'new' });
  expect(card.plan.notes).toEqual([
    expect.stringMatching(/^"joined.ts" is cut off\. The 2\.\d+ s that can be played are used\.$/),
    expect.stringMatching(/^"joined.ts" has a clock that jumps\./),
  ]);
  const { outputs } = await user.carryOut(card);
  expect((await user.getAsset({ asset: outputs[0].asset })).seconds).toBeCloseTo(2.1, 0.7);
  const { rows: progress } = await sql.query(
    "select data->>'text' as text from events where run_id = $1 and type = 'progress'",
    [card.id],
  );
  expect(progress).toContainEqual({ text: 'Repairing "joined.ts", 100%' });
  expect((await user.getProject({ project: 'old' })).hash).toBe(hash);

  const [{ copy_file: copy }] = (await sql.query('select copy_file from assets where id = $1', media)).rows;
  const storage = openFolderStorage(studio.settings.storageFolder);
  const path = await storage.pathOf(copy);
  expect(existsSync(path)).toBe(true);
  const { rows: projects } = await sql.query('select id from projects where workspace_id = $1', [user.workspace]);
  for (const { id } of projects) await eraseProject(studio.db, user.workspace, id, 'tester');
  await runPendingDeletions({ db: studio.db, storage, temporal: studio.temporal });
  expect(existsSync(path)).toBe(false);
});
