import { derivedId, hashOf } from '../../domain/hash.ts';
import type { Script } from '../../domain/planning/plan.ts';
import { type BatchRow, batchScript, cellsOver } from '../../domain/recipes/batch.ts';
import { changedRows, type TakenRow } from '../../domain/recipes/changes.ts';
import type { Pins } from '../../domain/recipes/pins.ts';
import { type SavedRecipe, stepsOf } from '../../domain/recipes/recipe.ts';
import { occurrenceKey } from '../../domain/recipes/timing.ts';
import { count, quoted } from '../../domain/words.ts';
import { type Db, json } from '../db.ts';
import { createProject } from '../projects/projects.ts';
import { insertRun } from '../runs/runs.ts';
import { insertBatchRows } from './deliveries.ts';
import { feedRowStates, takeFeedRows } from './feed-rows.ts';
import { type PinServices, pinsOf } from './pins.ts';
import { getRecipe } from './recipes.ts';
import {
  findSchedule,
  lockSchedule,
  replaceRows,
  rowsWarning,
  type Schedule,
  type ScheduleRow,
  toScheduleRows,
} from './schedules.ts';

/** `isStale`: reading the feed again would put it right. */
export type Claim = { run: { id: string; request: string }; fresh: boolean } | { refused: string; isStale?: true };

/** A schedule's feed as it was just read, or why it is of no use. */
export type FeedReading = { rows: BatchRow[] } | { problem: string };

export interface Firing {
  at: Date;
  /** In place of the one that its time gives. */
  key?: string;
  reading?: FeedReading;
  /** The schedule as it was before its feed was read, which may take minutes. */
  readFor: Schedule;
  /** Who asked for it, if it did not fire by itself. */
  by?: string;
}

interface Occasion {
  schedule: Schedule;
  recipe: SavedRecipe;
  pins: Pins;
  occurrence: string;
}

/** What an occurrence's run is to do. `rows` is set if that is a batch, and `row` if it uses one up. */
interface Work {
  script: Script;
  rows?: TakenRow[];
  row?: ScheduleRow;
  warning?: string;
}

const NOTHING: Script = { planner: 'offline', flags: [], steps: [] };

/** What a reading depends on. Where all changed rows are made, an older reading would undo what a newer one has made. */
const basisOf = ({ version, slots, sealedFeed, options, runs }: Schedule): string =>
  hashOf(sealedFeed && [version, slots, sealedFeed, options.each === 'all' && runs]);

/** Turns one firing into one run. The same occurrence again finds that run. */
export function claimOccurrence(
  { db, definitions }: PinServices,
  id: string,
  { at, key, reading, readFor, by: askedBy }: Firing,
): Promise<Claim> {
  return db.transaction(async (tx) => {
    await lockSchedule(tx, id);
    const schedule = (await findSchedule(tx, id)) as Schedule;
    const { workspace, timing, options } = schedule;
    const by = askedBy ?? schedule.by;
    const occurrence = key ?? occurrenceKey(timing, at);
    const run = {
      id: derivedId('run', id, occurrence),
      request: `Run the recipe ${schedule.recipe}, for ${occurrence}`,
    };

    if (await tx.first`select from occurrences where schedule_id = ${id} and key = ${occurrence}`)
      return { run, fresh: false };
    if (schedule.state === 'deleted' || (schedule.state === 'paused' && !askedBy))
      return { refused: `It has been ${schedule.state}.` };
    if (basisOf(schedule) !== basisOf(readFor))
      return { refused: 'It was changed while its feed was being read.', isStale: true };
    if (schedule.runs >= (timing.count ?? Infinity))
      return { refused: `It has made its ${count(schedule.runs, 'run')}.` };
    if (timing.until && at > new Date(timing.until)) return { refused: `It ended at ${timing.until}.` };

    const pins = await pinsOf({ db: tx, definitions }, schedule);
    const recipe = await getRecipe(tx, workspace, schedule.recipe, schedule.version);
    const work = await workFor(tx, { schedule, recipe, pins, occurrence }, reading);
    if (!work) return { refused: 'It has no rows left.' };

    const { script, rows, row, warning } = work;
    const name = `${recipe.name} ${row?.id ?? occurrence}`;
    const project = await createProject(tx, workspace, {
      id: derivedId('project', run.id),
      name,
      commands: [],
      author: by,
      summary: '',
    });
    await insertRun(tx, {
      ...run,
      workspace,
      project: project.id,
      schedule: id,
      metadata: { schedule: id, occurrence, row: row?.id, warning },
      script: { ...script, notes: [...(script.notes ?? []), ...(warning ? [warning] : [])] },
      inputs: {
        by,
        mode: 'run',
        refs: [],
        focus: { selection: [] },
        rule: schedule.rule,
        // A batch's step runs the schedule's own recipe.
        pins: rows ? { ...pins, recipes: { ...pins.recipes, [recipe.name]: recipe.version } } : pins,
        delivery: rows && options.out && { ...options.out, recipe: recipe.name },
      },
    });
    if (rows) await Promise.all([insertBatchRows(tx, run.id, rows), takeFeedRows(tx, id, run.id, rows)]);
    await tx.run`insert into occurrences values (${id}, ${occurrence}, ${at}, ${row?.id}, ${run.id})`;
    if (row) await tx.run`insert into occurrence_values values (${run.id}, ${json(row.slots)})`;
    await tx.run`update schedules set runs = runs + 1, pins = ${json(pins)} where id = ${id}`;
    return { run, fresh: true };
  });
}

/** Undefined if the schedule has used up its rows. */
async function workFor(tx: Db, occasion: Occasion, reading?: FeedReading): Promise<Work | undefined> {
  const { id, options } = occasion.schedule;
  if (reading && 'problem' in reading)
    return { script: { ...NOTHING, blockers: [{ code: 'feed_unusable', text: reading.problem }] } };
  if (options.each !== 'all') return nextRow(tx, occasion, reading?.rows);

  const stored = () =>
    tx.rows<ScheduleRow>`select id, slots, cells from schedule_rows where schedule_id = ${id} order by position`;
  const { script, rows } = await batchOf(
    tx,
    occasion,
    reading?.rows ?? (await stored()).map(asBatchRow),
    options.batch,
  );
  const left = rows.length ? [] : ['No row is new or changed, but for any that an earlier run still has.'];
  return { script: { ...script, notes: left }, rows };
}

const asBatchRow = ({ id, slots, cells }: ScheduleRow): BatchRow => ({ key: id, label: id, slots, cells });

async function batchOf(tx: Db, { schedule, recipe, pins }: Occasion, table: BatchRow[], batch?: string) {
  const { id, slots, options } = schedule;
  // A row with no id is named by its values, since its place in the table may change.
  const nameable = table.map((row) => ({
    ...row,
    cells: { id: row.key.slice(0, 100), ...cellsOver(recipe, slots, row.cells) },
  }));
  // Another model makes no row again. Another version of anything else does, with what the row has bought.
  const { models: _, ...versions } = pins;
  const terms = [recipe.version, versions, slots, options.out?.root ?? null, batch ?? null];
  const rows = changedRows(nameable, await feedRowStates(tx, id), terms, options.out?.names);
  return { script: batchScript(recipe, slots, rows, batch), rows };
}

async function nextRow(tx: Db, occasion: Occasion, table?: BatchRow[]): Promise<Work | undefined> {
  const { schedule, recipe, occurrence } = occasion;
  const { id } = schedule;
  if (table) await replaceRows(tx, id, toScheduleRows(table));
  const { rowsLeft } = table ? ((await findSchedule(tx, id)) as Schedule) : schedule;
  const [bad, ...alsoBad] = table?.filter(({ problem }) => problem) ?? [];
  const passedOver =
    bad && `${count(alsoBad.length + 1, 'row')} of the feed cannot be made. ${quoted(bad.label)}: ${bad.problem}`;
  if (rowsLeft === 0) return passedOver ? workFor(tx, occasion, { problem: passedOver }) : undefined;

  const row = await tx.first<ScheduleRow>`
    select id, slots, cells from unused_rows w where schedule_id = ${id}
    order by (select count(*) from occurrences o
      where (o.schedule_id, o.row_id) = (w.schedule_id, w.id) and returned = 'to_back'), position
    limit 1`;
  const warning = [passedOver, rowsWarning(rowsLeft && rowsLeft - 1)].filter(Boolean).join(' ') || undefined;
  if (!schedule.options.out)
    return {
      script: { ...NOTHING, steps: stepsOf(recipe, { ...schedule.slots, ...row?.slots }) },
      row,
      warning,
    };
  // Delivery belongs to batches, so this is a batch of one, under a name of its own.
  const only = asBatchRow(row ?? { id: occurrence, slots: {}, cells: {} });
  return { ...(await batchOf(tx, occasion, [only], derivedId('batch', id, only.key))), row, warning };
}
