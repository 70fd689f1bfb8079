import { upsertMemo } from '@temporalio/workflow';
import type { ExportRequest } from '../../activities/types.ts';
import type { Parts } from '../../domain/parts.ts';
import { media } from '../activities.ts';
import { runParts, spreading } from '../parts.ts';

/** The share of a render's progress that its parts take. Joining them is the rest. */
const PARTS_PERCENT = 90;
/** Each change to the memo is an event. */
const STEP_PERCENT = 5;

/** A render outside any run. As a workflow it survives crashes, and reuses what any worker has encoded before. */
export async function exportMedia(request: ExportRequest): Promise<string> {
  let shown = -1;
  function showProgress(fraction: number): void {
    const percent = Math.floor((fraction * PARTS_PERCENT) / STEP_PERCENT) * STEP_PERCENT;
    if (percent > shown) upsertMemo({ progress: percent / 100 });
    shown = Math.max(shown, percent);
  }
  function doParts(parts: Parts): Promise<void> {
    showProgress(0);
    return runParts(parts, showProgress);
  }
  return spreading((spread) => media().exportFile({ ...request, ...spread }), doParts);
}
