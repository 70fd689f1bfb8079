import { hashOf } from '../../domain/hash.ts';
import type { StoredAccounts } from '../../domain/purchases/accounts.ts';
import type { Pricing } from '../../domain/purchases/catalogue.ts';
import type { PlacedOrder } from '../../domain/purchases/failover.ts';
import type { Model } from '../../domain/purchases/models.ts';
import type { Order } from '../../domain/purchases/order.ts';
import type { EventData, PurchaseTransition, RunEvent } from '../../domain/runs/events.ts';
import type { Fault } from '../../domain/runs/run.ts';
import { workspaceSettings } from '../../domain/workspaces/workspace.ts';
import { type Db, json } from '../db.ts';
import type { AssetRow } from '../projects/assets.ts';
import { recordEvent } from '../runs/record.ts';
import { lostInRestore } from '../runs/restores.ts';

// Every move here is a compare-and-set, and resolves to false if the row was not where the caller thought.

/** What a provider needs to follow a job that it accepted. It is stored, so it must hold no secret. */
export interface Ticket {
  id: string;
  [detail: string]: string;
}

/** What keeps a purchase from moving: its key is missing, its polls or downloads fail, or it may predate a restore. */
export type Stall = 'account' | 'poll' | 'download' | 'restore';

/** What a purchase that a restore forgot was sent as. The library may have lost its files, so their facts are here, in order. */
export type SentAs = Pick<PurchaseFields, 'id' | 'hold' | 'files'>;

interface PurchaseFields extends StoredAccounts {
  id: string;
  workspace: string;
  run: string;
  chain: string;
  step: number;
  /** Empty for the step's own purchase; otherwise its place inside the step, such as a film's shot. */
  path: string;
  digest: string;
  take: number;
  order: PlacedOrder & { sentAs?: SentAs };
  /** The order's files, as far as the library still has them. */
  files: AssetRow[];
  model: Model;
  credits: number;
  /** Counts its reservations: a released purchase that is tried again takes a new one. */
  hold: number;
  failures: number;
  /** A token of the attempt that last claimed the right to send it. */
  owner: string | null;
  /** A fingerprint of the provider's key that it was sent with, or is in line for. */
  account: string | null;
  stalledOn: Stall | 'provider' | null;
  /** The provider is known to have billed it. */
  confirmed: boolean;
  /** What the user chose when its outcome was unknown. */
  decision: 'again' | 'skip' | null;
  /** Its project was deleted, so only its amounts are left. */
  erased: boolean;
}

/** Its request may have left. `ageMs` counts from `sentAt` by the database's clock, which every worker shares. */
type Sent = { owner: string; request: unknown; sentAt: string; ageMs: number };

/** The states are those of "Paying once" in docs/guarantees.md. */
export type Purchase = PurchaseFields &
  /** One that is `queued`, or stalled on a restore, has been turned away, and keeps the `request` that was prepared for it then. */
  (
    | { state: 'reserved'; money: 'held'; queued: boolean; request: unknown }
    | ({ state: 'submitting'; money: 'held' } & Sent)
    | ({ state: 'unknown'; money: 'charged' | 'refunded' } & Sent)
    | ({ state: 'submitted'; money: 'held' | 'charged'; ticket: Ticket; queued: boolean; hasReply: boolean } & Sent)
    | { state: 'settled'; money: 'charged'; asset: string; fault: null }
    | ({
        state: 'settled';
        money: 'charged' | 'refunded';
        asset: string | null;
        fault: Fault;
        ticket: Ticket | null;
      } & Sent)
    | { state: 'released'; money: 'released'; fault: Fault | null }
  );

export type PurchaseIn<State extends Purchase['state']> = Extract<Purchase, { state: State }>;

export type PurchaseKey = Pick<Purchase, 'chain' | 'step' | 'path' | 'digest'>;

export const findPurchase = (db: Db, workspace: string, id: string): Promise<Purchase | undefined> =>
  db.first`select * from purchase_states where id = ${id} and workspace = ${workspace}`;

/** The purchase, if this attempt was the last to send it. */
export const findSentBy = (db: Db, id: string, owner: string): Promise<Purchase | undefined> =>
  db.first`select * from purchase_states where id = ${id} and owner = ${owner} and not erased`;

export async function getPurchase(db: Db, id: string): Promise<Purchase> {
  const purchase = await db.first<Purchase>`select * from purchase_states where id = ${id}`;
  // No purchase is ever deleted.
  return purchase ?? lostInRestore(id);
}

/** What is needed to reserve for an order: its delivered take, or else its latest, its files and the workspace's prices. */
export interface ReservationInputs extends Pricing {
  last: Purchase | null;
  files: AssetRow[];
}

export async function loadReservationInputs(
  db: Db,
  workspace: string,
  key: PurchaseKey,
  { files }: Order,
): Promise<ReservationInputs> {
  const { chain, step, path, digest } = key;
  const row = await db.one<ReservationInputs>`
    select settings, overpriced, providers, "workerDefinitions", first_seen_by(id) as "firstSeen", utc_today() as today, own_providers(id) as "ownProviders",
      assets_among(id, ${json(files)}) as files, (
      select to_json(p) from purchase_states p where (chain, step, path, digest) = (${chain}, ${step}, ${path}, ${digest})
      order by state = 'settled' and fault is null and not erased desc, take desc limit 1
    ) as last
    from workspace_pricing where id = ${workspace}`;
  return { ...row, settings: workspaceSettings.parse(row.settings) };
}

export const purchasesOfRun = (db: Db, run: string): Promise<Purchase[]> =>
  db.rows`select * from purchase_states where run = ${run} order by take`;

export const purchasesHoldingCredits = (db: Db, run: string): Promise<Purchase[]> =>
  db.rows`select * from purchase_states where run = ${run} and money = 'held'`;

/**
 * The steps of a run's chain that have a purchase which is open, delivered, or of unknown outcome and not to be bought
 * again. One that this run paid for in vain counts too: the run must fail on it, so that a person knows before it is bought again.
 */
export async function stepsBeingBought(db: Db, { id, chain }: { id: string; chain: string }): Promise<number[]> {
  const rows = await db.rows<{ step: number }>`
    select step from purchases where chain = ${chain} and path = '' and case state
      when 'released' then false when 'settled' then fault is null or (run_id = ${id} and money = 'charged')
      when 'unknown' then decision is distinct from 'again' else true end`;
  return rows.map(({ step }) => step);
}

type Reservation = PurchaseKey &
  Pick<Purchase, 'id' | 'workspace' | 'run' | 'take' | 'order' | 'model' | 'credits'> & {
    /** Of the tries with this model so far. */
    failures?: number;
    /** The hold that was seen released. If there has been another since, the model was chosen on old news. */
    lastHold?: number;
  };

/**
 * Creates the purchase with its hold, or takes a new hold for one that was released, perhaps with another model. Throws if the balance or
 * the run's ceiling cannot cover it.
 */
export async function reserve(db: Db, p: Reservation): Promise<'held' | 'braked' | 'stopped' | 'moved'> {
  const { first: insteadOf, reason } = p.order.failover ?? {};
  const failover = reason && { step: p.step, path: p.path, purchase: p.id, model: p.model.id, insteadOf, reason };
  const row = await db.one<{ active: boolean; braked: boolean; held: boolean }>`
    with run as (
      select status = 'running' and cancelled_by is null as active,
        exists (select from brakes where scope in ('*', workspace_id)) as braked
      from runs where id = ${p.run} for no key update
    ), held as (
      insert into purchases (id, workspace_id, run_id, chain, step, path, digest, take, "order", model, provider, credits, state, money)
      select ${p.id}, ${p.workspace}, ${p.run}, ${p.chain}, ${p.step}, ${p.path}, ${p.digest}, ${p.take},
        ${json(p.order)}, ${json(p.model)}, ${p.model.provider}, ${p.credits}, 'reserved', 'held'
      from run where active and not braked
      on conflict (id) do update
        set state = 'reserved', money = 'held', hold = purchases.hold + 1, fault = null, ticket = null,
          "order" = excluded."order", model = excluded.model, provider = excluded.provider, credits = excluded.credits,
          request = null, account = null, own_key = false, run_id = excluded.run_id, failures = ${p.failures ?? 0}
        where purchases.state = 'released' and purchases.hold = coalesce(${p.lastHold}, purchases.hold)
      returning id
    ), moved_on as (
      insert into events (run_id, type, data) select ${p.run}, 'failed_over', ${json(failover ?? {})} from held where ${Boolean(failover)}
    ), resumed as (
      delete from waits where run_id = ${p.run} and key in (table held)
    )
    select active, braked, exists (table held) as held from run`;
  if (row.held) return 'held';
  if (!row.active) return 'stopped';
  return row.braked ? 'braked' : 'moved';
}

interface Claim {
  owner: string;
  request: unknown;
  account: string | null;
  /** The account is a workspace's, and not the installation's. */
  isOwn?: boolean;
  /** Null for no limit. */
  maxConcurrentJobs: number | null;
  sendMs: number;
  /** The latest restore whose lost period has been searched for this purchase, or 0. */
  searched: number;
}

/** `probing` is `claimed` at a provider that has been failing. `full`: it has to wait. `restored`: it may have been bought already. */
type ClaimOutcome = 'claimed' | 'probing' | 'moved' | 'stopped' | 'braked' | 'full' | 'restored';

/** `at` is the database's time, just before the claim's `sent_at`. Under a later hold, the purchase may be another provider's. */
export function claim(
  db: Db,
  purchase: Purchase,
  { owner, request, account, isOwn = false, maxConcurrentJobs, sendMs, searched }: Claim,
) {
  // Equal requests take turns, unless they go to different accounts, whose histories cannot be confused.
  const sent = [purchase.model.id, maxConcurrentJobs === null ? purchase.id : request];
  const digest = hashOf(isOwn ? [...sent, account] : sent);
  return db.one<{ at: string; outcome: ClaimOutcome }>`
    select to_json(now()) #>> '{}' as at,
      case when (select hold from purchases where id = ${purchase.id} for no key update) <> ${purchase.hold} then 'moved' else
      claim_purchase(${purchase.id}, ${owner}, ${json(request)}, ${digest}, ${maxConcurrentJobs}, ${account}, ${Math.ceil(sendMs)}, ${searched}, ${isOwn})
      end as outcome`;
}

/** Only for the owner, and only on proof that the provider accepted nothing. */
export async function unclaim(db: Db, id: string, owner: string): Promise<boolean> {
  const moved = await db.run`
    update purchases set state = 'reserved', owner = null, queued_since = clock_timestamp()
    where id = ${id} and state = 'submitting' and owner = ${owner}`;
  return moved > 0;
}

/** Ties a provider's job to the attempt that sent it. A job belongs to one purchase, for good. A refund is charged again. */
export async function attachJob(
  db: Db,
  { id, model, step, path, owner }: PurchaseIn<'submitting' | 'unknown'>,
  ticket: Ticket,
  reply?: Uint8Array,
): Promise<boolean> {
  const event: EventData['submitted'] = { step, path, purchase: id, model: model.id, job: ticket.id };
  const moved = await db.run`
    with unanswered as (
      select id from purchases where id = ${id} and state in ('submitting', 'unknown') and owner = ${owner} for no key update
    ), job as (
      insert into provider_jobs (provider, job_id, purchase_id) select ${model.provider}, ${ticket.id}, id from unanswered
      on conflict do nothing returning purchase_id
    ), purchase as (
      update purchases set state = 'submitted', ticket = ${json(ticket)}, reply = ${reply}, stalled_on = null,
        hold = hold + (money = 'refunded')::integer, money = case money when 'refunded' then 'charged' else money end
      where id in (table job) returning run_id
    )
    insert into events (run_id, type, data) select run_id, 'submitted', ${json(event)} from purchase`;
  return moved > 0;
}

/** The stored reply of a job whose reply was its result. Undefined once the purchase has been settled. */
export const replyOf = async (db: Db, id: string): Promise<Buffer | undefined> =>
  (await db.first<{ reply: Buffer }>`select reply from purchases where id = ${id} and reply is not null`)?.reply;

export async function unclaimedJobs<Job extends { id: string }>(
  db: Db,
  provider: string,
  tickets: Job[],
): Promise<Job[]> {
  const claimed = await db.rows<{ id: string }>`
    select job_id as id from provider_jobs where provider = ${provider} and job_id = any(${tickets.map(({ id }) => id)})`;
  const ids = new Set(claimed.map(({ id }) => id));
  return tickets.filter(({ id }) => !ids.has(id));
}

/** With no stall, the purchase is moving again. */
export const setStall = (db: Db, { id, state }: Purchase, stall?: Stall, reason?: string) => db.run`
  update purchases set stalled_on = ${stall}, stall_reason = ${reason},
    stalled_since = case when stalled_on is null then clock_timestamp() else stalled_since end
  where id = ${id} and state = ${state}`;

/** Keeps a prepared request, so that a purchase that has to wait uploads its files only once. */
export const keepRequest = (db: Db, { id, hold }: Purchase, request: unknown) =>
  db.run`update purchases set request = ${json(request)} where id = ${id} and state = 'reserved' and hold = ${hold}`;

export const setQueued = (db: Db, id: string, queued: boolean) => db.run`
  update purchases set queued_since = case when ${queued} then clock_timestamp() end where id = ${id} and state = 'submitted'`;

/** How long it is since a job was first found both past its deadline and out of reach. */
export async function overdueForMs(db: Db, { id, run, step }: Purchase): Promise<number> {
  await recordEvent(db, run, 'overdue', { step, purchase: id }, `overdue ${id}`);
  const row = await db.one<{ ms: number }>`
    select (extract(epoch from clock_timestamp() - at) * 1000)::bigint as ms from events where run_id = ${run} and key = ${`overdue ${id}`}`;
  return row.ms;
}

/** Locks the purchase until the transaction ends. Resolves to false if it has moved since it was read. */
export async function lockPurchaseIfUnchanged(tx: Db, { id, state, money, hold, owner }: Purchase): Promise<boolean> {
  const locked = await tx.run`
    select from purchases where id = ${id} and (state, money, hold) = (${state}, ${money}, ${hold})
      and owner is not distinct from ${owner} for no key update`;
  return locked > 0;
}

/** Moves the purchase on from exactly where `from` saw it, with its money, and records that. */
export async function transitionPurchase(db: Db, from: Purchase, to: PurchaseTransition): Promise<boolean> {
  const { step, path, id: purchase, credits } = from;
  const job = 'ticket' in from ? from.ticket?.id : undefined;
  const data = { step, path, purchase, credits, attempt: from.failures + 1, job, ...to };
  const event: RunEvent = { type: `purchase_${to.state}`, data };
  const moved = await db.run`
    with purchase as (
      update purchases set state = ${to.state}, money = ${to.money}, asset_id = ${to.asset}, fault = ${json(to.fault)},
        confirmed = ${to.confirmed ?? false}, provider_micros = ${to.providerMicros}, failures = failures + ${to.failed ? 1 : 0},
        queued_since = null, stalled_on = null, stall_reason = null, checked_at = clock_timestamp(),
        reply = case when ${to.state === 'submitted'} then reply end,
        hold = hold + ${from.money === 'refunded' && to.money === 'charged' ? 1 : 0}
      where id = ${from.id} and (state, money, hold) = (${from.state}, ${from.money}, ${from.hold})
        and owner is not distinct from ${from.owner}
      returning run_id
    )
    insert into events (run_id, type, data) select run_id, ${event.type}, ${json(event.data)} from purchase`;
  return moved > 0;
}

/** Records a person's choice about an unknown outcome. Buying again raises the ceiling by that one price. */
export async function recordDecision(db: Db, id: string, run: string, decision: 'again' | 'skip'): Promise<void> {
  await db.run`
    with recursive decided as (
      update purchases set decision = ${decision} where id = ${id} and decision is null and state = 'unknown' returning credits, run_id
    ), lineage as (
      select run_id as id from decided where run_id = ${run} and ${decision} = 'again'
      union all select parent_id from runs join lineage using (id) where parent_id is not null
    )
    update runs set ceiling = ceiling + (select credits from decided) where id in (table lineage)`;
}

export const blockModel = (db: Db, { workspace, model }: Purchase) => db.run`
  insert into overpriced_models values (${workspace}, ${model.id}, ${model.price.micros}) on conflict do nothing`;
