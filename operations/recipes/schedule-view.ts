import { z } from 'zod';
import { describeSchedule } from '../../adapters/temporal/schedules.ts';
import { addressIn } from '../../domain/recipes/naming.ts';
import { type Pins, pinnedIds, retiringPins } from '../../domain/recipes/pins.ts';
import { describeVersion } from '../../domain/templates/saved.ts';
import { count, listed, quoted } from '../../domain/words.ts';
import { catalogueFor } from '../../store/purchases/catalogue.ts';
import { pinsOf } from '../../store/recipes/pins.ts';
import { newestVersions } from '../../store/recipes/recipes.ts';
import * as store from '../../store/recipes/schedules.ts';
import { templateVersions } from '../../store/templates/templates.ts';
import type { Caller } from '../operation.ts';

export const scheduleView = store.scheduleFacts.extend({
  /** The versions of its inner recipes and its templates, and its default models, each followed by its fallbacks. */
  pins: z.object({
    recipes: z.record(z.string(), z.int()),
    templates: z.record(z.string(), z.int()),
    models: z.array(z.string()),
  }),
  each: z.enum(['row', 'all']),
  /** The host or the file that its rows are read from at each occurrence. */
  feed: z.string().nullable(),
  /** Where its files are delivered. */
  out: z.string().nullable(),
  /** By all its runs and their retries, whoever approved them. */
  spent: z.int(),
  spentThisMonth: z.int(),
  nextTimes: z.array(z.date()),
  warnings: z.array(z.string()),
});

export async function toScheduleView(caller: Caller, schedule: store.Schedule) {
  const { workspace: _workspace, by: _by, createdAt: _createdAt, confirmed: _confirmed, ...facts } = schedule;
  const { revoked, approvalPaused, options, sealedFeed, ...shown } = facts;
  const [pins, latest] = await Promise.all([pinsOf(caller, schedule), store.latestProblem(caller.db, schedule.id)]);
  const warnings = [
    overBudget(schedule),
    await changedRows(caller, schedule),
    ...(await outdatedPins(caller, pins)),
    ...(await outdatedTemplates(caller, pins)),
    ...retiringPins(await catalogueFor(caller, caller.workspace), pins, schedule.id),
    // A feed's rows are counted when it is read.
    !(sealedFeed && schedule.runs === 0) && store.rowsWarning(schedule.rowsLeft),
    approvalPaused && !revoked && `${quoted(shown.approvedBy)} can no longer approve. To take it over, resume it.`,
    revoked && 'Its standing approval is revoked, so each run waits for a person.',
  ];
  const live = schedule.state === 'active' || schedule.state === 'paused';
  return {
    ...shown,
    each: options.each ?? ('row' as const),
    feed: options.feed?.name ?? null,
    out: options.out ? addressIn(options.out.root, options.out.names) : null,
    pins: { recipes: pins.recipes, templates: pins.templates ?? {}, models: pinnedIds(pins) },
    ...(await store.spentBy(caller.db, schedule.id)),
    nextTimes: await nextTimesOf(caller, schedule),
    warnings: [
      latest?.problem && `Its latest run was not ${options.each ? 'all ' : ''}made. ${latest.problem}`,
      ...(live ? warnings : []),
    ].filter((line) => typeof line === 'string'),
  };
}

function overBudget({ options: { price = 0 }, budget, monthly }: store.Schedule): string | undefined {
  if (price <= Math.min(budget, monthly)) return undefined;
  const limit = budget <= monthly ? `budget of ${budget} a run` : `limit of ${monthly} a month`;
  return `The recipe may cost ${count(price, 'credit')}, which is over its ${limit}. Such a run waits for a person.`;
}

async function changedRows({ db }: Caller, { id }: store.Schedule): Promise<string | undefined> {
  const changed = await store.rowsChangedSinceUse(db, id);
  if (changed.length === 0) return undefined;
  const names = listed(changed.map((row) => quoted(row)));
  return `${count(changed.length, 'row')} changed after being used: ${names}. To make one again, give it a new id.`;
}

async function outdatedPins({ db, workspace }: Caller, { recipes }: Pins): Promise<string[]> {
  if (Object.keys(recipes).length === 0) return [];
  const newest = await newestVersions(db, workspace);
  return Object.entries(recipes).flatMap(([name, version]) =>
    newest.get(name) === version
      ? []
      : `It runs version ${version} of ${quoted(name)}, until version ${newest.get(name)} is approved (--repin).`,
  );
}

async function outdatedTemplates({ db, workspace }: Caller, { templates }: Pins): Promise<string[]> {
  if (!templates) return [];
  const current = await templateVersions(db, workspace);
  return Object.entries(templates).flatMap(([name, version]) => {
    const now = current.get(name);
    const until = now === undefined ? 'which has been removed' : `until ${describeVersion(now)} is approved (--repin)`;
    return now === version ? [] : `It places ${describeVersion(version)} of the template ${quoted(name)}, ${until}.`;
  });
}

async function nextTimesOf(caller: Caller, { id, state, timing, runs }: store.Schedule): Promise<Date[]> {
  const description = state === 'active' ? await describeSchedule(await caller.temporal(), id) : undefined;
  return description?.info.nextActionTimes.slice(0, Math.min(5, (timing.count ?? Infinity) - runs)) ?? [];
}
