import { z } from 'zod';
import { syncSchedule } from '../../adapters/temporal/schedules.ts';
import { refuse } from '../../domain/errors.ts';
import * as schedules from '../../store/recipes/schedules.ts';
import { pauseRules, rulesOf, ruleView, takeOverRules } from '../../store/workspaces/rules.ts';
import type { Caller } from '../operation.ts';
import { audit } from './audited.ts';

/** What a member who can no longer approve had given, as it now stands. */
export const handoverView = z.object({
  /** All but those of schedules. */
  rules: z.array(ruleView),
  schedules: z.array(schedules.scheduleFacts.pick({ id: true, recipe: true, state: true, approvedBy: true })),
});
type Handover = z.infer<typeof handoverView>;

export const NOTHING_GIVEN: Handover = { rules: [], schedules: [] };

/** Nobody can put an approval in another's name, so the one who takes over is always the caller. */
export async function takeOver(caller: Caller, rules: string[]): Promise<void> {
  await takeOverRules(caller.db, rules, caller.actor);
  await audit(caller.db, caller, 'rules_taken_over', { rules });
}

/** Pauses the standing approvals and schedules that a member gave, or makes them the caller's. */
export async function handOver(caller: Caller, member: string, toCaller: boolean): Promise<Handover> {
  const { db: tx, workspace, actor } = caller;
  if (toCaller && member === actor) refuse('You cannot take over from yourself.');
  const ids = (await rulesOf(tx, workspace)).flatMap(({ id, by, revokedAt }) =>
    by === member && !revokedAt ? id : [],
  );
  if (ids.length === 0) return NOTHING_GIVEN;

  const theirSchedules = async () =>
    (await schedules.listSchedules(tx, workspace)).filter(
      ({ rule, state }) => ids.includes(rule) && state !== 'finished',
    );
  if (toCaller) await takeOver(caller, ids);
  else {
    await pauseRules(tx, ids);
    for (const { id } of await theirSchedules()) await schedules.setScheduleState(tx, id, 'paused');
    await audit(tx, caller, 'rules_paused', { member, rules: ids });
  }
  return {
    rules: (await rulesOf(tx, workspace)).filter(({ id, kind }) => ids.includes(id) && kind !== 'schedule'),
    schedules: (await theirSchedules()).map(({ id, recipe, state, approvedBy }) => ({ id, recipe, state, approvedBy })),
  };
}

/**
 * Follows a handover once it is saved. Access must end even while Temporal is away, and a firing of a schedule that
 * Postgres has paused makes nothing, so a failure here is not the caller's.
 */
export async function pauseInTemporal({ db, temporal, taskQueue }: Caller, handover: Handover): Promise<void> {
  async function syncAll(): Promise<void> {
    for (const { id } of handover.schedules.filter(({ state }) => state === 'paused')) {
      await db.transaction(async (tx) => {
        await schedules.lockSchedule(tx, id);
        await syncSchedule(await temporal(), taskQueue, (await schedules.findSchedule(tx, id)) as schedules.Schedule);
      });
    }
  }
  await syncAll().catch(() => {});
}
