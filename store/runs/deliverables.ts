import { CONTAINERS, isMediaFormat, isPictureFormat } from '../../domain/render/formats.ts';
import { durationOf } from '../../domain/timeline/timeline.ts';
import type { RenderFormat } from '../../domain/tools/tool.ts';
import type { Db } from '../db.ts';
import { projectAt } from '../projects/projects.ts';
import { getRun, type Run, resultsOf } from './runs.ts';

/** A revision of a project, a file in the library, or a revision that is already rendered to that file. */
export interface Deliverable {
  project?: string;
  revision?: number;
  asset?: string;
  /** Such as 1:1. A project is resized to it as it is rendered. */
  shape?: string;
  /** Such as -9x16.mp4: it is named after the last result before it that has none. */
  suffix?: string;
}

/**
 * A run's results are the first of these that it has: the results of its recipe rows, its films and shorts, its
 * project's timeline, or the media that it generated.
 */
export async function deliverablesOf(db: Db, run: Run): Promise<Deliverable[]> {
  const results = run.outcomes.toSorted((a, b) => a.number - b.number).map(({ result }) => result);
  const rows = results.flatMap(({ runs = [] }) => runs);
  if (rows.length) return (await Promise.all(rows.map(async (id) => deliverablesOf(db, await getRun(db, id))))).flat();

  const saves = await db.rows<{ project: string; revision: number }>`
    select project_id as project, max(number) as revision from revisions
    where run_id in (select id from runs where chain = ${run.chain}) group by 1`;
  const savedAt = (project: string) => saves.find((save) => save.project === project)?.revision;

  const made = results.flatMap(({ projects = [], asset }) =>
    projects.map((project) => ({ project, revision: savedAt(project), asset })),
  );
  if (made.length) return made;

  // A retry's card may have been made on a revision later than the chain's own last save.
  const lastSeen = Math.max(savedAt(run.project) ?? 0, run.plans[0]?.revision ?? 0);
  const { id, revision, timeline } = await projectAt(db, run.project, lastSeen);
  const generated = results.flatMap(({ asset }) => (asset ? { asset } : []));
  return durationOf(timeline) === 0 && generated.length ? generated : [{ project: id, revision }];
}

/** Each deliverable in each shape. A file that a project was already rendered to has the project's own shape, so it is dropped. */
export const inShapes = (all: Deliverable[], shapes?: string[]): Deliverable[] =>
  all.flatMap((what) =>
    what.project && shapes ? shapes.map((shape) => ({ ...what, asset: undefined, shape })) : what,
  );

/**
 * A completed run's results in a format: the files that its closing steps rendered, or else what to render, in the shapes
 * that it asked for. A film's other files follow its master.
 */
export async function resultsIn(db: Db, run: Run, format?: RenderFormat): Promise<Deliverable[]> {
  const steps = run.plans[0]?.steps ?? [];
  // A file that was rendered before the last change is not the result.
  const closing = steps.slice(steps.findLastIndex(({ effect }) => !/^(render|answer)$/.test(effect.kind)) + 1);
  const rendered = closing.flatMap(({ number, effect }) => {
    const { files = [], shapes } =
      (effect.kind === 'render' && effect.format === format && resultsOf(run).get(number)) || {};
    return files.map((asset, index) => ({ asset, shape: shapes?.[index] }));
  });
  if (rendered.length)
    return withExtras(run, [...new Map(rendered.map((each) => [each.asset, each])).values()], format);

  const rows = run.outcomes.toSorted((a, b) => a.number - b.number).flatMap(({ result }) => result.runs ?? []);
  if (rows.length)
    return (await Promise.all(rows.map(async (id) => resultsIn(db, await getRun(db, id), format)))).flat();
  const shapes = steps
    .flatMap(({ effect }) => (effect.kind === 'render' && effect.shapes ? [effect.shapes] : []))
    .at(-1);
  const hasPicture = format && (isMediaFormat(format) ? CONTAINERS[format].video : isPictureFormat(format));
  return withExtras(run, inShapes(await deliverablesOf(db, run), hasPicture ? shapes : undefined), format);
}

/** The other videos, poster frames and caption files of the film that this is the master of. */
export const extrasOf = ({ outcomes }: Run, { asset }: Deliverable) =>
  outcomes.find(({ result }) => result.extras && result.asset === asset)?.result.extras ?? [];

function withExtras(run: Run, results: Deliverable[], format?: RenderFormat): Deliverable[] {
  if (!format || !isMediaFormat(format) || !CONTAINERS[format].video) return results;
  return results.flatMap((what) => [
    what,
    ...extrasOf(run, what).map((extra) => (extra.project ? { ...extra, suffix: `${extra.suffix}.${format}` } : extra)),
  ]);
}

/** Its project's name, or else its file's. Empty if it has been erased. */
export async function nameOf(db: Db, { project, asset }: Deliverable): Promise<string> {
  const { name } = await db.one<{ name: string }>`
    select coalesce((select name from projects where id = ${project}), (select name from assets where id = ${asset}), '') as name`;
  return name;
}
