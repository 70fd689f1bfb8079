export { agentRun } from './agent-run.ts';
export { exportMedia } from './export.ts';
export { produceFilm } from './film.ts';
export { reconciler } from './reconciler.ts';
export { produceShot } from './shot.ts';
