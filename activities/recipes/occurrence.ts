import { readAndClaim } from '../../adapters/feeds/schedule.ts';
import { firingTimes } from '../../adapters/temporal/firing-times.ts';
import { startRunWorkflow } from '../../adapters/temporal/runs.ts';
import { describeSchedule, dropSchedule } from '../../adapters/temporal/schedules.ts';
import { findSchedule } from '../../store/recipes/schedules.ts';
import { wasRestoredSince } from '../../store/runs/restores.ts';
import type { Services } from '../services.ts';

/** Starts the run for a firing, and says what it did. */
export async function startOccurrence(services: Services, input: { schedule: string; at: number }): Promise<string> {
  const { db, temporal } = services;
  const schedule = await findSchedule(db, input.schedule);
  // A restore of either store can leave Temporal with a schedule that would fire for ever.
  if (schedule ? schedule.state === 'deleted' : await wasForgotten(services, input.schedule))
    await dropSchedule(temporal, input.schedule);
  if (!schedule || schedule.state === 'paused' || schedule.state === 'deleted') return 'The schedule is not active.';

  const at = await latestFiring(services, schedule.id, new Date(input.at));
  if (at.getTime() < schedule.createdAt.getTime() - 1000) return 'That is before the schedule was made.';
  const claim = await readAndClaim(services, 'planning', schedule.id, { at });
  if ('run' in claim) await startRunWorkflow(services, claim.run.id);
  if ((await findSchedule(db, schedule.id))?.state === 'finished')
    await temporal.schedule.getHandle(schedule.id).pause('Finished');
  return 'run' in claim ? claim.run.id : claim.refused;
}

/** A schedule has no row for a moment while it is being made, so only a restore shows that the row is gone. */
async function wasForgotten({ db, temporal }: Services, id: string): Promise<boolean> {
  const described = await describeSchedule(temporal, id);
  return described !== undefined && wasRestoredSince(db, described.info.createdAt);
}

/**
 * After downtime, of Temporal or of every worker, one firing gets through and Temporal skips those behind it.
 * That one stands for the latest occurrence that is due, so a week away buys one run.
 */
async function latestFiring({ temporal }: Services, schedule: string, fired: Date): Promise<Date> {
  const now = new Date();
  // Looking back over a growing span finds the latest in a few calls, however many were missed.
  for (let spanMs = 60_000; ; spanMs *= 8) {
    const from = new Date(Math.max(fired.getTime(), now.getTime() - spanMs));
    const latest = from < now ? (await firingTimes(temporal, schedule, from, now)).at(-1) : undefined;
    if (latest || from <= fired) return latest ?? fired;
  }
}
