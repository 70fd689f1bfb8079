import { derivedId } from '../../domain/hash.ts';
import type { EventData, RunEvent } from '../../domain/runs/events.ts';
import { type Db, json } from '../db.ts';

export interface RunQuestion<Value extends string = string> {
  text: string;
  options: { label: string; value: Value }[];
  /** The choice amounts to an approval, so it takes an approver, and an option in place of free text. */
  strict?: boolean;
  /** It is a film's stop for review: the film's step, and the credits for the rest of it and for retakes. */
  stop?: { step: number; rest: number; spare: number };
}

export interface Reply<Value extends string = string> {
  /** The option's label, or the user's own words. */
  text: string;
  /** Set when they picked an option. */
  value?: Value;
  by: string;
}

export interface StoredQuestion<Value extends string = string> {
  id: string;
  /** The run that asked: the one that was approved, or a row under it. */
  run: string;
  question: RunQuestion;
  answer: Reply<Value> | null;
  /** Answered, or withdrawn. */
  closed: boolean;
}

export interface Asker {
  run: string;
  /** Asking again with the same key finds the same question, and its answer. */
  key: string;
  /** The workflow that the answer wakes. A question asked while planning has none: its run moves on by itself. */
  workflow?: string;
  /** The purchase whose unknown outcome it is about. */
  purchase?: string;
}

export const questionId = (run: string, key: string): string => derivedId('question', run, key);

/** The one way to ask a person anything. It never waits: `answer` is null until they have given one. */
export async function askUser<const Value extends string>(
  db: Db,
  { run, key, workflow, purchase }: Asker,
  question: RunQuestion<Value>,
): Promise<StoredQuestion<Value>> {
  const id = questionId(run, key);
  await db.run`
    with asked as (
      insert into questions (id, run_id, question, workflow_id, purchase_id)
      select ${id}, id, ${json(question)}, ${workflow}, ${purchase} from runs where id = ${run} and ended_at is null
      on conflict do nothing returning id
    ), waiting as (
      insert into waits (run_id, key, workflow_id, reason)
      select ${run}, id, ${workflow}, 'person' from asked where ${workflow}::text is not null
    )
    insert into events (run_id, type, data) select ${run}, 'asked', ${json({ id, ...question } satisfies EventData['asked'])} from asked`;
  const stored = (await findQuestion(db, run, id)) as StoredQuestion<Value> | undefined;
  return stored ?? { id, run, question, answer: null, closed: true };
}

export const findQuestion = (db: Db, run: string, id: string): Promise<StoredQuestion | undefined> => db.first`
  select id, run_id as run, question, answer, closed_at is not null as closed
  from questions where id = ${id} and (run_id = ${run} or (select root_id from runs where id = run_id) = ${run})`;

/** With no reply, the question is withdrawn. Resolves to false if it was already closed. */
export async function closeQuestion(db: Db, run: string, id: string, reply?: Reply): Promise<boolean> {
  const event: RunEvent = reply ? { type: 'answered', data: { id, ...reply } } : { type: 'withdrawn', data: { id } };
  const closed = await db.run`
    with closed as (
      update questions set answer = ${json(reply)}, closed_at = clock_timestamp()
      where run_id = ${run} and id = ${id} and closed_at is null returning id
    ), woken as (
      update waits set due = true where run_id = ${run} and key in (select id from closed)
    )
    insert into events (run_id, type, data)
    select ${run}, ${event.type}, ${json(event.data)} from closed`;
  return closed > 0;
}

async function withdraw(db: Db, questions: Promise<{ run: string; id: string }[]>): Promise<void> {
  for (const { run, id } of await questions) await closeQuestion(db, run, id);
}

/** Withdraws each open question about a purchase whose outcome is no longer unknown. */
export const withdrawResolvedPurchaseQuestions = (db: Db) =>
  withdraw(
    db,
    db.rows`
      select q.run_id as run, q.id from questions q join purchases p on p.id = q.purchase_id
      where q.closed_at is null and p.state <> 'unknown'`,
  );

export const withdrawShotQuestions = (db: Db, film: string, shot: number) =>
  withdraw(
    db,
    db.rows`
      select q.run_id as run, q.id from questions q join film_takes t on t.question_id = q.id
      where t.film_id = ${film} and t.shot = ${shot} and q.closed_at is null`,
  );

export const isAsking = async (db: Db, run: string): Promise<boolean> =>
  Boolean(await db.first`select from questions where run_id = any(open_runs_under(${run})) and closed_at is null`);
