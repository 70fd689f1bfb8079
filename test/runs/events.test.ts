import { afterAll, beforeAll, expect, test } from 'vitest';
import { openProgressLines } from '../../client/cli/runs/follow.ts';
import { describeEvent, LINES } from '../../console/runs/events.ts';
import { describeFailure } from '../../domain/runs/failure.ts';
import { openDatabase } from '../../store/db.ts';
import { askUser, closeQuestion } from '../../store/runs/questions.ts';
import { eventsOf, reportProgress } from '../../store/runs/record.ts';
import { endRun, finishSteps, getRun, insertRun } from '../../store/runs/runs.ts';
import { addSubscriber, dueSubscribers } from '../../store/runs/subscribers.ts';
import { approvedRun } from '../support/books.ts';
import { createDatabase } from '../support/studio.ts';

let db;
beforeAll(async () => {
  db = openDatabase(await createDatabase());
});
afterAll(() => db.close());

const by = 'ana';
const fault = { cause: 'transient', reason: 'The provider is busy.' };
const signal = { id: 's', name: 'approval', by };
const purchase = { step: 1, path: '', purchase: 'p' };
const outcome = { ...purchase, state: 'released', money: 'released', credits: 4, attempt: 1 };
const post = { post: 'p', step: 1, place: 1, take: 1, account: 'a', remoteId: null, link: null, fault: null };

/** For each type of event, data with no optional field, then any that is worded differently. */
const SAMPLES = {
  requested: [{ request: '', by, mode: 'run', focus: { selection: [] }, refs: [] }],
  planned: [{ plans: [] }, { plans: [], approvedBy: 'the posture' }],
  replanning: [{ because: 'answered' }],
  approved: [{ by, plan: 'abcdef012', confirmed: false, skipped: [], ceiling: 0 }],
  denied: [
    { by, plan: 'abcdef012' },
    { by, plan: 'abcdef012', notes: null },
  ],
  asked: [{ id: 'q', topic: 'clip', text: 'Which clip?', options: [] }],
  answered: [{ id: 'q', text: 'The first', by }],
  withdrawn: [{ id: 'q' }],
  steered: [{ by, text: 'Shorter' }],
  resumed: [{ because: 'nothing is left' }],
  verdict: [true, false].map((accepted) => ({ ...signal, accepted, code: 'refused', reason: 'No.' })),
  signal_repeated: [signal],
  paused: ['credits', 'brake', 'turn'].map((reason) => ({ reason, needs: 0 })),
  progress: [{ step: 1, text: 'Writing the board' }],
  retrying: [{ reason: fault.reason }, { reason: fault.reason, attempt: 2 }],
  restarted: ['outdated', 'missing', 'failed', 'behind', 'restored'].map((because) => ({ because })),
  cancel_requested: [{ by }],
  ended: [{ status: 'completed', spent: 0, failure: null }],
  erased: [{ by }],
  edited: [{ steps: [1], revision: 2, before: 'a', after: 'b', summary: '' }],
  undone: [{ by, revision: 3, before: 'b', after: 'a' }],
  submitted: [{ ...purchase, model: 'm', job: 'j' }],
  reply_dropped: [{ step: 1, purchase: 'p', job: 'j', expected: true }],
  overdue: [{ step: 1, purchase: 'p' }],
  failed_over: [{ step: 1, path: '', purchase: 'p', model: 'b', insteadOf: 'a', reason: 'It is down.' }],
  model_called: [{ role: 'planner', model: 'm', calls: 1, inputTokens: 1, outputTokens: 1 }],
  looked_up: [{ round: 1, name: 'list_shots', arguments: '{}', summary: 'Listed the shots', lines: ['None.'] }],
  board: [{ step: 1 }, { step: 1, director: 'offline', remark: null }, { step: 1, by }],
  take: [{ step: 1, shot: 1, part: 'clip', take: 1, asset: null, problems: [] }],
  take_kept: [{ run: 'r', step: 1, film: 'f', shot: 1, part: 'clip', take: 2 }],
  film_steered: [{ step: 1, direction: 'At night', by, shots: [] }],
};
const FAMILIES = { step: [{ step: 1, result: {} }], purchase: [outcome, { ...outcome, fault }], post: [post] };

test.each([
  ['take', SAMPLES.take[0], 'Take 1 of shot 1'],
  ['take_kept', { shot: 0, part: 'music', take: 2 }, 'Kept take 2 of the music'],
  ['purchase_settled', { ...outcome, money: 'charged', job: 'j7' }, 'Settled job j7, with 4 credits charged'],
  [
    'asked',
    { text: 'Look with greenlight film sheet', stop: { step: 1, rest: 6, spare: 2 } },
    'Stopped for review, with up to 6 credits still to spend',
  ],
])('the console says what a %s event is about', (type, data, line) => {
  expect(describeEvent({ type, data })).toBe(line);
});

test.each(['restore', 'provider_account'])('a followed run that waits on %s says once what would move it', (reason) => {
  const [linesOf, run] = [openProgressLines(), { spent: 0, budgetLeft: 0, waiting: { reason, action: 'Do this.' } }];
  expect([1, 2].map(() => linesOf({ run, events: [] }))).toEqual([[expect.stringContaining('Do this.')], []]);
});

test.each(Object.keys(LINES))('a %s event reads whole in the console and the terminal', (type) => {
  const events = (SAMPLES[type] ?? FAMILIES[type.split('_')[0]]).map((data) => ({ id: 1, type, data }));
  const printed = openProgressLines()({ events, run: { id: 'r', plan: null, spent: 0, budgetLeft: 0 } });
  for (const line of [...events.map(describeEvent), ...printed]) {
    expect(line).toMatch(/\w/);
    expect(line).not.toMatch(/undefined|null|NaN|\[object/);
  }
});

test('a failed poll is not worded as a numbered try', () => {
  const wording = (data) => describeEvent({ type: 'retrying', data: { step: 1, reason: 'No route.', ...data } });
  expect(wording({})).toBe('Will try later: No route.');
  expect(wording({ purchase: 'p' })).toBe('Could not check on the job: No route.');
  expect(wording({ attempt: 2 })).toBe('Try 2 failed: No route.');
});

test('the events that SQL builds, unseen by the compiler, have the declared fields', async () => {
  const run = await approvedRun(db, {});
  const failure = describeFailure(run.id, { ...fault, step: 4 }, []);
  await finishSteps(db, run, [
    { number: 1, status: 'done', result: { asset: 'a', items: ['i'] } },
    { number: 2, status: 'skipped', result: {} },
    { number: 3, status: 'dropped', result: {} },
  ]);
  await endRun(db, run.id, 'failed', failure);

  expect((await eventsOf(db, run.id)).slice(1).map(({ type, data }) => [type, data])).toEqual([
    ['step_done', { step: 1, result: { asset: 'a' } }],
    ['step_skipped', { step: 2, result: {} }],
    ['step_dropped', { step: 3, result: {} }],
    ['ended', { status: 'failed', spent: 0, failure }],
  ]);
});

test('a batch’s subscriber is signalled for a row’s question and its answer, and not for progress or a row’s end', async () => {
  const batch = await getRun(db, (await approvedRun(db, {})).id);
  const row = `${batch.id} row`;
  await insertRun(db, { ...batch, id: row, chain: row, parent: batch.id, metadata: {} });
  await addSubscriber(db, { run: batch.id, workflow: 'launch', signal: 'changed' });
  const queued = async () => (await dueSubscribers(db)).map(({ run, signals }) => [run, signals.length]);

  await reportProgress(db, batch.id, 1, 'Row 1 has begun');
  expect(await queued()).toEqual([]);
  const { id } = await askUser(db, { run: row, key: 'k', workflow: row }, { topic: 't', text: 'Again?', options: [] });
  expect(await queued()).toEqual([[batch.id, 1]]);
  await closeQuestion(db, row, id, { text: 'Yes', by });
  await endRun(db, row, 'completed');
  expect(await queued()).toEqual([[batch.id, 2]]);
});
