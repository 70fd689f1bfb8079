import { z } from 'zod';
import type { Handoff, Summary, Turn } from '../../domain/conversations/memory.ts';
import { Refusal } from '../../domain/errors.ts';
import { type Db, json } from '../db.ts';
import type { Rows } from '../schemas.ts';

const TURNS_IN_FULL = 40;

export const conversationHead = z.object({
  id: z.string(),
  project: z.string(),
  title: z.string(),
  forkedFrom: z.string().nullable(),
  usedAt: z.date(),
});

export interface Conversation extends z.infer<typeof conversationHead> {
  workspace: string;
  projectId: string;
  handoff: Handoff | null;
  turns: number;
  compactedThrough: number;
}

/** Newest first. Give an id or a project's id to narrow it. */
export const findConversations = (
  db: Db,
  workspace: string,
  only: { id?: string; project?: string; limit?: number },
): Promise<Conversation[]> => db.rows`
  select c.id, c.workspace_id as workspace, project_id as "projectId", p.name as project, title, handoff,
    forked_from as "forkedFrom", turns, compacted_through as "compactedThrough", used_at as "usedAt"
  from conversations c join projects p on p.id = project_id
  where c.id in (
    select ${only.id}::text
    union all select id from conversations where project_id = ${only.project}
    union all (select id from conversations where ${!only.id && !only.project} and workspace_id = ${workspace}
      order by used_at desc limit ${only.limit ?? 1})
  ) and c.workspace_id = ${workspace}
  order by used_at desc limit ${only.limit ?? 1}`;

export async function getConversation(db: Db, workspace: string, id: string): Promise<Conversation> {
  const [conversation] = await findConversations(db, workspace, { id });
  if (!conversation) throw new Refusal('not_found', `There is no conversation ${JSON.stringify(id)}.`);
  return conversation;
}

export const insertConversation = (
  db: Db,
  c: Pick<Conversation, 'id' | 'workspace' | 'projectId' | 'title'> & Partial<Conversation>,
) => db.run`
  insert into conversations (id, workspace_id, project_id, title, handoff, forked_from)
  values (${c.id}, ${c.workspace}, ${c.projectId}, ${c.title}, ${json(c.handoff)}, ${c.forkedFrom})`;

/** Makes a run the next turn of a conversation: the one named, or else its project's latest, or a first one. */
export const addTurn = (db: Db, run: string, conversation: string | undefined) => db.run`
  with run as (
    select * from runs where id = ${run}
  ), conversation as (
    insert into conversations (id, workspace_id, project_id, title, turns)
    select coalesce(${conversation}, (select id from conversations where project_id = run.project_id order by used_at desc limit 1),
        replace(project_id, 'project_', 'conversation_')),
      workspace_id, project_id, left(request, 80), 1
    from run
    on conflict (id) do update set turns = conversations.turns + 1, used_at = clock_timestamp(),
      title = coalesce(nullif(conversations.title, ''), excluded.title)
    returning id, turns
  )
  insert into turns (conversation_id, number, run_id, words)
  select conversation.id, turns, run.id, to_tsvector('english', request) from conversation, run`;

/** The conversation and turn that started a run, as opposed to any fork that shares the turn. */
export const turnOf = (db: Db, run: string): Promise<{ conversation: string; number: number } | undefined> => db.first`
  select conversation_id as conversation, number from turns t join conversations c on c.id = conversation_id
  where run_id = ${run} and c.project_id = (select project_id from runs where id = ${run})`;

/** Oldest first, up to but not including `before`. Only the latest few come with their steps. */
export const turnsOf = (
  db: Db,
  conversation: string,
  before = 2 ** 31 - 1,
  most = 2000,
): Promise<(Turn & { spent: number })[]> => db.rows`
  select t.number, r.id as run, r.request, r.status, r.remarks, r.spent, t.set_aside as "setAside",
    r.plans->0->>'summary' as summary,
    case when place <= ${TURNS_IN_FULL} then (
      select json_agg(json_build_object('tool', step->'tool', 'input', step->'input'))
      from json_array_elements(r.plans->0->'steps') step) end as steps,
    array(select result->>'asset' from step_results where chain = r.chain and result ? 'asset' order by number) as made
  from (
    select *, row_number() over (order by number desc) as place from turns
    where conversation_id = ${conversation} and number < ${before} order by number desc limit ${most}
  ) t join runs r on r.id = t.run_id order by t.number`;

/** The earliest turn before this run's that has not ended. */
export async function openTurnBefore(db: Db, run: string): Promise<string | undefined> {
  const ahead = await db.first<{ id: string }>`
    select r.id from turns mine
    join turns t on t.conversation_id = mine.conversation_id and t.number < mine.number and not t.set_aside
    join runs r on r.id = t.run_id and r.ended_at is null
    where mine.run_id = ${run} order by t.number limit 1`;
  return ahead?.id;
}

/** The project and revision that a turn left. */
export const revisionAfterTurn = (
  db: Db,
  conversation: string,
  turn: number,
): Promise<{ project: string; revision: number } | undefined> => db.first`
  select r.project_id as project, greatest(
    (select max(number) from revisions where project_id = r.project_id and (run_id = r.id or created_at <= r.created_at)),
    (r.plans->0->>'revision')::int) as revision
  from turns t join runs r on r.id = t.run_id where t.conversation_id = ${conversation} and t.number = ${turn}`;

/** The last film that the turns up to this one made, as they left it. */
export const filmAfterTurn = (
  db: Db,
  conversation: string,
  turn: number,
): Promise<{ project: string; revision: number } | undefined> => db.first`
  select v.project_id as project, v.number as revision
  from turns t join runs r on r.id = t.run_id join revisions v on v.run_id = r.id and v.project_id <> r.project_id
  where t.conversation_id = ${conversation} and t.number <= ${turn} and (t.number = ${turn} or not set_aside)
    and exists (select from films where chain = r.chain and finished_at is not null)
  order by t.number desc, v.created_at desc limit 1`;

/** Copies turns into a fork. One that has not ended goes on in the original, so the fork sets it aside. */
export const shareTurns = (db: Db, from: string, to: string, through: number) => db.run`
  with shared as (
    insert into turns (conversation_id, number, run_id, set_aside, words)
    select ${to}, number, run_id, set_aside or ended_at is null, words from turns join runs r on r.id = run_id
    where conversation_id = ${from} and number <= ${through}
  )
  update conversations set turns = ${through} where id = ${to}`;

/** Sets aside the turns after this one, and deletes any summary that reaches it or beyond. */
export const setAsideAfter = (db: Db, conversation: string, turn: number) => db.run`
  with stale as (delete from summaries where conversation_id = ${conversation} and through >= ${turn})
  update turns set set_aside = number > ${turn} where conversation_id = ${conversation} and number >= ${turn}`;

/** The latest summary that covers only turns before this one. */
export const latestSummary = (
  db: Db,
  conversation: string,
  before = 2 ** 31 - 1,
): Promise<Summary | undefined> => db.first`
  select through, text from summaries where conversation_id = ${conversation} and through < ${before}
  order by through desc limit 1`;

export const saveSummary = (db: Db, conversation: string, { through, text }: Summary) =>
  db.run`insert into summaries values (${conversation}, ${through}, ${text}) on conflict do nothing`;

/** From now on, the turns so far reach the planner only as their decisions. */
export const compactConversation = (db: Db, conversation: string) =>
  db.run`update conversations set compacted_through = turns where id = ${conversation}`;

export const foundTurn = z.object({
  conversation: z.string(),
  title: z.string(),
  project: z.string(),
  number: z.int(),
  run: z.string(),
  request: z.string(),
  status: z.string(),
});

/** Turns that share any word with some text, the closest and then the newest first. */
export const searchTurns = (db: Db, workspace: string, text: string, limit: number): Rows<typeof foundTurn> => db.rows`
  select c.id as conversation, c.title, p.name as project, t.number, r.id as run, r.request, r.status
  from turns t join conversations c on c.id = t.conversation_id join runs r on r.id = t.run_id join projects p on p.id = c.project_id,
    lateral (select replace(plainto_tsquery('english', left(${text}, 1000))::text, '&', '|')::tsquery as query) wanted
  where c.workspace_id = ${workspace} and t.words @@ query and not t.set_aside and r.project_id = c.project_id
  order by ts_rank(t.words, query) desc, r.created_at desc limit ${limit}`;

interface FilmCharacter {
  name: string;
  look: string;
  /** The asset that keeps them looking the same. */
  still: string | null;
  film: string;
  conversation: string | null;
}

/** The characters of the workspace's latest films. */
export const recentCharacters = (db: Db, workspace: string): Promise<FilmCharacter[]> => db.rows`
  select member->>'name' as name, member->>'look' as look, f.head->>'title' as film,
    coalesce(member->>'photo', (select asset_id from film_takes
      where film_id = f.id and shot = 0 and part = 'character-' || place and state = 'kept')) as still,
    (select c.title from turns t join conversations c on c.id = t.conversation_id where t.run_id = f.chain limit 1) as conversation
  from (select * from films where workspace_id = ${workspace} and finished_at is not null order by finished_at desc limit 10) f,
    json_array_elements(f.head->'characters') with ordinality as cast_list (member, place)
  order by f.finished_at desc limit 12`;

/** The tools of each of a project's latest completed runs, the newest first. */
export async function toolsUsedIn(db: Db, project: string): Promise<string[][]> {
  const runs = await db.rows<{ tools: string[] }>`
    select array(select step->>'tool' from json_array_elements((plans->0->'steps')::json) step) as tools
    from runs where project_id = ${project} and status = 'completed' order by created_at desc limit 20`;
  return runs.map(({ tools }) => tools);
}
