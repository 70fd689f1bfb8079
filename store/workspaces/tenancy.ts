import { Refusal } from '../../domain/errors.ts';
import { quoted } from '../../domain/words.ts';
import { DEFAULT_RATES, type Rates } from '../../domain/workspaces/access.ts';
import { type Db, json } from '../db.ts';

interface WorkspaceSummary {
  name: string;
  createdAt: Date;
  available: number;
  held: number;
  spent: number;
  rates: Rates;
}

/** By name. With `only`, just that one. */
export const listWorkspaceSummaries = (
  db: Db,
  page: { only?: string; before?: string; limit: number },
): Promise<WorkspaceSummary[]> => db.rows`
  select id as name, created_at as "createdAt", available, held, spent, ${json(DEFAULT_RATES)}::jsonb || rates as rates
  from workspaces join balances on workspace_id = id
  where erased_at is null and id = coalesce(${page.only}, id) and id > ${page.before ?? ''} order by id limit ${page.limit}`;

export async function requireWorkspace(db: Db, name: string): Promise<WorkspaceSummary> {
  const [workspace] = await listWorkspaceSummaries(db, { only: name, limit: 1 });
  if (!workspace) throw new Refusal('not_found', `There is no workspace ${quoted(name)}.`);
  return workspace;
}

export const setRates = (db: Db, name: string, rates: Partial<Rates>) =>
  db.run`update workspaces set rates = rates || ${json(rates)} where id = ${name}`;
