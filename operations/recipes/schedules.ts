import { randomUUID } from 'node:crypto';
import type { Client } from '@temporalio/client';
import { z } from 'zod';
import { firingTimes } from '../../adapters/temporal/firing-times.ts';
import { syncSchedule } from '../../adapters/temporal/schedules.ts';
import { Refusal, refuse } from '../../domain/errors.ts';
import { derivedId, hashOf } from '../../domain/hash.ts';
import { requireWithin } from '../../domain/limits.ts';
import { leadingModels, type Pins } from '../../domain/recipes/pins.ts';
import { recipeName, type SavedRecipe } from '../../domain/recipes/recipe.ts';
import { timingFields } from '../../domain/recipes/timing.ts';
import { monthlyCap } from '../../domain/runs/signals.ts';
import { quoted } from '../../domain/words.ts';
import { claimOccurrence } from '../../store/recipes/occurrences.ts';
import { pinsFor, pinsOf } from '../../store/recipes/pins.ts';
import { getRecipe } from '../../store/recipes/recipes.ts';
import * as store from '../../store/recipes/schedules.ts';
import { amendRule, insertRule, revokeRule } from '../../store/workspaces/rules.ts';
import { settingsOf } from '../../store/workspaces/workspaces.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { viewRun } from '../runs/view.ts';
import { credits, identifier, noInput, positiveInt, runView } from '../schemas.ts';
import { startWorkflow } from '../workflows.ts';
import { audit } from '../workspaces/audited.ts';
import { takeOver } from '../workspaces/handover.ts';
import { newRule } from '../workspaces/rules.ts';
import { resolvedSlots, slotValues } from './inputs.ts';
import { scheduleTable, scheduleTableInput } from './schedule-rows.ts';
import { scheduleView, toScheduleView } from './schedule-view.ts';

const MOST_BACKFILLED = 500;
const ROWS_PRICED = 20;
/** Temporal's calendars end here. */
const LAST_FIRING = new Date('2100-01-01T00:00:00Z');

const aboutSchedule = z.strictObject({ schedule: identifier });
const instant = z.iso.datetime({ offset: true }).transform((time) => new Date(time));

/** Temporal takes a timing such as 30 February, and never fires it. */
async function requireFiring(temporal: Client, { id, timing }: store.Schedule, from: Date): Promise<void> {
  if ((await firingTimes(temporal, id, from, LAST_FIRING)).length > 0) return;
  const when = quoted(timing.cron ?? `every ${timing.every}`);
  refuse(`It would never run: ${when} matches no time ${timing.until ? `before ${timing.until}` : 'on the calendar'}.`);
}

type ScheduleChange = 'created' | 'changed' | 'paused' | 'resumed' | 'deleted';

/** Changes our copy and Temporal's together: if Temporal refuses, or a new timing never fires, nothing is saved. */
async function writeAndSync(
  caller: Caller,
  id: string,
  change: ScheduleChange,
  write: (tx: Caller['db']) => Promise<unknown>,
) {
  const [temporal, now] = [await caller.temporal(), new Date()];
  const timesOf = ({ timing: { count: _count, ...times } }: store.Schedule) => hashOf(times);
  const schedule = await caller.db.transaction(async (tx) => {
    const old = await store.findSchedule(tx, id);
    await write(tx);
    const changed = (await store.findSchedule(tx, id)) as store.Schedule;
    const {
      recipe,
      version,
      budget,
      monthly,
      rowsLeft,
      timing: { firing: _firing, ...timing },
    } = changed;
    await audit(tx, caller, `schedule_${change}`, { schedule: id, recipe, version, timing, budget, monthly, rowsLeft });
    await syncSchedule(temporal, caller.taskQueue, changed);
    if (old && timesOf(old) === timesOf(changed)) return changed;
    await requireFiring(temporal, changed, now).catch(async (error) => {
      await syncSchedule(temporal, caller.taskQueue, old ?? { ...changed, state: 'deleted' });
      throw error;
    });
    return changed;
  });
  return toScheduleView(caller, schedule);
}

const scheduleInput = z.strictObject({
  ...timingFields.shape,
  version: positiveInt.optional(),
  slots: slotValues.optional(),
  ...scheduleTableInput.shape,
  /** The most that one run may spend without a person. */
  budget: credits.min(0),
  monthly: monthlyCap,
  confirm: z.boolean().optional(),
});

const scheduleUpdate = scheduleInput.partial().extend({
  /** Null takes the end away. */
  until: timingFields.shape.until.nullable(),
  count: timingFields.shape.count.nullable(),
  /** Approve the newest version of each recipe, and the default models, as they are now. */
  repin: z.boolean().optional(),
});

/** A new version of the recipe approves the recipes in it as they are now. Only `repin` changes a model. */
async function pinsAfter(
  { db, definitions, workspace }: Caller,
  recipe: SavedRecipe,
  old?: store.Schedule,
  repin = false,
) {
  if (!old) return pinsFor({ db, definitions }, workspace, recipe);
  const before = await pinsOf({ db, definitions }, old);
  if (!repin && recipe.version === old.version) return before;
  // A key that is missing just now must not turn a paid schedule into a draft one.
  const now = await pinsFor({ db, definitions }, workspace, recipe, {
    providers: leadingModels(before).map(({ provider }) => provider),
  });
  if (repin) return now;
  const skillsOf = ({ models }: Pins) => models.map(({ skill }) => skill);
  const kept = before.models.filter(({ skill }) => skillsOf(now).includes(skill));
  return { ...now, models: [...kept, ...now.models.filter(({ skill }) => !skillsOf(before).includes(skill))] };
}

async function saveSchedule(
  caller: Caller,
  name: string,
  input: z.output<typeof scheduleUpdate>,
  old?: store.Schedule,
) {
  const { db, workspace, actor } = caller;
  const { cron, every, timeZone, until, count } = input;
  if (cron ? every : !every && !old) refuse('Give a schedule either a cron or an interval.');
  const given = Object.fromEntries(
    Object.entries({ timeZone, until, count }).flatMap(([name, value]) =>
      value === undefined ? [] : [[name, value ?? undefined]],
    ),
  );
  const asked = {
    timeZone: (await settingsOf(db, workspace)).timeZone,
    ...old?.timing,
    ...given,
    ...((cron || every) && { cron, every }),
  };
  const { withFiring } = await import('../../domain/recipes/firing.ts');
  const timing = withFiring(asked, old?.timing, new Date());
  if (until && new Date(until) < new Date()) refuse(`Its end, ${until}, is in the past.`);

  const recipe = await getRecipe(db, workspace, name, input.version ?? (input.repin ? undefined : old?.version));
  const pins = await pinsAfter(caller, recipe, old, input.repin);
  const slots = { ...old?.slots, ...(await resolvedSlots(caller, recipe, input.slots ?? {})) };
  const id = old?.id ?? derivedId('schedule', randomUUID());
  const { rows: table, coming, options, sealedFeed } = await scheduleTable(caller, input, { id, recipe, slots, old });
  const { priceOfRun } = await import('./schedule-price.ts');
  const rows = coming.length ? coming.slice(0, ROWS_PRICED).map((row) => ({ ...slots, ...row.slots })) : [slots];
  // A feed is not read for a change to something else, so its price stays.
  const price =
    (await priceOfRun(caller, { workspace, schedule: id, recipe, pins, rows })) || (options.feed && options.price);

  const budgeted = !old || input.budget !== undefined || input.monthly !== undefined || input.confirm;
  const amounts = { mostCredits: input.budget ?? old?.budget ?? 0, monthly: input.monthly ?? old?.monthly ?? 0 };
  const rule = budgeted
    ? await newRule(caller, { kind: 'schedule', skill: null, ...amounts, confirmed: input.confirm ?? false })
    : undefined;
  return writeAndSync(caller, id, old ? 'changed' : 'created', async (tx) => {
    if (rule) await (old ? amendRule(tx, { ...rule, id: old.rule }) : insertRule(tx, workspace, rule));
    await store.putSchedule(tx, {
      id,
      workspace,
      rule: old?.rule ?? rule?.id ?? '',
      recipe: name,
      version: recipe.version,
      timing,
      slots,
      pins,
      by: actor,
      options: { ...options, price },
      sealedFeed,
    });
    // Whoever moves a pin answers for the approval from then on.
    if (old && (input.repin || recipe.version !== old.version)) await takeOver({ ...caller, db: tx }, [old.rule]);
    if (!table) return;
    await store.replaceRows(tx, id, table);
    await store.restoreRowOrder(tx, id);
  });
}

const own = ({ db, workspace }: Caller, id: string) => store.getSchedule(db, workspace, id);

const loadFeeds = () => import('../../adapters/feeds/schedule.ts');

export const createSchedule = defineOperation({
  summary: 'Run a recipe on a cron or an interval. Its budget is a standing approval, which pins recipes and models.',
  role: 'approver',
  route: 'POST /schedules',
  input: scheduleInput.extend({ recipe: recipeName }),
  output: scheduleView,
  handle: ({ recipe, ...input }, caller) => saveSchedule(caller, recipe, input),
});

export const updateSchedule = defineOperation({
  summary: 'Change the parts that are given. New rows replace the table; a new budget also renews a revoked approval.',
  role: 'approver',
  route: 'PATCH /schedules/{schedule}',
  input: scheduleUpdate.extend(aboutSchedule.shape),
  output: scheduleView,
  async handle({ schedule, ...input }, caller) {
    const old = await own(caller, schedule);
    return saveSchedule(caller, old.recipe, input, old);
  },
});

export const listSchedules = defineOperation({
  summary: 'Schedules, with their next times and their spend.',
  role: 'viewer',
  route: 'GET /schedules',
  input: noInput,
  output: z.array(scheduleView),
  handle: async (_, caller) =>
    Promise.all((await store.listSchedules(caller.db, caller.workspace)).map((each) => toScheduleView(caller, each))),
});

export const getSchedule = defineOperation({
  summary: 'A schedule, with each run that it has made and each row that is still to come.',
  role: 'viewer',
  route: 'GET /schedules/{schedule}',
  input: aboutSchedule,
  output: scheduleView.extend({
    occurrences: z.array(store.occurrenceView),
  }),
  handle: async ({ schedule }, caller) => ({
    ...(await toScheduleView(caller, await own(caller, schedule))),
    occurrences: await store.occurrencesOf(caller.db, schedule),
  }),
});

export const pauseSchedule = defineOperation({
  summary: 'Pause or resume a schedule. What it missed is not made up. Resuming takes over an approval that is paused.',
  role: 'approver',
  input: aboutSchedule.extend({ paused: z.boolean() }),
  output: scheduleView,
  async handle({ schedule, paused }, caller) {
    const { id, rule, approvalPaused } = await own(caller, schedule);
    return writeAndSync(caller, id, paused ? 'paused' : 'resumed', async (tx) => {
      if (approvalPaused && !paused) await takeOver({ ...caller, db: tx }, [rule]);
      await store.setScheduleState(tx, id, paused ? 'paused' : 'active');
    });
  },
});

export const deleteSchedule = defineOperation({
  summary: 'Delete a schedule and revoke its approval. Its runs and their records stay.',
  role: 'approver',
  route: 'DELETE /schedules/{schedule}',
  input: aboutSchedule,
  output: scheduleView,
  async handle({ schedule }, caller) {
    const { id, rule } = await own(caller, schedule);
    return writeAndSync(caller, id, 'deleted', async (tx) => {
      await store.setScheduleState(tx, id, 'deleted');
      await revokeRule(tx, caller.workspace, rule, caller.actor);
    });
  },
});

export const triggerSchedule = defineOperation({
  summary: 'Make one more run now. It takes a row, and counts toward the count and the month.',
  role: 'approver',
  route: 'POST /schedules/{schedule}/trigger',
  input: aboutSchedule,
  output: runView,
  async handle({ schedule }, caller) {
    const now = new Date();
    const { id } = await own(caller, schedule);
    const firing = { at: now, key: `trigger ${now.toISOString()}`, by: caller.actor };
    const claim = await (await loadFeeds()).readAndClaim(caller, 'operations', id, firing);
    if ('refused' in claim) throw new Refusal('refused', `The schedule cannot run. ${claim.refused}`);
    await startWorkflow(caller, claim.run);
    return viewRun(caller, claim.run.id);
  },
});

export const backfillSchedule = defineOperation({
  summary: 'Make the runs for past occurrences that have none. Those past the monthly cap wait for a person.',
  role: 'approver',
  route: 'POST /schedules/{schedule}/backfill',
  input: aboutSchedule.extend({ from: instant, to: instant.optional() }),
  output: z.object({ started: z.array(z.string()), alreadyRun: z.int(), stopped: z.string().nullable() }),
  async handle({ schedule, from, to }, caller) {
    const found = await own(caller, schedule);
    const { id } = found;
    if (found.options.each)
      refuse('One run makes every new or changed row, so there is nothing to backfill. Trigger it.');
    const end = new Date(Math.min(to?.getTime() ?? Infinity, Date.now()));
    if (from > end) refuse('A backfill covers the past, from its start to its end.');
    const times = await firingTimes(await caller.temporal(), id, new Date(from.getTime() - 1), end);
    requireWithin(times.length, MOST_BACKFILLED, 'Occurrences in one backfill');

    const reading = await (await loadFeeds()).readScheduleFeed(caller, 'operations', found);
    if (reading && 'problem' in reading) refuse(reading.problem);
    const result = { started: [] as string[], alreadyRun: 0, stopped: null };
    for (const at of times) {
      const claim = await claimOccurrence(caller, id, { at, reading, readFor: found, by: caller.actor });
      if ('refused' in claim) return { ...result, stopped: claim.refused };
      if (claim.fresh) await startWorkflow(caller, claim.run);
      if (claim.fresh) result.started.push(claim.run.id);
      else result.alreadyRun++;
    }
    return result;
  },
});
