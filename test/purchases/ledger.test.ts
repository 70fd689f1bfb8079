import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { DRAFT_MODELS } from '../../domain/purchases/draft-models.ts';
import { commandsFor } from '../../domain/timeline/commands.ts';
import { openDatabase, violates } from '../../store/db.ts';
import { createProject } from '../../store/projects/projects.ts';
import { creditsOf, grant } from '../../store/purchases/ledger.ts';
import {
  attachJob,
  claim,
  getPurchase,
  reserve,
  transitionPurchase,
  unclaim,
} from '../../store/purchases/purchases.ts';
import { noticeRestore } from '../../store/runs/restores.ts';
import { findProblems } from '../../store/verify.ts';
import { createWorkspace } from '../../store/workspaces/workspaces.ts';
import { approvedRun } from '../support/books.ts';
import { timelineOf } from '../support/rehearsal.ts';
import { createDatabase } from '../support/studio.ts';

let db;
beforeAll(async () => {
  db = openDatabase(await createDatabase());
});
afterAll(() => db.close());

const CHARGED = { state: 'settled', money: 'charged' };
const RELEASED = { state: 'released', money: 'released' };

/** Resolves to the purchase, or to undefined if the balance or the ceiling refused it. */
async function hold(run, credits, provider = 'draft') {
  const id = randomUUID();
  const model = { ...DRAFT_MODELS[0], provider };
  try {
    await reserve(db, { ...run, id, run: run.id, step: 1, path: id, digest: '', take: 1, order: {}, model, credits });
    return await getPurchase(db, id);
  } catch (error) {
    if (!violates(error, 'no_overdraft') && !violates(error, 'within_ceiling')) throw error;
  }
}

test('however purchases race, no run passes its ceiling, no balance goes negative, and no credit is lost', async () => {
  const purchase = fc.record({
    credits: fc.nat(40),
    run: fc.nat(2),
    endings: fc.array(fc.constantFrom(CHARGED, RELEASED), { maxLength: 3 }),
  });
  const scenario = fc.asyncProperty(
    fc.nat(200),
    fc.nat(120),
    fc.array(purchase, { maxLength: 25 }),
    async (credits, ceiling, purchases) => {
      const workspace = randomUUID();
      const runs = [];
      while (runs.length < 3) runs.push(await approvedRun(db, { workspace, credits, ceiling }));

      const used = [0, 0, 0];
      const expected = { held: 0, spent: 0 };
      await Promise.all(
        purchases.map(async ({ credits: price, run, endings }) => {
          const held = await hold(runs[run], price);
          if (!held) return;
          const won = await Promise.all(endings.map((ending) => transitionPurchase(db, held, ending)));
          expect(won.filter(Boolean)).toHaveLength(Math.min(1, endings.length));
          const ending = endings[won.indexOf(true)];
          if (ending === RELEASED) return;
          used[run] += price;
          expected[ending ? 'spent' : 'held'] += price;
        }),
      );
      expect(await creditsOf(db, workspace)).toEqual({
        ...expected,
        available: credits - expected.held - expected.spent,
      });
      expect(expected.held + expected.spent).toBeLessThanOrEqual(credits);
      expect(Math.max(...used)).toBeLessThanOrEqual(ceiling);
    },
  );
  await fc.assert(scenario, { seed: 20270102, numRuns: 40 });
  expect(await findProblems(db)).toEqual([]);
});

test('Postgres itself refuses a second charge, a changed price and a rewritten ledger', async () => {
  const run = await approvedRun(db, { credits: 100 });
  const [paid, open] = [await hold(run, 10), await hold(run, 10)];
  await transitionPurchase(db, paid, CHARGED);

  await expect(db.run`
    insert into ledger (workspace_id, kind, credits, run_id, purchase_id, hold)
    values (${run.workspace}, 'charge', 10, ${run.id}, ${paid.id}, 2)`).rejects.toThrow(/one_charge_per_purchase/);
  await expect(db.run`update purchases set state = 'reserved', money = 'held' where id = ${paid.id}`).rejects.toThrow(
    /cannot go from charged/,
  );
  await expect(
    db.run`update purchases set state = 'settled', money = 'charged', credits = 11 where id = ${open.id}`,
  ).rejects.toThrow(/amount/);
  await expect(db.run`update ledger set credits = 0`).rejects.toThrow(/append-only/);
  await expect(db.run`delete from ledger`).rejects.toThrow(/append-only/);
  expect(await creditsOf(db, run.workspace)).toEqual({ available: 80, held: 10, spent: 10 });
});

test('a grant with a key happens once, and the key cannot be used for another amount', async () => {
  const { workspace } = await approvedRun(db, {});
  await Promise.all([1, 2, 3].map(() => grant(db, workspace, { credits: 50, key: 'invoice-9' })));
  await expect(grant(db, workspace, { credits: 60, key: 'invoice-9' })).rejects.toThrow(/already used to grant 50/);
  expect((await creditsOf(db, workspace)).available).toBe(50);
});

test('a free place at a provider goes to the workspace with the fewest jobs in flight', async () => {
  const [big, small] = [await approvedRun(db, { credits: 100 }), await approvedRun(db, { credits: 100 })];
  const [first, second, third, theirs] = [
    await hold(big, 1, 'busy'),
    await hold(big, 1, 'busy'),
    await hold(big, 1, 'busy'),
    await hold(small, 1, 'busy'),
  ];
  // Nothing is claimed until a worker has checked the database against storage, which here is empty.
  await noticeRestore(db, { readMarker: async () => undefined });
  const terms = { owner: 'owner', account: null, maxConcurrentJobs: 2, sendMs: 1000, searched: 0 };
  const ask = async (purchase) => (await claim(db, purchase, { ...terms, request: purchase.id })).outcome;

  expect([await ask(first), await ask(second), await ask(third), await ask(theirs)]).toEqual([
    'claimed',
    'claimed',
    'full',
    'full',
  ]);
  await transitionPurchase(db, await getPurchase(db, first.id), CHARGED);
  expect([await ask(third), await ask(theirs)]).toEqual(['full', 'claimed']);
});

test('a search that began on an earlier try does not keep the job from the try that sent it', async () => {
  const purchase = await hold(await approvedRun(db, { credits: 100 }), 1);
  async function claimAs(owner) {
    await claim(db, purchase, {
      owner,
      request: {},
      account: null,
      maxConcurrentJobs: null,
      sendMs: 1000,
      searched: 0,
    });
    return getPurchase(db, purchase.id);
  }
  const earlier = await claimAs('earlier');
  await unclaim(db, purchase.id, 'earlier');
  const later = await claimAs('later');

  expect([await attachJob(db, earlier, { id: 'job' }), await attachJob(db, later, { id: 'job' })]).toEqual([
    false,
    true,
  ]);
});

test('verify reports a revision that is stored wrongly, but not one that is only written another way', async () => {
  const own = openDatabase(await createDatabase());
  onTestFinished(() => own.close());
  await createWorkspace(own, 'studio', 0);
  const [save, timeline] = [{ author: 'ana', summary: '' }, timelineOf({ 'a.mp4': 1, 'b.mp4': 2 })];
  const commands = commandsFor(timeline);
  const { hash } = await createProject(own, 'studio', { id: 'reel', name: 'reel', commands, ...save });
  const store = (number, stored) => own.run`
    insert into revisions (project_id, number, author, summary, commands, timeline, hash, diff)
    values ('reel', ${number}, '', '', '[]', ${JSON.stringify(stored, null, 2)}, ${hash}, '{}')`;

  await store(2, timeline);
  expect(await findProblems(own)).toEqual([]);
  await store(3, { ...timeline, width: 64 });
  expect(await findProblems(own)).toEqual(['Revision 3 of "reel" is stored differently from what it replays to.']);
});

test('verify names books and revisions that were tampered with', async () => {
  const run = await approvedRun(db, { credits: 100 });
  await db.run`update balances set available = 101 where workspace_id = ${run.workspace}`;
  await db.run`update runs set spent = 1 where id = ${run.id}`;
  await db.run`
    insert into revisions (project_id, number, author, summary, commands, timeline, hash, diff)
    select project_id, 1, '', '', '[{"type": "setCanvas", "width": 64, "height": 64}]', timeline, hash, diff
    from revisions where project_id = (select project_id from runs where id = ${run.id})`;

  expect(await findProblems(db)).toEqual([
    expect.stringContaining(`Workspace ${run.workspace} shows 101 available`),
    expect.stringContaining(`Run ${run.id} shows 0 held and 1 spent`),
    'Revision 1 of "books" does not replay to its hash.',
  ]);
});
