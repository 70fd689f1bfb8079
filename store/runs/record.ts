import { type Db, json } from '../db.ts';

export interface RunEvent {
  id: number;
  type: string;
  data: Record<string, unknown>;
  at: Date;
}

/** Adds to a run's record. With a key, it is added once however often this is called. */
export async function recordEvent(db: Db, run: string, type: string, data: object, key?: string): Promise<void> {
  await db.run`
    insert into events (run_id, key, type, data) values (${run}, ${key}, ${type}, ${json(data)}) on conflict do nothing`;
}

/** A line for whoever is following the run, such as "Shot 3 of 8 is ready". */
export const reportProgress = (db: Db, run: string, step: number, text: string) =>
  recordEvent(db, run, 'progress', { step, text }, `progress ${step} ${text}`);

export async function findEventData<Data>(db: Db, run: string, key: string): Promise<Data | undefined> {
  return (await db.first<{ data: Data }>`select data from events where run_id = ${run} and key = ${key}`)?.data;
}

export const verdictKey = (signalId: string): string => `verdict ${signalId}`;

export const eventsOf = (db: Db, run: string, after = 0): Promise<RunEvent[]> =>
  db.rows`select id, type, data, at from events where run_id = ${run} and id > ${after} order by id`;

export async function findDecision<Body>(db: Db, owner: string, key: string): Promise<Body | undefined> {
  return (await db.first<{ body: Body }>`select body from decisions where owner = ${owner} and key = ${key}`)?.body;
}

/** Decides once. If two attempts race, both resolve to whichever was stored first. */
export async function decideOnce<Body>(
  db: Db,
  owner: string,
  key: string,
  decide: () => Body | Promise<Body>,
): Promise<Body> {
  const earlier = await findDecision<Body>(db, owner, key);
  if (earlier !== undefined) return earlier;
  const stored = await db.one<{ body: Body }>`
    insert into decisions (owner, key, body) values (${owner}, ${key}, ${JSON.stringify(await decide())})
    on conflict (owner, key) do update set body = decisions.body returning body`;
  return stored.body;
}
