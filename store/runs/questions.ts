import { derivedId } from '../../domain/hash.ts';
import type { Question } from '../../domain/planning/references.ts';
import type { EventData, RunEvent } from '../../domain/runs/events.ts';
import { type Db, json } from '../db.ts';

export interface Reply {
  /** The option's label, or the person's own words. */
  text: string;
  /** Set when they picked an option. */
  value?: string;
  by: string;
}

export interface StoredQuestion {
  id: string;
  /** The run that asked: the one that was approved, or a row under it. */
  run: string;
  question: RunQuestion;
  workflow: string | null;
  answer: Reply | null;
  /** Answered, or withdrawn. */
  closed: boolean;
}

/** `strict` is for a choice that amounts to an approval: it takes an option, not free text, and an approver. */
export type RunQuestion = Question & { strict?: boolean };

export const questionId = (run: string, key: string): string => derivedId('question', run, key);

/**
 * Puts a question on a run, once for each key, and resolves to how it stands. In mid-run, `workflow` names the
 * workflow that waits for it; that one is woken by the answer.
 */
export async function askQuestion(
  db: Db,
  run: string,
  key: string,
  question: RunQuestion,
  workflow?: string,
): Promise<StoredQuestion> {
  const id = questionId(run, key);
  await db.run`
    with asked as (
      insert into questions (id, run_id, question, workflow_id)
      select ${id}, id, ${json(question)}, ${workflow} from runs where id = ${run} and ended_at is null
      on conflict do nothing returning id
    ), waiting as (
      insert into waits (run_id, key, workflow_id, reason)
      select ${run}, id, ${workflow}, 'person' from asked where ${workflow}::text is not null
    )
    insert into events (run_id, type, data) select ${run}, 'asked', ${json({ id, ...question } satisfies EventData['asked'])} from asked`;
  return (await findQuestion(db, run, id)) ?? { id, run, question, workflow: null, answer: null, closed: true };
}

export const findQuestion = (db: Db, run: string, id: string): Promise<StoredQuestion | undefined> => db.first`
  select id, run_id as run, question, workflow_id as workflow, answer, closed_at is not null as closed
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

/** Withdraws every open question about a topic, on whichever run it was asked. */
export async function withdrawQuestions(db: Db, topic: string): Promise<void> {
  const open = await db.rows<{ run: string; id: string }>`
    select run_id as run, id from questions where question->>'topic' = ${topic} and closed_at is null`;
  for (const { run, id } of open) await closeQuestion(db, run, id);
}

export const isAsking = async (db: Db, run: string): Promise<boolean> =>
  Boolean(await db.first`select from questions where run_id = any(open_runs_under(${run})) and closed_at is null`);
