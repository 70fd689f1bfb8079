import { hearRequest, speakReply } from './conversations/voice.ts';
import { directFilm, reviewBoard } from './films/board.ts';
import { checkTake, noteMiss, scoreTake } from './films/critic.ts';
import { finishFilm, frameOwnPhoto, wrapShot } from './films/cutting.ts';
import { nextTurn, reserveTake, shotsToMake } from './films/pieces.ts';
import { rewriteHeldShots } from './films/steer.ts';
import { consultModel } from './planning/consult.ts';
import { draftPlan } from './planning/plan.ts';
import { analyseMedia } from './projects/analyse.ts';
import { exportFile, renderStep } from './projects/export.ts';
import { nextPostTurn } from './publishing/next-action.ts';
import { preparePosts } from './publishing/prepare.ts';
import { sendPost } from './publishing/send.ts';
import { pursuePurchase } from './purchases/purchase.ts';
import { reserveSteps } from './purchases/reserve-steps.ts';
import { startOccurrence } from './recipes/occurrence.ts';
import { closeRows, openRows } from './recipes/rows.ts';
import { withRetries } from './retry-policy.ts';
import { applyEdits } from './runs/edit.ts';
import { completeRun, expireRun, stopRun } from './runs/end.ts';
import { giveAnswer } from './runs/inspect.ts';
import { whereIs } from './runs/next-action.ts';
import { sweepRuns, tendStrays } from './runs/reconciliation.ts';
import { judgeSignal } from './runs/signals.ts';
import type { Services } from './services.ts';
import { sendWebhook } from './workspaces/webhooks.ts';

/** Short, idempotent work on the database. These run as local activities. */
const LOCAL = {
  draftPlan,
  judgeSignal,
  whereIs,
  reserveSteps,
  applyEdits,
  giveAnswer,
  completeRun,
  expireRun,
  shotsToMake,
  nextTurn,
  reserveTake,
  noteMiss,
  openRows,
  closeRows,
  nextPostTurn,
};

/** Work that waits on other services. */
const REMOTE = {
  consultModel,
  pursuePurchase,
  stopRun,
  directFilm,
  reviewBoard,
  rewriteHeldShots,
  scoreTake,
  sendPost,
  sendWebhook,
  startOccurrence,
  sweepRuns,
  tendStrays,
};

/** Work that keeps a processor busy. A draft model's purchase is such work. */
const MEDIA = {
  analyseMedia,
  pursuePurchase,
  renderStep,
  exportFile,
  checkTake,
  frameOwnPhoto,
  wrapShot,
  finishFilm,
  preparePosts,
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
