import { type Board, type BoardHead, MAX_SHOTS, type Shot } from '../../domain/films/board.ts';
import type { FilmBrief } from '../../domain/films/brief.ts';
import type { ReadyShot, Stage } from '../../domain/films/progress.ts';
import type { Scope } from '../../domain/films/stages.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import { type Db, json } from '../db.ts';
import { saveAsset } from '../projects/assets.ts';
import { lostInRestore } from '../runs/restores.ts';

type Rewrite = Pick<Shot, 'prompt' | 'style'>;

export interface FilmSteer {
  /** The key of the question that asks a person to confirm it. */
  key: string;
  direction: string;
  by: string;
  /** The held shots that the model has rewritten so far, in order. With no model, `direction` is added to each instead. */
  rewritten?: Rewrite[];
  /** Why the model could not rewrite them. */
  remark?: string;
}

export interface Film {
  id: string;
  workspace: string;
  chain: string;
  step: number;
  brief: FilmBrief;
  head: BoardHead;
  director: 'model' | 'offline' | 'kept';
  round: number;
  remark: string | null;
  approved: boolean;
  passed: Stage[];
  /** The asset that shows its first scene, once it has stopped there. */
  preview: string | null;
  steer: FilmSteer | null;
  /** The film's own project, which it gets when it is finished. */
  project: string | null;
}

export interface ShotRow {
  number: number;
  shot: Shot;
  state: 'open' | 'made' | 'dropped';
}

export const findFilm = (db: Db, id: string): Promise<Film | undefined> => db.first`
  select id, workspace_id as workspace, chain, step, brief, head, director, round, remark, approved, steer,
    passed, preview, project_id as project
  from films where id = ${id}`;

export const getFilm = async (db: Db, id: string): Promise<Film> => (await findFilm(db, id)) ?? lostInRestore(id);

/** Holds off every other decision about the film's board and budget until the transaction ends. */
export async function lockFilm(tx: Db, id: string): Promise<Film> {
  await tx.run`select from films where id = ${id} for no key update`;
  return getFilm(tx, id);
}

/** The latest film of each step of a chain, in plan order. */
export async function filmsOf(db: Db, chain: string): Promise<Film[]> {
  const rows = await db.rows<{ id: string }>`
    select distinct on (step) id from films where chain = ${chain} order by step, created_at desc`;
  return Promise.all(rows.map(({ id }) => getFilm(db, id)));
}

const insertShots = (tx: Db, film: string, shots: Shot[]) => tx.run`
  insert into film_shots (film_id, number, shot)
  select ${film}, number, shot from json_array_elements(${json(shots)}) with ordinality as given (shot, number)`;

type NewFilm = Pick<Film, 'id' | 'workspace' | 'chain' | 'step' | 'brief' | 'director' | 'remark'> & {
  askedIn: string;
};

/** The first board stored is the film's: resolves to false if there already is one. */
export async function insertFilm(tx: Db, film: NewFilm, { shots, ...head }: Board): Promise<boolean> {
  const inserted = await tx.run`
    insert into films (id, workspace_id, chain, step, asked_in, brief, head, director, remark)
    values (${film.id}, ${film.workspace}, ${film.chain}, ${film.step}, ${film.askedIn}, ${json(film.brief)},
      ${json(head)}, ${film.director}, ${film.remark})
    on conflict do nothing`;
  if (inserted) await insertShots(tx, film.id, shots);
  return inserted > 0;
}

/** Starts the next round of review, with a new board or with why there is none. False if it was already started. */
export async function nextRound(tx: Db, film: Film, outcome: { board?: Board; remark?: string }): Promise<boolean> {
  const { shots, ...head } = outcome.board ?? { ...film.head, shots: undefined };
  const moved = await tx.run`
    update films set round = round + 1, head = ${json(head)}, remark = ${outcome.remark}
    where id = ${film.id} and round = ${film.round} and not approved`;
  if (moved && shots) {
    await tx.run`delete from film_shots where film_id = ${film.id}`;
    await insertShots(tx, film.id, shots);
  }
  return moved > 0;
}

export const markApproved = async (tx: Db, film: string): Promise<boolean> =>
  (await tx.run`update films set approved = true, remark = null where id = ${film} and not approved`) > 0;

/** Ends a round of review at a stop. `remark` is what to tell the person in the next. */
export const nextStageRound = (tx: Db, film: string, { passed, remark }: { passed?: Stage; remark?: string }) => tx.run`
  update films set round = round + 1, remark = ${remark}, passed = passed || ${passed ? [passed] : []}::text[]
  where id = ${film}`;

export const stageQuestionKey = ({ id, round }: Film): string => `${id} stage ${round}`;

export const saveHead = (tx: Db, film: string, head: BoardHead) =>
  tx.run`update films set head = ${json(head)} where id = ${film}`;

export const savePreview = (tx: Db, film: string, asset: string) =>
  tx.run`update films set preview = ${asset} where id = ${film}`;

export const reopenShot = (tx: Db, film: string, number: number) =>
  tx.run`update film_shots set state = 'open', encoded = false where film_id = ${film} and number = ${number}`;

export const markFinished = (tx: Db, film: string, project: string) => tx.run`
  update films set project_id = ${project}, finished_at = clock_timestamp() where id = ${film} and finished_at is null`;

export const shotsOf = (db: Db, film: string, from = 1, to = 2 ** 31 - 1): Promise<ShotRow[]> => db.rows`
  select number, shot, state from film_shots where film_id = ${film} and number between ${from} and ${to} order by number`;

export const boardOf = async (db: Db, { id, head }: Film): Promise<Board> => ({
  ...head,
  shots: (await shotsOf(db, id)).map(({ shot }) => shot),
});

export const rewriteShot = (tx: Db, film: string, number: number, shot: Shot) =>
  tx.run`update film_shots set shot = ${json(shot)} where film_id = ${film} and number = ${number}`;

/** Resolves to how many of the film's shots are now made, and how many there are to make in all. */
export async function closeShots(db: Db, film: string, numbers: number[], state: 'made' | 'dropped') {
  await db.run`update film_shots set state = ${state} where film_id = ${film} and number = any(${numbers}) and state = 'open'`;
  return db.one<{ made: number; total: number }>`
    select count(*) filter (where state = 'made') as made, count(*) filter (where state <> 'dropped') as total
    from film_shots where film_id = ${film}`;
}

/** False if the shot is held for a steer. A shot is begun or held, whichever comes first, and never both. */
export const beginShot = async (db: Db, film: string, number: number): Promise<boolean> =>
  (await db.run`update film_shots set begun = true where film_id = ${film} and number = ${number} and not held`) > 0;

/** Saves a steer, and holds back every shot whose picture is not yet ordered until the steer is settled. */
export const holdShots = (tx: Db, film: string, steer: FilmSteer) => tx.run`
  with steered as (update films set steer = ${json(steer)} where id = ${film})
  update film_shots set held = true where film_id = ${film} and state = 'open' and not begun and number in (
    select shot from film_takes where film_id = ${film} and part in ('still', 'clip') and state = 'open' and need is not null)`;

export const saveSteer = (tx: Db, film: string, steer: FilmSteer) =>
  tx.run`update films set steer = ${json(steer)} where id = ${film}`;

export const heldShots = (db: Db, film: string): Promise<ShotRow[]> =>
  db.rows`select number, shot, state from film_shots where film_id = ${film} and held order by number`;

export const releaseShots = (tx: Db, film: string) => tx.run`
  with steered as (update films set steer = null where id = ${film})
  update film_shots set held = false where film_id = ${film} and held`;

/** True for one caller only, so that two shots which land together do not both encode the one between them. */
export const claimEncoding = async (db: Db, film: string, number: number): Promise<boolean> =>
  (await db.run`update film_shots set encoded = true where film_id = ${film} and number = ${number} and not encoded`) >
  0;

/**
 * The first shots that can be worked on: not closed, not `busy`, not waiting on a person, and not waiting for the clip
 * whose last frame they start on. `finished` is about the shots in scope.
 */
export const workableShots = (db: Db, film: string, busy: number[], most: number, scope: Scope = {}) =>
  db.one<{ ready: ReadyShot[]; asking: number; finished: boolean; steered: boolean }>`
    with unmade as not materialized (
      select shot, part from film_takes where film_id = ${film} and (${!scope.framesOnly} or part in ('still', 'end'))
      group by 1, 2 having bool_or(state in ('open', 'judged')) and not bool_or(state in ('kept', 'forgone'))
    ), wanted as not materialized (
      select number, held from film_shots s
      where film_id = ${film} and state = 'open' and number <= ${scope.lastShot ?? MAX_SHOTS}
        and (${!scope.framesOnly} or (exists (select from unmade where shot = s.number) and not exists (
          select from film_takes where (film_id, shot, part, state) = (${film}, s.number, 'still', 'open')
            and need->'continues' is not null)))
    ), asking as (
      select shot from film_takes t join questions q on q.id = t.question_id
      where t.film_id = ${film} and t.question_id is not null and shot > 0 group by 1 having bool_and(q.closed_at is null)
    ), ready as (
      select number from wanted s where not held
        and number <> all(${busy}) and number not in (table asking)
        and not exists (
          select from film_takes still join film_shots before on (before.film_id, before.number) = (${film}, s.number - 1)
          where (still.film_id, still.shot, still.part, still.state) = (${film}, s.number, 'still', 'open')
            and still.need->'continues' is not null and before.state = 'open'
            and not exists (select from film_takes where (film_id, shot, part, state) = (${film}, s.number - 1, 'clip', 'kept')))
      order by number limit ${most}
    )
    select
      (select coalesce(json_agg(json_build_object(
        'shot', number,
        'parts', array(select part from unmade where shot = number order by part),
        'references', array(select distinct used->>'part' from film_takes, json_array_elements(need->'uses') used
          where film_id = ${film} and shot = number and used->>'shot' = '0')
      ) order by number), '[]') from ready) as ready,
      (select count(*) from asking) as asking,
      (select steer is not null from films where id = ${film}) as steered,
      not exists (table wanted) as finished`;

/** Saves media that a film made and that is no take, so that it is erased with the film's takes. */
export async function saveWorkingAsset(tx: Db, film: Film, asset: Asset): Promise<void> {
  await saveAsset(tx, film.workspace, asset);
  await tx.run`
    select add_references('project', asked_in, workspace_id, asked_in, ${json([asset.id])}) from films where id = ${film.id}`;
}
