import { sleep } from '@temporalio/workflow';
import type { StageResult } from '../../domain/runs/run.ts';
import { local, media, remote } from '../activities.ts';
import type { Waiting } from '../waiting.ts';

/** Renders a step's files, then posts them one by one. The rows say what is next, so any of this may be repeated. */
export async function publish(run: string, step: number, waiting: Waiting): Promise<StageResult> {
  const reviewReason = await media().preparePosts({ run, step });
  for (;;) {
    const action = await waiting.askWhile(
      () => local.nextPostTurn({ run, step, surprise: reviewReason }),
      ({ next }) => next === 'wait',
    );
    if (action.next === 'finish') return { state: 'done' };
    if (action.next === 'fail') return { state: 'failed', fault: { ...action.fault, step } };
    if (action.next === 'sleep') await sleep(action.ms);
    if (action.next === 'send') await remote.sendPost({ post: action.post });
  }
}
