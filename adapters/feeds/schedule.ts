import { messageOf, Refusal } from '../../domain/errors.ts';
import { requireStepsWithinLimit } from '../../domain/planning/work.ts';
import { toBatchRows } from '../../domain/recipes/batch.ts';
import { fillSlots, type Recipe, type SlotValues } from '../../domain/recipes/recipe.ts';
import type { Row } from '../../domain/recipes/rows.ts';
import type { Rehearser } from '../../store/planning/threads.ts';
import { type Claim, claimOccurrence, type FeedReading, type Firing } from '../../store/recipes/occurrences.ts';
import { getRecipe } from '../../store/recipes/recipes.ts';
import { findSchedule, type Schedule } from '../../store/recipes/schedules.ts';
import { openVault } from '../../store/vault.ts';
import type { MediaServices } from '../media-services.ts';
import type { Feed } from './feed.ts';
import { withMedia } from './media.ts';
import { readRows } from './read.ts';

/** Gives a row that lacks a value, or has a bad one, that as its problem. */
export function withSlotsChecked<Each extends Pick<Row, 'slots' | 'problem'>>(
  recipe: Recipe,
  slots: SlotValues,
  row: Each,
): Each {
  try {
    if (!row.problem) fillSlots(recipe, { ...slots, ...row.slots });
    return row;
  } catch (error) {
    return { ...row, problem: messageOf(error) };
  }
}

/** A schedule's feed as it is now, with its media in the library. Undefined if it has none, or is to make no more runs. */
export async function readScheduleFeed(
  services: MediaServices & Rehearser,
  thread: Parameters<typeof readRows>[1],
  { id, workspace, state, sealedFeed, options, slots, ...schedule }: Schedule,
): Promise<FeedReading | undefined> {
  if (!sealedFeed || !options.feed || state === 'finished') return undefined;
  const importer = { ...services, workspace };
  const recipe = await getRecipe(services.db, workspace, schedule.recipe, schedule.version);
  try {
    const feed = openVault(services.env).open<Feed>(id, sealedFeed);
    const rows = await readRows(importer, thread, feed, recipe, { required: options.feed.columns });
    if (options.each === 'all') requireStepsWithinLimit(rows.length * recipe.steps.length);
    const resolved = await withMedia(importer, recipe, rows, { feed: feed.address });
    return { rows: toBatchRows(resolved.map((row) => withSlotsChecked(recipe, slots, row))) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { problem: `The feed at ${options.feed.name} made nothing. ${error.message}` };
  }
}

/** Reads a schedule's feed, if it has one, and turns a firing into a run. It reads again if the schedule has moved on meanwhile. */
export async function readAndClaim(
  services: MediaServices & Rehearser,
  thread: Parameters<typeof readRows>[1],
  id: string,
  firing: Omit<Firing, 'reading' | 'readFor'>,
): Promise<Claim> {
  for (;;) {
    const readFor = (await findSchedule(services.db, id)) as Schedule;
    const reading = await readScheduleFeed(services, thread, readFor);
    const claim = await claimOccurrence(services, id, { ...firing, reading, readFor });
    if ('run' in claim || !claim.isStale) return claim;
  }
}
