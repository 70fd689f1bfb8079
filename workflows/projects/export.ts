import type { ExportRequest } from '../../activities/types.ts';
import { media } from '../activities.ts';

/** A render outside any run. As a workflow it survives crashes, and reuses what the worker has encoded before. */
export async function exportMedia(request: ExportRequest): Promise<string> {
  return media().exportFile(request);
}
