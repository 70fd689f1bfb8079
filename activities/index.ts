import { FILM_ACTIVITIES } from './film/index.ts';
import { pursuePurchase } from './generation/purchase.ts';
import { reserveSteps } from './generation/reserve.ts';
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
import { sweep } from './running/reconcile.ts';
import { exportFile, renderStep } from './running/render.ts';
import { sendWebhook } from './service/webhooks.ts';
import type { Services } from './services.ts';
import { hearRequest, speakReply } from './voice.ts';

const ACTIVITIES = {
  sendWebhook,
  ...{ draftPlan, consultModel, judgeSignal, whereIs, analyseMedia },
  ...{ applyEdits, giveAnswer, reserveSteps, pursuePurchase, renderStep, exportFile },
  ...FILM_ACTIVITIES,
  ...{ preparePosts, nextPostTurn, sendPost },
  ...{ hearRequest, speakReply },
  ...{ openRows, closeRows, startOccurrence },
  ...{ completeRun, expireRun, stopRun, sweep },
};

/** Each activity as a workflow calls it: without its services. */
export type Activities = {
  [Name in keyof typeof ACTIVITIES]: (typeof ACTIVITIES)[Name] extends (
    services: Services,
    ...input: infer Input
  ) => infer Output
    ? (...input: Input) => Output
    : never;
};

export function createActivities(services: Services): Activities {
  const all: Record<string, (services: Services, input: never) => Promise<unknown>> = ACTIVITIES;
  const bound = Object.entries(all).map(([name, run]) => [
    name,
    guarded(services.db, (input: never) => run(services, input)),
  ]);
  return Object.fromEntries(bound);
}
