import { stagesOf } from '../../domain/planning/stages.ts';
import type { NextAction } from '../../domain/runs/run.ts';
import { workspaceSettings } from '../../domain/workspaces/workspace.ts';
import { questionId } from '../../store/runs/questions.ts';
import { getRun, type Run, remainingSteps } from '../../store/runs/runs.ts';
import type { Services } from '../services.ts';

const DEFAULT_EXPIRY_SECONDS = workspaceSettings.parse({}).expireAfterSeconds;

/** The key of the one question that a round of planning may ask. */
export const roundKey = (run: Run): string => `round ${run.round}`;

/** The workflow follows the record rather than its own memory, so a reset carries on from where the run really is. */
export function nextActionOf(run: Run): NextAction {
  const { status } = run;
  switch (status) {
    case 'planning':
      return { next: 'plan' };
    case 'asking':
    case 'awaiting_approval': {
      const expiresInMs = Math.max(1, (run.expireAfterSeconds ?? DEFAULT_EXPIRY_SECONDS) * 1000 - run.waitedMs);
      const waiting = { next: 'wait' as const, status, expiresInMs };
      if (status === 'asking') return { ...waiting, planHashes: [], questionId: questionId(run.id, roundKey(run)) };
      return { ...waiting, planHashes: run.plans.map(({ hash }) => hash), questionId: null };
    }
    case 'running':
      return { next: 'run', stages: stagesOf(remainingSteps(run)), held: [], steered: Boolean(run.steer) };
    default:
      return { next: 'end', status };
  }
}

export const whereIs = async ({ db }: Services, { run }: { run: string }): Promise<NextAction> =>
  nextActionOf(await getRun(db, run));
