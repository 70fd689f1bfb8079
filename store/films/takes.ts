import { type PlannedPiece, pieceKey } from '../../domain/films/pieces.ts';
import { priceOf } from '../../domain/films/pricing.ts';
import type { Piece, TakeRef } from '../../domain/films/progress.ts';
import { isUsable, type Take, type TakeVerdict } from '../../domain/films/takes.ts';
import { type Db, json } from '../db.ts';
import { getRun, isRetry } from '../runs/runs.ts';
import type { Film } from './films.ts';

type NewTake = Piece & Pick<Take, 'take' | 'need' | 'credits'>;
type TakeKey = Omit<TakeRef, 'run' | 'step'>;

export const insertTakes = (db: Db, film: string, takes: NewTake[]) => db.run`
  insert into film_takes (film_id, shot, part, take, need, credits)
  select ${film}, * from json_to_recordset(${json(takes)}) as (shot integer, part text, take integer, need json, credits bigint)`;

/** Gives each piece a new take, in place of any that it has. */
export async function addTakes(tx: Db, film: string, needs: PlannedPiece[]): Promise<void> {
  const replaced = await tx.rows<Piece & { take: number }>`
    update film_takes set state = 'replaced' where film_id = ${film} and shot || '/' || part = any(${needs.map(pieceKey)})
    returning shot, part, take`;
  const last = new Map(replaced.toSorted((a, b) => a.take - b.take).map((each) => [pieceKey(each), each.take]));
  const takes = needs.map((need) => newTake(need, (last.get(pieceKey(need)) ?? 0) + 1, priceOf([need])));
  await insertTakes(tx, film, takes);
}

/** Takes over pieces from a finished film at no cost, with every take that can be chosen. `keys` are as `pieceKey` writes them. */
export const inheritTakes = (tx: Db, film: string, source: string, keys: string[]) => tx.run`
  insert into film_takes (film_id, shot, part, take, need, credits, state, asset_id, verdict)
  select ${film}, shot, part, take, need, 0, case state when 'kept' then state else 'replaced' end, asset_id, verdict
  from film_takes where film_id = ${source} and shot || '/' || part = any(${keys})
    and (state = 'kept' or (asset_id is not null and json_array_length(verdict->'problems') = 0))`;

/** Puts a take in the film in place of another. A clip and the lip-sync that was made from it are kept together. */
export async function keepTake(tx: Db, { film, shot, part, take }: TakeKey): Promise<void> {
  const takes = await takesOf(tx, film, shot, shot);
  const chosen = takes.find((each) => each.part === part && each.take === take) as Take;
  const isSyncOf = (sync: Take, clip: Take) =>
    sync.part === 'lipsync' && clip.part === 'clip' && isUsable(sync) && sync.need?.order.files[0] === clip.asset;
  const partner = takes.findLast((other) => isSyncOf(chosen, other) || isSyncOf(other, chosen));
  const parts = [part, ...(part === 'clip' ? ['lipsync'] : partner ? [partner.part] : [])];
  await tx.run`update film_takes set state = 'replaced' where (film_id, shot) = (${film}, ${shot}) and part = any(${parts})`;
  for (const each of partner ? [chosen, partner] : [chosen]) await markTake(tx, { ...each, film }, 'kept');
}

/** The takes of a range of shots, oldest first. */
export const takesOf = (db: Db, film: string, from = 0, to = 2 ** 31 - 1): Promise<Take[]> => db.rows`
  select shot, part, take, need, credits, state, asset_id as asset, verdict from film_takes
  where film_id = ${film} and shot between ${from} and ${to} order by shot, part, take`;

/** The kept takes of a range of shots, and of the whole film. */
export const keptTakesOf = (
  db: Db,
  film: string,
  from: number,
  to: number,
): Promise<(Piece & { asset: string })[]> => db.rows`
  select shot, part, asset_id as asset from film_takes
  where film_id = ${film} and (shot = 0 or shot between ${from} and ${to}) and state = 'kept' and asset_id is not null`;

/** The pieces of a shot that have no take kept, and that the film has not given up. */
export async function partsToMake(db: Db, film: string, shot: number): Promise<Piece['part'][]> {
  const rows = await db.rows<Pick<Piece, 'part'>>`
    select part from film_takes where film_id = ${film} and shot = ${shot}
    group by part having bool_or(state in ('open', 'judged')) and not bool_or(state in ('kept', 'forgone')) order by part`;
  return rows.map(({ part }) => part);
}

/** The takes of some pieces, oldest first, but for those that a person had redone. */
export const takesOfPieces = (db: Db, film: string, pieces: Piece[]): Promise<Take[]> => db.rows`
  select shot, part, take, need, credits, state, asset_id as asset, verdict from film_takes
    join unnest(${pieces.map(({ shot }) => shot)}::integer[], ${pieces.map(({ part }) => part)}::text[]) as wanted (shot, part) using (shot, part)
  where film_id = ${film} and state <> 'replaced' order by shot, part, take`;

/** Every credit that the film has spent, or has set aside for what is not made yet. */
async function committedCredits(db: Db, film: string): Promise<number> {
  const { credits } = await db.one<{ credits: number }>`
    select coalesce(sum(credits), 0)::bigint as credits from film_takes where film_id = ${film}`;
  return credits;
}

/** What a run has spent or holds for a film's step, and the price of the takes that it has yet to order. */
async function committedByRun(db: Db, { id, chain, step }: Film, run: string): Promise<number> {
  const { credits } = await db.one<{ credits: number }>`
    with bought as (
      select run_id, path, credits, state <> 'unknown' and fault is null as usable from purchases
      where (chain, step) = (${chain}, ${step}) and money in ('held', 'charged')
    )
    select coalesce(sum(credits), 0)::bigint as credits from (
      select credits from bought where run_id = ${run}
      union all
      select credits from film_takes where film_id = ${id} and state = 'open'
        and shot not in (select number from film_shots where film_id = ${id} and state = 'dropped')
        and format('%s shot %s %s take %s', film_id, shot, part, take) not in (select path from bought where usable or run_id = ${run})
    ) committed`;
  return credits;
}

/** What is left of the budget, beyond the price of everything not yet made. Read it under the film's lock. */
export async function spareCredits(tx: Db, film: Film, id: string): Promise<number> {
  const run = await getRun(tx, id);
  const inBudget = film.brief.budget - (await committedCredits(tx, film.id));
  if (!isRetry(run)) return Math.min(inBudget, run.ceiling - run.held - run.spent);
  // A retry's card covers only what was left of the film, which may be less than the brief has spare.
  const approved = run.plans[0]?.steps.find(({ number }) => number === film.step)?.cost.high ?? 0;
  return Math.min(inBudget, approved - (await committedByRun(tx, film, id)));
}

/** The `path` in the key of a take's purchase. */
export const purchasePathOf = ({ film, shot, part, take }: TakeKey): string =>
  `${film} shot ${shot} ${part} take ${take}`;

/** A purchase's path without its film, such as "shot 3 clip take 1". Empty for a purchase that is not a film's. */
export const pieceOfPath = (path: string): string => path.slice(path.indexOf(' ') + 1);

/** The first verdict stands. The take now counts at what it really cost, which is nothing if it was not billed. */
export async function saveVerdict(db: Db, key: TakeKey, asset: string | null, verdict: TakeVerdict): Promise<boolean> {
  const saved = await db.run`
    update film_takes t set state = 'judged', asset_id = ${asset}, verdict = ${json(verdict)},
      credits = (select coalesce(sum(p.credits), 0) from purchases p
        where (p.chain, p.step, p.path) = (f.chain, f.step, ${purchasePathOf(key)}) and money in ('held', 'charged'))
    from films f
    where f.id = t.film_id and (film_id, shot, part, take) = (${key.film}, ${key.shot}, ${key.part}, ${key.take})
      and state = 'open'`;
  return saved > 0;
}

/** Gives an open take media that is already paid for, and returns its price to the film's budget. */
export const fillTake = (tx: Db, { film, shot, part, take }: TakeKey, asset: string) => tx.run`
  update film_takes set asset_id = ${asset}, credits = 0 where (film_id, shot, part, take) = (${film}, ${shot}, ${part}, ${take})`;

export const markTake = (
  db: Db,
  { film, shot, part, take }: TakeKey,
  state: Take['state'],
  question?: string,
) => db.run`
  update film_takes set state = ${state}, question_id = ${question}
  where (film_id, shot, part, take) = (${film}, ${shot}, ${part}, ${take})`;

/** Changes what will be ordered for a piece that is not ordered yet. It may cost no more than its `credits`, which by default stay. */
export const replaceNeed = (tx: Db, film: string, need: PlannedPiece, credits?: number) => tx.run`
  update film_takes set need = ${json(need)}, credits = coalesce(${credits}, credits)
  where (film_id, shot, part, state) = (${film}, ${need.shot}, ${need.part}, 'open') and need is not null`;

/** For a dropped shot: forgets its questions, and returns the credits of the pictures not yet made to the film's budget. */
export const abandonTakes = (tx: Db, film: string, shot: number) => tx.run`
  update film_takes set question_id = null, credits = case when state = 'open' and part in ('end', 'clip', 'lipsync') then 0 else credits end
  where film_id = ${film} and shot = ${shot}`;

export const newTake = (need: PlannedPiece, take: number, credits: number): NewTake => ({
  shot: need.shot,
  part: need.part,
  take,
  need,
  credits,
});

export type TakeStatus = Omit<Take, 'need'> & { begun: boolean; asking: boolean };

/** Every take, with whether its shot has started buying and whether a person is being asked about it. */
export const takeStatuses = (db: Db, film: string): Promise<TakeStatus[]> => db.rows`
  select shot, part, take, t.credits, t.state, t.asset_id as asset, verdict,
    t.state <> 'open' or exists (select from purchases p where (p.chain, p.step) = (f.chain, f.step)
      and p.path = format('%s shot %s %s take %s', f.id, shot, part, t.take)) as begun,
    exists (select from questions where id = question_id and closed_at is null) as asking
  from film_takes t join films f on f.id = film_id where film_id = ${film} order by shot, part, take`;

/** What has been charged for each shot, its unfinished takes too. Shot 0 is the film as a whole. */
export const spendByShot = (db: Db, film: string): Promise<{ shot: number; spent: number }[]> => db.rows`
  select split_part(path, ' ', 3)::integer as shot, sum(credits)::bigint as spent
  from films f join purchases p using (chain, step)
  where f.id = ${film} and starts_with(path, f.id || ' shot ') and money = 'charged' group by 1`;
