import { sleep } from '@temporalio/workflow';
import type { Outcome } from '../../domain/runs/run.ts';
import { books, media, outside } from '../activities.ts';
import type { Waiting } from '../waiting.ts';

/** Renders a step's files, then posts them one by one. The rows say what is next, so any of this may be repeated. */
export async function publish(run: string, step: number, waiting: Waiting): Promise<Outcome> {
  const surprise = await media().preparePosts({ run, step });
  for (;;) {
    const turn = await waiting.askWhile(
      () => books.nextPostTurn({ run, step, surprise }),
      ({ next }) => next === 'wait',
    );
    if (turn.next === 'finish') return { state: 'done' };
    if (turn.next === 'fail') return { state: 'failed', fault: { ...turn.fault, step } };
    if (turn.next === 'sleep') await sleep(turn.ms);
    if (turn.next === 'send') await outside.sendPost({ post: turn.post });
  }
}
