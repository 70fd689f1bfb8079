// Work that waits on other services, or on a thread.
export { writeBoard } from './films/board.ts';
export { scoreTake } from './films/critic.ts';
export { reviewBoard } from './films/review.ts';
export { rewriteSteeredShots } from './films/steer.ts';
export { askModelForPlan } from './planning/ask-model.ts';
export { askPlannerServer } from './planning/check.ts';
export { planRunInThread } from './planning/plan.ts';
export { sendPost } from './publishing/watch.ts';
export { compareBills } from './purchases/billing.ts';
export { askForVoices, askProvider } from './purchases/check.ts';
export { executePurchase } from './purchases/execute.ts';
export { settleAllCharges } from './purchases/reconciliation.ts';
export { closeDelivery, deliverRow } from './recipes/delivery.ts';
export { startOccurrence } from './recipes/occurrence.ts';
export { applyEditsInThread } from './runs/edit.ts';
export { abortRun } from './runs/end.ts';
export { applySignalInThread } from './runs/signals.ts';
export { sendWebhook } from './workspaces/webhooks.ts';
