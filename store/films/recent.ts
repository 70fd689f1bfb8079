import type { BoardHead } from '../../domain/films/board.ts';
import type { RecentFilm } from '../../domain/films/brief.ts';
import type { Db } from '../db.ts';

const RECENT_FILMS = 3;

/** The latest finished films, those that belong to a project or were asked for in it first. */
export async function recentFilms(db: Db, workspace: string, project: string): Promise<RecentFilm[]> {
  const rows = await db.rows<Omit<RecentFilm, 'title'> & { head: BoardHead }>`
    with finished as not materialized (
      select id, project_id, asked_in, finished_at from films where workspace_id = ${workspace} and finished_at is not null
    ), latest as (
      (select * from finished where project_id = ${project})
      union (select * from finished where asked_in = ${project} order by finished_at desc limit ${RECENT_FILMS})
      union (select * from finished order by finished_at desc limit ${RECENT_FILMS})
    )
    select id, brief, head, (select max(number) from film_shots where film_id = l.id) as shots
    from latest l, lateral (select brief, head from films where id = l.id limit 1) film
    order by ${project} in (project_id, asked_in) desc, finished_at desc limit ${RECENT_FILMS}`;
  return rows.map(({ head, ...film }) => ({ ...film, title: head.title }));
}
