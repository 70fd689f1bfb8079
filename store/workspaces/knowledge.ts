import { z } from 'zod';
import { type FoundPassage, passagesOf } from '../../domain/workspaces/knowledge.ts';
import type { Db } from '../db.ts';

export const documentView = z.object({ name: z.string(), characters: z.int(), passages: z.int() });
type Document = z.infer<typeof documentView>;

/** Replaces any document of the same name. */
export function saveDocument(db: Db, workspace: string, name: string, text: string): Promise<Document> {
  const passages = passagesOf(text);
  return db.transaction(async (tx) => {
    // The row's lock makes two saves of one name take turns.
    await tx.run`
      insert into documents (workspace_id, name, characters) values (${workspace}, ${name}, ${text.length})
      on conflict (workspace_id, name) do update set characters = excluded.characters, saved_at = clock_timestamp()`;
    await tx.run`delete from passages where workspace_id = ${workspace} and document = ${name}`;
    await tx.run`
      insert into passages (workspace_id, document, position, heading, body)
      select ${workspace}, ${name}, position, heading, body
      from unnest(${passages.map(({ heading }) => heading)}::text[], ${passages.map((each) => each.text)}::text[])
        with ordinality as given (heading, body, position)`;
    return { name, characters: text.length, passages: passages.length };
  });
}

export const listDocuments = (db: Db, workspace: string): Promise<Document[]> => db.rows`
  select name, characters, (select count(*) from passages p where p.workspace_id = d.workspace_id and document = name) as passages
  from documents d where workspace_id = ${workspace} order by name`;

export const deleteDocument = async (db: Db, workspace: string, name: string): Promise<boolean> =>
  (await db.run`delete from documents where workspace_id = ${workspace} and name = ${name}`) > 0;

const MOST_QUERY_CHARACTERS = 2000;

/**
 * The passages that best match a text. A request shares only a few words with any passage, so one word is enough to
 * match, and each counts for more the fewer passages have it.
 */
export const relevantPassages = (
  db: Db,
  workspace: string,
  text: string,
  limit = 6,
): Promise<FoundPassage[]> => db.rows`
  with words as (
    select distinct word::tsquery as query
    from string_to_table(plainto_tsquery('english', ${text.slice(0, MOST_QUERY_CHARACTERS)})::text, ' & ') as word
  ), hits as (
    select document, position, ts_rank(terms, query) / ln(1 + count(*) over (partition by query)) as score
    from words join passages on workspace_id = ${workspace} and terms @@ query
  ), best as (
    select document, position, sum(score) as score from hits group by 1, 2 order by 3 desc, 1, 2 limit ${limit}
  )
  select document, heading, body as text from best join passages using (document, position)
  where workspace_id = ${workspace} order by score desc, document, position`;
