import { Refusal, refuse } from '../../domain/errors.ts';
import type { BoardHead, Shot } from '../../domain/films/board.ts';
import { FILM_ID, type FilmFacts, type Tier } from '../../domain/films/brief.ts';
import { type EditedFilm, removedShots } from '../../domain/films/removed-shots.ts';
import { quoted } from '../../domain/words.ts';
import type { Db } from '../db.ts';

interface FactsRow extends Omit<FilmFacts, 'board' | 'edited' | 'removed'> {
  head: BoardHead;
  shots: Shot[];
  edits: EditedFilm | null;
}

export async function filmFacts(db: Db, id: string): Promise<FilmFacts> {
  const row = await db.first<FactsRow>`
    select id, chain, brief, head,
      (select json_agg(shot order by number) from film_shots where film_id = f.id) as shots,
      array(select number from film_shots where film_id = f.id and state = 'dropped') as dropped,
      (select coalesce(json_object_agg(shot || '/' || part, need->'model'->>'id'), '{}')
        from film_takes where film_id = f.id and state = 'kept' and need is not null) as bought,
      (select coalesce(json_object_agg(shot || '/' || part, need->'order'->'prompt'), '{}')
        from film_takes where film_id = f.id and state = 'kept' and part like 'voice%@%') as dubs,
      (select coalesce(json_agg(t), '[]') from (
        select shot, part, take, kept from (
          select shot, part, take, state = 'kept' as kept, bool_or(state <> 'kept') over (partition by shot) as spare
          from film_takes where film_id = f.id and asset_id is not null and json_array_length(verdict->'problems') = 0) usable
        where spare order by 1, 2, 3) t) as takes,
      case when edited then json_build_object(
        'placed', array(
          select distinct asset #>> '{}' from projects p join revisions r on (r.project_id, r.number) = (p.id, p.revision),
            jsonb_path_query(searchable(timeline), '$.tracks[*].items[*].asset') asset
          where p.id = f.project_id),
        'kept', array(
          select json_build_object('shot', shot, 'part', part, 'asset', asset_id)
          from film_takes where film_id = f.id and state = 'kept' and asset_id is not null)
      ) end as edits
    from films f, lateral (
      select exists (
        with recursive versions as (
          select f.project_id, f.brief->'from' as source
          union all select earlier.project_id, earlier.brief->'from' from versions
            join films earlier on earlier.id = source->>'film'
        )
        select from versions join projects p on p.id = versions.project_id
          join revisions assembled on (assembled.project_id, assembled.number) = (p.id, 1)
          join revisions newest on (newest.project_id, newest.number) = (p.id, p.revision)
        where newest.hash <> assembled.hash) as edited
    ) changes where id = ${id}`;
  if (!row) throw new Refusal('not_found', 'The film that this one is made from has been deleted.');
  const { head, shots, edits, ...stored } = row;
  const facts = { ...stored, board: { ...head, shots } };
  return { ...facts, edited: edits !== null, removed: edits ? removedShots(facts, edits) : [] };
}

const MOST_NAMED = 5;

/** A finished film by its id. A whole title will do if it leads to one film, and then means its newest version. */
export async function filmCalled(db: Db, workspace: string, name: string): Promise<FilmFacts> {
  const found = await db.rows<{ id: string }>`
    with named as (
      select id, searchable(brief)->'from'->>'film' as source, finished_at from films
      where workspace_id = ${workspace} and finished_at is not null
        and (id = ${name} or (${!FILM_ID.test(name)} and lower(searchable(head)->>'title') = lower(${name})))
    )
    select id from named where id not in (select source from named where source is not null)
    order by finished_at desc limit ${MOST_NAMED}`;
  const [film, another] = found;
  if (!film) refuse(`No finished film has the id or title ${quoted(name)}. \`greenlight film list\` shows them.`);
  if (another)
    refuse(`Several films are called ${quoted(name)}. Name one by its id: ${found.map(({ id }) => id).join(', ')}.`);
  return filmFacts(db, film.id);
}

export interface FilmSummary {
  id: string;
  /** The latest run that worked on it. */
  run: string;
  step: number;
  title: string;
  tier: Tier;
  /** The film that it is a version of. */
  from: string | null;
  project: string | null;
  createdAt: Date;
}

/** Newest first, finished or not. `before` is the id of the last film of the page before. */
export const filmsIn = (db: Db, workspace: string, limit: number, before?: string): Promise<FilmSummary[]> => db.rows`
  select id, step, searchable(head)->>'title' as title, asked->>'tier' as tier, asked->'from'->>'film' as "from",
    (select id from runs where chain = f.chain order by created_at desc limit 1) as run,
    (select name from projects where id = f.project_id) as project, created_at as "createdAt"
  from (
    select * from films where workspace_id = ${workspace}
      and (${before}::text is null or created_at < (select created_at from films where workspace_id = ${workspace} and id = ${before}))
    order by created_at desc limit ${limit}) f, searchable(brief) asked
  order by created_at desc`;
