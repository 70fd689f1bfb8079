import { randomUUID } from 'node:crypto';
import { DRAFT_MODELS } from '../domain/purchases/draft-models.ts';
import { reserve, transitionPurchase } from '../store/purchases/purchases.ts';
import { approvedRun } from '../test/support/books.ts';
import { alternating, machine, openBenchStack, rate } from './support/studio.ts';

// Reserving and charging on one workspace's balance, against a transaction that updates one row and inserts another.
const AT_ONCE = 8;
const WRITES = 1000;

const { db, close } = await openBenchStack({ ownWorker: true });
const runs = await Promise.all(
  Array.from({ length: AT_ONCE }, () => approvedRun(db, { workspace: 'default', ceiling: 1e8 })),
);
await db.run`create table bare_balance as select 1 as id, 0::bigint as credits`;
await db.run`create table bare_entries (id bigint generated always as identity primary key, credits bigint)`;

const bare = () =>
  db.transaction(async (tx) => {
    await tx.run`update bare_balance set credits = credits - 1 where id = 1`;
    await tx.run`insert into bare_entries (credits) values (1)`;
  });

async function reserveAndCharge(index) {
  const [run, id] = [runs[index % AT_ONCE], randomUUID()];
  const purchase = {
    ...run,
    id,
    run: run.id,
    step: 1,
    path: id,
    digest: '',
    take: 1,
    order: {},
    model: DRAFT_MODELS[0],
    credits: 1,
  };
  await reserve(db, purchase);
  const held = { ...purchase, state: 'reserved', money: 'held', hold: 1, failures: 0, owner: null };
  if (!(await transitionPurchase(db, held, { state: 'settled', money: 'charged' })))
    throw new Error('A charge did not land.');
}

async function measure(size) {
  const rates = await alternating(5, {
    bare: () => rate(WRITES, AT_ONCE, bare),
    ledger: async () => 2 * (await rate(WRITES / 2, AT_ONCE, reserveAndCharge)),
  });
  console.log(
    `${size}: ${Math.round(rates.ledger)} reserves and charges a second, ${Math.round(rates.bare)} bare: ${(rates.ledger / rates.bare).toFixed(2)}`,
  );
}

await rate(500, AT_ONCE, reserveAndCharge);
await measure('From 1,000 entries');

await db.transaction(async (tx) => {
  await tx.run`set local session_replication_role = replica`;
  await tx.run`
    insert into purchases (id, workspace_id, run_id, chain, step, path, digest, take, "order", model, provider, credits, state, money)
    select md5(n::text), 'default', 'old', md5(n::text), 1, '', '', 1, '{}', '{}', 'draft', 0, 'settled', 'charged' from generate_series(1, 500000) n`;
  await tx.run`
    insert into ledger (workspace_id, kind, credits, run_id, purchase_id, hold, available_after)
    select 'default', kind, 0, 'old', md5(n::text), 1, 0 from generate_series(1, 500000) n, unnest(array['hold', 'charge']) kind`;
});
await db.run`vacuum analyze`;
await db.run`checkpoint`;
await measure('From 1,000,000 entries');
console.log(machine());
await close();
