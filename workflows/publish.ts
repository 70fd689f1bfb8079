import { sleep } from '@temporalio/workflow';
import type { StepFault } from '../domain/run.ts';
import { books, media, outside } from './activities.ts';
import type { Shop } from './buying.ts';

/** Renders a step's files, then posts them one by one. The rows say what is next, so any of this may be repeated. */
export async function publish(run: string, step: number, shop: Shop): Promise<'done' | StepFault> {
  const surprise = await media().preparePosts({ run, step });
  for (;;) {
    const turn = await shop.until(() => books.nextPostTurn({ run, step, surprise }));
    if (turn.next === 'finish') return 'done';
    if (turn.next === 'fail') return { ...turn.fault, step };
    await (turn.next === 'sleep' ? sleep(turn.ms) : outside.sendPost({ post: turn.post }));
  }
}
