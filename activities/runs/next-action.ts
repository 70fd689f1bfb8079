import { stagesOf } from '../../domain/planning/stages.ts';
import { hasEnded, type NextAction } from '../../domain/runs/run.ts';
import { workspaceSettings } from '../../domain/workspaces/workspace.ts';
import { questionId } from '../../store/runs/questions.ts';
import { getRun, type Run, remainingSteps } from '../../store/runs/runs.ts';
import type { Services } from '../services.ts';

const DEFAULT_EXPIRY_SECONDS = workspaceSettings.parse({}).expireAfterSeconds;

/** The key of the one question that a round of planning may ask. */
export const roundKey = (run: Run): string => `round ${run.round}`;

/** The workflow follows the record and not its own memory, so after a reset or a restart it goes on from where the run is. */
export function nextActionOf(run: Run): NextAction {
  const { status } = run;
  if (hasEnded(status)) return { next: 'end', status };
  if (run.cancelledBy) return { next: 'cancel' };
  if (status === 'planning') return { next: 'plan' };
  if (status === 'running')
    return run.steer ? { next: 'replan' } : { next: 'execute', stages: stagesOf(remainingSteps(run)) };

  const expiresInMs = Math.max(1, (run.expireAfterSeconds ?? DEFAULT_EXPIRY_SECONDS) * 1000 - run.waitedMs);
  const waiting = { next: 'waitForUser' as const, status, expiresInMs };
  if (status === 'asking') return { ...waiting, planHashes: [], questionId: questionId(run.id, roundKey(run)) };
  return { ...waiting, planHashes: run.plans.map(({ hash }) => hash), questionId: null };
}

export const getNextAction = async ({ db }: Services, { run }: { run: string }): Promise<NextAction> =>
  nextActionOf(await getRun(db, run));
