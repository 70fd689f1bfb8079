import type { Pricing } from '../../domain/purchases/catalogue.ts';
import type { WorkspaceFacts } from '../../domain/workspaces/facts.ts';
import { type Caps, workspaceSettings } from '../../domain/workspaces/workspace.ts';
import { type Db, json } from '../db.ts';
import { recentFilms } from '../films/recent.ts';
import { type AssetRow, toAsset } from '../projects/assets.ts';
import { grant } from '../purchases/ledger.ts';

export const DEFAULT_WORKSPACE = 'default';

/** Does nothing if the workspace is already there. */
export function createWorkspace(db: Db, id: string, credits: number): Promise<void> {
  return db.transaction(async (tx) => {
    if (!(await tx.run`insert into workspaces (id) values (${id}) on conflict do nothing`)) return;
    await tx.run`insert into balances (workspace_id) values (${id})`;
    if (credits > 0) await grant(tx, id, { credits, note: 'Starting credits' });
  });
}

/** Holds off other changes to the settings until the transaction ends. */
export const lockSettings = (tx: Db, id: string) => tx.run`select from workspaces where id = ${id} for no key update`;

/** Replaces the settings that are named, and resolves to them all. */
export async function changeSettings(db: Db, id: string, changes: Record<string, unknown>) {
  const row = await db.one<{ settings: unknown }>`
    update workspaces set settings = jsonb_strip_nulls(settings || ${json(changes)}) where id = ${id} returning settings`;
  return workspaceSettings.parse(row.settings);
}

export const operatorCapsOf = async (db: Db, id: string): Promise<Caps> =>
  (await db.one<{ caps: Caps }>`select operator_caps as caps from workspaces where id = ${id}`).caps;

/** Replaces those that are named. Null removes one. */
export const changeOperatorCaps = (db: Db, id: string, changes: Record<string, unknown>) =>
  db.run`update workspaces set operator_caps = jsonb_strip_nulls(operator_caps || ${json(changes)}) where id = ${id}`;

export type Workspace = WorkspaceFacts & Omit<Pricing, 'settings'>;

type WorkspacePricing = Pick<Workspace, keyof Pricing>;

/** The part of a workspace that prices a purchase. */
export async function pricingOf(db: Db, id: string): Promise<WorkspacePricing> {
  const row = await db.one<WorkspacePricing>`
    select settings, overpriced, providers, first_seen_by(id) as "firstSeen", utc_today() as today, "workerDefinitions", own_providers(id) as "ownProviders"
    from workspace_pricing where id = ${id}`;
  return { ...row, settings: workspaceSettings.parse(row.settings) };
}

export const settingsOf = async (db: Db, id: string) => (await pricingOf(db, id)).settings;

/** In one round trip, since every plan and every batch reads it. */
export async function workspaceFacts(db: Db, id: string, project = ''): Promise<Workspace> {
  const row = await db.one<Omit<Workspace, 'library'> & { recent: AssetRow[]; total: number; filmed: boolean }>`
    select w.settings, w.overpriced, w.providers, first_seen_by(w.id) as "firstSeen", utc_today() as today, w."workerDefinitions", own_providers(w.id) as "ownProviders",
      json_build_object('available', b.available, 'held', b.held, 'spent', b.spent) as credits,
      (select coalesce(json_agg(a), '[]') from (
        select id, name, file, facts, origin from assets
        where workspace_id = w.id and not unlisted order by created_at desc limit 50) a
      ) as recent,
      (select coalesce(json_agg(a order by platform, name), '[]') from account_facts a where workspace = w.id) as accounts,
      (select coalesce(json_agg(p), '[]') from (select pack, signer from plugins where workspace_id = w.id order by name) p) as plugins,
      cast_of(w.id) as "cast",
      to_json(now()) as now,
      exists (select from films where workspace_id = w.id and finished_at is not null) as filmed,
      (select count(*) from (select from assets where workspace_id = w.id and not unlisted limit 1000) a) as total,
      (select coalesce(json_agg(r), '[]') from (
        select id, chain, left(request, 500) as request, status, spent from runs
        where workspace_id = w.id and ended_at is not null and parent_id is null order by created_at desc limit 10) r
      ) as "recentRuns",
      (select coalesce(json_agg(r), '[]') from (
        select distinct on (name) name, body->'description' as description, body->'slots' as slots
        from recipes where workspace_id = w.id order by name, version desc limit 50) r
      ) as recipes
    from workspace_pricing w join balances b on b.workspace_id = w.id where w.id = ${id}`;
  const { recent, total, settings, filmed, ...rest } = row;
  const films = filmed ? await recentFilms(db, id, project) : [];
  return {
    ...rest,
    films,
    settings: workspaceSettings.parse(settings),
    library: { recent: recent.map(toAsset), total },
  };
}
