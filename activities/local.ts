// Short, idempotent work on the database. These run as local activities.
export { acceptDraft, recordFailedTake } from './films/critic.ts';
export { decidePieceAction } from './films/pieces.ts';
export { selectShots } from './films/shots.ts';
export { reviewStage } from './films/stages.ts';
export { reserveTake } from './films/takes.ts';
export { planRun } from './planning/plan.ts';
export { decidePostAction } from './publishing/next-action.ts';
export { reservePurchases } from './purchases/reserve-steps.ts';
export { recordUndelivered } from './recipes/delivery.ts';
export { createRowRuns, finishBatchIfDone } from './recipes/rows.ts';
export { applyEdits } from './runs/edit.ts';
export { completeRunIfDone, expireRun } from './runs/end.ts';
export { recordReply } from './runs/inspect.ts';
export { getNextAction } from './runs/next-action.ts';
export { applySignal } from './runs/signals.ts';
export { returnToPlanning } from './runs/steer.ts';
