import { sleep } from '@temporalio/workflow';
import type { StageResult } from '../../domain/runs/run.ts';
import { local, media, remote } from '../activities.ts';
import { inChild, spreading } from '../parts.ts';
import { setSearchAttributes } from '../search-attributes.ts';
import type { Wakeups } from '../wakeups.ts';

/** Renders a step's videos, then posts them one by one. Each post's row says what is next, so all of this may be repeated. */
export async function publish(run: string, step: number, wakeups: Wakeups): Promise<StageResult> {
  // Set if the videos may differ from those on the card. The user is then asked to confirm them again.
  const reviewReason = await spreading(
    (spread) => media().renderPosts({ run, step, ...spread }),
    inChild(`step-${step}`),
  );
  for (;;) {
    const action = await wakeups.recheckWhile(
      () => local.decidePostAction({ run, step, reviewReason }),
      (each) => each.next === 'waitForUser',
    );
    if (action.next === 'finish') return { state: 'done' };
    if (action.next === 'fail') return { state: 'failed', fault: { ...action.fault, step } };
    if (action.next === 'sleepUntilDue') {
      setSearchAttributes({ waiting: 'time' });
      await sleep(action.ms, { summary: `Step ${step}: sleep until the post's time` });
      setSearchAttributes({ waiting: null });
    }
    if (action.next === 'send')
      await wakeups.followJob(`Step ${step}`, action.post, (timesSlept) =>
        remote.sendPost({ post: action.post, timesSlept }),
      );
  }
}
