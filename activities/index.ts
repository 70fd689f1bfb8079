import { hearRequest, speakReply } from './conversations/voice.ts';
import { assembleFilm } from './films/assembly.ts';
import { writeBoard } from './films/board.ts';
import { checkTake, recordFailedTake, scoreTake } from './films/critic.ts';
import { finishShot } from './films/encode-ahead.ts';
import { fitPhotoToCanvas } from './films/photo.ts';
import { decidePieceAction } from './films/pieces.ts';
import { reviewBoard } from './films/review.ts';
import { selectShots } from './films/shots.ts';
import { rewriteSteeredShots } from './films/steer.ts';
import { reserveTake } from './films/takes.ts';
import { askModelForPlan } from './planning/ask-model.ts';
import { planRun } from './planning/plan.ts';
import { analyseMedia } from './projects/analyse.ts';
import { exportFile, renderStep } from './projects/export.ts';
import { decidePostAction } from './publishing/next-action.ts';
import { renderPosts } from './publishing/prepare.ts';
import { sendPost } from './publishing/send.ts';
import { executePurchase } from './purchases/execute.ts';
import { reservePurchases } from './purchases/reserve-steps.ts';
import { startOccurrence } from './recipes/occurrence.ts';
import { createRowRuns, finishBatchIfDone } from './recipes/rows.ts';
import { withRetries } from './retry-policy.ts';
import { applyEdits } from './runs/edit.ts';
import { abortRun, completeRunIfDone, expireRun } from './runs/end.ts';
import { recordReply } from './runs/inspect.ts';
import { getNextAction } from './runs/next-action.ts';
import { applySignal } from './runs/signals.ts';
import { returnToPlanning } from './runs/steer.ts';
import type { Services } from './services.ts';
import { sendWebhook } from './workspaces/webhooks.ts';

/** Short, idempotent work on the database. These run as local activities. */
const LOCAL = {
  planRun,
  applySignal,
  getNextAction,
  reservePurchases,
  applyEdits,
  recordReply,
  completeRunIfDone,
  returnToPlanning,
  expireRun,
  selectShots,
  decidePieceAction,
  reserveTake,
  recordFailedTake,
  createRowRuns,
  finishBatchIfDone,
  decidePostAction,
};

/** Work that waits on other services. */
const REMOTE = {
  askModelForPlan,
  executePurchase,
  abortRun,
  writeBoard,
  reviewBoard,
  rewriteSteeredShots,
  scoreTake,
  sendPost,
  sendWebhook,
  startOccurrence,
};

/** Work that keeps a processor busy. A draft model's purchase is such work. */
const MEDIA = {
  analyseMedia,
  executePurchase,
  renderStep,
  exportFile,
  checkTake,
  fitPhotoToCanvas,
  finishShot,
  assembleFilm,
  renderPosts,
  hearRequest,
  speakReply,
};

/** Each activity as a workflow calls it: without its services. */
type Bound<Group> = {
  [Name in keyof Group]: Group[Name] extends (services: Services, ...input: infer Input) => infer Output
    ? (...input: Input) => Output
    : never;
};

export type LocalActivities = Bound<typeof LOCAL>;
export type RemoteActivities = Bound<typeof REMOTE>;
export type MediaActivities = Bound<typeof MEDIA>;
export type Activities = LocalActivities & RemoteActivities & MediaActivities;

export function createActivities(services: Services): Activities {
  const all: Record<string, (services: Services, input: never) => Promise<unknown>> = {
    ...LOCAL,
    ...REMOTE,
    ...MEDIA,
  };
  const bound = Object.entries(all).map(([name, run]) => [
    name,
    withRetries(services.db, (input: never) => run(services, input)),
  ]);
  return Object.fromEntries(bound);
}
