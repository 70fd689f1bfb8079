export { agentRun } from './agent-run.ts';
export { exportMedia } from './export.ts';
export { produceFilm } from './film.ts';
export { runRecipe } from './recipe.ts';
export { reconciler } from './reconciler.ts';
export { fireSchedule } from './schedule.ts';
export { produceShot } from './shot.ts';
export { hear, readAloud } from './voice.ts';
export { deliverWebhook } from './webhook.ts';
