export { hear, readAloud } from './conversations/voice.ts';
export { produceFilm } from './films/film.ts';
export { produceShot } from './films/shot.ts';
export { exportMedia } from './projects/export.ts';
export { reconcileCharges } from './purchases/reconcile.ts';
export { runRecipe } from './recipes/batch.ts';
export { fireSchedule } from './recipes/schedule.ts';
export { agentRun } from './runs/agent-run.ts';
export { deliverWebhook } from './workspaces/webhook.ts';
