import type { ExportRequest } from '../../activities/types.ts';
import { media } from '../activities.ts';

/** A render that someone asked for directly. It runs on a worker, so it shares the segment cache and survives crashes. */
export async function exportMedia(request: ExportRequest): Promise<string> {
  return media().exportFile(request);
}
