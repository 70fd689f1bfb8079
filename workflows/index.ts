export { agentRun } from './agent-run.ts';
export { exportMedia } from './export.ts';
export { reconciler } from './reconciler.ts';
