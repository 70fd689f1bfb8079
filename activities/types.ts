// The one file of this folder that workflows may import. It must export types only.
export type { Activities } from './index.ts';
export type { ExportRequest } from './running/render.ts';
