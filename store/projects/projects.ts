import { z } from 'zod';
import { nameTaken, Refusal } from '../../domain/errors.ts';
import { derivedId, hashOf } from '../../domain/hash.ts';
import { LIMITS } from '../../domain/limits.ts';
import { applyCommands, type Command } from '../../domain/timeline/commands.ts';
import { diffOf } from '../../domain/timeline/diff.ts';
import { EMPTY_TIMELINE, type Timeline } from '../../domain/timeline/timeline.ts';
import { quoted } from '../../domain/words.ts';
import { type Db, json } from '../db.ts';
import { diffView } from '../schemas.ts';
import { erasedProjectOf } from '../workspaces/erasure.ts';

/** A project as it stood at one revision. */
export interface Project {
  id: string;
  name: string;
  revision: number;
  hash: string;
  timeline: Timeline;
}

export interface NewRevision {
  commands: Command[];
  author: string;
  summary: string;
  run?: string;
  /** The ids of the hand edits that it saves. */
  edits?: string[];
}

export const revisionView = z.object({
  revision: z.int(),
  author: z.string(),
  run: z.string().nullable(),
  /** The run whose edits it reverses. */
  undoes: z.string().nullable(),
  summary: z.string(),
  hash: z.string(),
  at: z.date(),
  diff: diffView,
});
type Revision = z.infer<typeof revisionView>;

/** The save was based on a revision that is no longer the newest. */
export class ProjectMoved extends Refusal {
  constructor({ name, revision }: Pick<Project, 'name' | 'revision'>, base: number) {
    super('conflict', `${quoted(name)} is at revision ${revision}, not ${base}. Look at that one, then save again.`);
  }
}

const EMPTY = {
  timeline: json(EMPTY_TIMELINE),
  hash: hashOf(EMPTY_TIMELINE),
  diff: json(diffOf(EMPTY_TIMELINE, EMPTY_TIMELINE)),
};

/** Resolves to false if the id or the name is taken. */
async function insertProject(db: Db, workspace: string, id: string, name: string, author: string): Promise<boolean> {
  const inserted = await db.run`
    with project as (
      insert into projects (id, workspace_id, name) values (${id}, ${workspace}, ${name}) on conflict do nothing returning id
    )
    insert into revisions (project_id, number, author, summary, commands, timeline, hash, diff)
    select id, 0, ${author}, 'Create the project', '[]', ${EMPTY.timeline}, ${EMPTY.hash}, ${EMPTY.diff} from project`;
  return inserted > 0;
}

/** The project with this name, created if it is new. */
export async function openProject(
  db: Db,
  workspace: string,
  name: string,
  author: string,
  onlyIfNew = false,
): Promise<Project> {
  const id = derivedId('project', workspace, name);
  const created = await insertProject(db, workspace, id, name, author);
  if (onlyIfNew && !created) throw nameTaken('project', quoted(name));
  return created
    ? { id, name, revision: 0, hash: EMPTY.hash, timeline: EMPTY_TIMELINE }
    : projectNamed(db, workspace, name);
}

/** A new project from a run, numbered if its name is taken. Called again with the same id, it finds the first. */
export function createProject(
  db: Db,
  workspace: string,
  { id, name, ...save }: NewRevision & { id: string; name: string },
) {
  const stem = name.slice(0, LIMITS.nameCharacters - 10).toWellFormed();
  return db.transaction(async (tx): Promise<Project> => {
    for (
      let copy = 1;
      !(await insertProject(tx, workspace, id, copy > 1 ? `${stem} ${copy}` : stem, save.author));
      copy++
    ) {
      if (await tx.first`select from projects where id = ${id}`) return projectAt(tx, id);
      // Skip past the copies that exist, so that the thousandth is as quick as the second.
      const { copies } = await tx.one<{ copies: number }>`
        select count(*) as copies from projects where workspace_id = ${workspace} and starts_with(name, ${`${stem} `})`;
      copy = Math.max(copy, copies + 1);
    }
    const empty = await projectAt(tx, id);
    return save.commands.length ? saveRevision(tx, empty, save) : empty;
  });
}

/** A name that ends in a number, such as `talk-short-1`, with the number after the highest that a project has in its place. */
export async function nextInSeries(db: Db, workspace: string, name: string): Promise<string> {
  const stem = name.replace(/\d+$/, '');
  const { last } = await db.one<{ last: number }>`
    select coalesce(max(substring(substr(name, length(${stem}::text) + 1) from '^\\d{1,9}$')::integer), 0) as last
    from projects where workspace_id = ${workspace} and starts_with(name, ${stem})`;
  return `${stem}${last + 1}`;
}

export async function projectNamed(db: Db, workspace: string, name: string): Promise<Project> {
  const project = await db.first<Project>`
    select p.id, p.name, p.revision, r.hash, r.timeline
    from projects p join revisions r on (r.project_id, r.number) = (p.id, p.revision)
    where p.workspace_id = ${workspace} and p.name = ${name}`;
  return project ?? noProjectCalled(name);
}

/** Without its timeline, which may be large. */
export async function headNamed(db: Db, workspace: string, name: string): Promise<Omit<Project, 'timeline'>> {
  const head = await db.first<Omit<Project, 'timeline'>>`
    select p.id, p.name, p.revision, r.hash
    from projects p join revisions r on (r.project_id, r.number) = (p.id, p.revision)
    where p.workspace_id = ${workspace} and p.name = ${name}`;
  return head ?? noProjectCalled(name);
}

function noProjectCalled(name: string): never {
  throw new Refusal('not_found', `There is no project called ${quoted(name)}.`);
}

function projectDeleted(): never {
  throw new Refusal('not_found', 'The project has just been deleted.');
}

/** At its newest revision, unless one is given. */
export async function projectAt(db: Db, id: string, revision?: number): Promise<Project> {
  const project = await db.first<Project>`
    select p.id, p.name, r.number as revision, r.hash, r.timeline
    from projects p join revisions r on (r.project_id, r.number) = (p.id, coalesce(${revision}, p.revision))
    where p.id = ${id}`;
  if (!project && revision === undefined) projectDeleted();
  if (!project) throw new Refusal('not_found', `The project has no revision ${revision}.`);
  return project;
}

export const newestRevision = async (db: Db, id: string): Promise<number> =>
  (await db.first<{ revision: number }>`select revision from projects where id = ${id}`)?.revision ?? projectDeleted();

/** Lands whole, and only on top of `base`. */
export async function saveRevision(
  db: Db,
  base: Project,
  { commands, author, summary, run, edits }: NewRevision,
): Promise<Project> {
  const timeline = applyCommands(base.timeline, commands);
  const hash = hashOf(timeline);
  const saved = await db.run`
    with head as (
      update projects set revision = revision + 1, saved_at = clock_timestamp()
      where id = ${base.id} and revision = ${base.revision} returning id, revision
    )
    insert into revisions (project_id, number, author, run_id, summary, commands, timeline, hash, diff, edits)
    select id, revision, ${author}, ${run}, ${summary}, ${json(commands)}, ${json(timeline)}, ${hash},
      ${json(diffOf(base.timeline, timeline))}, ${edits}::text[]
    from head`;
  if (!saved) throw new ProjectMoved({ ...base, revision: await newestRevision(db, base.id) }, base.revision);
  return { ...base, revision: base.revision + 1, hash, timeline };
}

/** By id, the revision that saved each of these hand edits, as of this one. */
export async function revisionsOfEdits(db: Db, { id, revision }: Project, edits: { id: string }[]) {
  const rows = await db.rows<{ edit: string; number: number }>`
    select edit, number from revisions, unnest(edits) edit
    where project_id = ${id} and number <= ${revision} and edit = any(${edits.map((edit) => edit.id)})`;
  return new Map(rows.map(({ edit, number }) => [edit, number]));
}

/** Oldest first. */
export const historyOf = (db: Db, id: string): Promise<Revision[]> => db.rows`
  select number as revision, author, run_id as run, summary, hash, diff, created_at as at, (
    select run_id from events where run_id = run_before and type = 'undone' and (data->>'revision')::int = number) as undoes
  from (select *, lag(run_id) over (order by number) as run_before from revisions where project_id = ${id}) saved
  order by number`;

/** A run's first revision of a project, and the first after it that is not the run's, as far as they exist. */
export const editsAround = (
  db: Db,
  { id, revision }: Project,
  run: string,
): Promise<Pick<Revision, 'revision' | 'author'>[]> => db.rows`
  with first as (select number, author from revisions where run_id = ${run} and project_id = ${id} order by number limit 1)
  select number as revision, author from (table first union all (
    select number, author from revisions
    where project_id = ${id} and number between (select number from first) and ${revision} and run_id is distinct from ${run}
    order by number limit 1)) edits
  order by number`;

export const listProjects = (
  db: Db,
  workspace: string,
  limit: number,
  before?: string,
): Promise<{ name: string; revision: number; savedAt: Date }[]> =>
  db.rows`
    select name, revision, saved_at as "savedAt" from projects
    where workspace_id = ${workspace} and id <> ${erasedProjectOf(workspace)} and (saved_at, name) < (
      coalesce((select saved_at from projects where workspace_id = ${workspace} and name = ${before}),
        case when ${before}::text is null then 'infinity'::timestamptz end), coalesce(${before}, ''))
    order by saved_at desc, name desc limit ${limit}`;

/** Every asset that the project's timeline ever held, or that its runs and films made. */
export async function assetsEverIn(db: Db, id: string): Promise<string[]> {
  const rows = await db.rows<{
    asset: string;
  }>`select asset_id as asset from asset_references where kind = 'project' and holder = ${id}`;
  return rows.map(({ asset }) => asset);
}
