import { directFilm, reviewBoard } from './film/board.ts';
import { checkTake, noteMiss, scoreTake } from './film/critic.ts';
import { finishFilm, frameOwnPhoto, wrapShot } from './film/cutting.ts';
import { rewriteHeldShots } from './film/steer.ts';
import { nextTurn, reserveTake, shotsToMake } from './film/turns.ts';
import { pursuePurchase } from './generation/purchase.ts';
import { reserveSteps } from './generation/reserve-steps.ts';
import { guarded } from './guard.ts';
import { consultModel } from './planning/consult.ts';
import { draftPlan } from './planning/draft-plan.ts';
import { judgeSignal } from './planning/judge.ts';
import { whereIs } from './planning/position.ts';
import { preparePosts } from './publishing/prepare.ts';
import { sendPost } from './publishing/send.ts';
import { nextPostTurn } from './publishing/turn.ts';
import { startOccurrence } from './recipes/occurrence.ts';
import { closeRows, openRows } from './recipes/rows.ts';
import { analyseMedia } from './running/analyse.ts';
import { giveAnswer } from './running/answer.ts';
import { completeRun, expireRun, stopRun } from './running/close.ts';
import { applyEdits } from './running/edit.ts';
import { sweepRuns, tendStrays } from './running/reconcile.ts';
import { exportFile, renderStep } from './running/render.ts';
import { sendWebhook } from './service/webhooks.ts';
import type { Services } from './services.ts';
import { hearRequest, speakReply } from './voice.ts';

/** Short, idempotent work on the database. These run as local activities. */
const BOOKS = {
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
const OUTSIDE = {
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

export type BookActivities = Bound<typeof BOOKS>;
export type OutsideActivities = Bound<typeof OUTSIDE>;
export type MediaActivities = Bound<typeof MEDIA>;
export type Activities = BookActivities & OutsideActivities & MediaActivities;

export function createActivities(services: Services): Activities {
  const all: Record<string, (services: Services, input: never) => Promise<unknown>> = {
    ...BOOKS,
    ...OUTSIDE,
    ...MEDIA,
  };
  const bound = Object.entries(all).map(([name, run]) => [
    name,
    guarded(services.db, (input: never) => run(services, input)),
  ]);
  return Object.fromEntries(bound);
}
