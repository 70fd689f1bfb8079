import { z } from 'zod';
import type { Db } from '../db.ts';
import type { Rows } from '../schemas.ts';

export const feedbackView = z.object({
  id: z.string(),
  /** The request of the run that it is about. */
  about: z.string().nullable(),
  aspect: z.string().nullable(),
  text: z.string().nullable(),
  by: z.string(),
  at: z.date(),
});

export const insertFeedback = (
  db: Db,
  workspace: string,
  f: { id: string; run?: string; aspect?: string; text?: string; by: string },
) => db.run`
  insert into feedback (id, workspace_id, run_id, aspect, text, given_by)
  values (${f.id}, ${workspace}, ${f.run}, ${f.aspect}, ${f.text}, ${f.by})`;

/** Newest first. */
export const feedbackIn = (db: Db, workspace: string, limit: number): Rows<typeof feedbackView> => db.rows`
  select id, (select left(request, 200) from runs where id = run_id) as about, aspect, text, given_by as by, given_at as at
  from feedback where workspace_id = ${workspace} order by given_at desc limit ${limit}`;

export const deleteFeedback = (db: Db, workspace: string, id: string) =>
  db.run`delete from feedback where workspace_id = ${workspace} and id = ${id}`;

/** The run whose edit this revision reworked: it came straight after, and touched some of the same items. */
export async function runReworkedBy(db: Db, project: string, revision: number): Promise<string | null> {
  const row = await db.first<{ run: string }>`
    with touched as (
      select number, run_id, jsonb_array_elements_text(diff::jsonb->heading) as item
      from revisions, unnest(array['added', 'removed', 'trimmed', 'changed', 'moved']) heading
      where project_id = ${project} and number in (${revision}, ${revision} - 1) and (heading <> 'moved' or number = ${revision})
    )
    select theirs.run_id as run from touched theirs join touched mine using (item)
    where mine.number = ${revision} and theirs.number < ${revision} and theirs.run_id is not null limit 1`;
  return row?.run ?? null;
}
