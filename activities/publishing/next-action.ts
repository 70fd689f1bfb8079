import { hashOf } from '../../domain/hash.ts';
import { accountLabel } from '../../domain/publishing/limits.ts';
import type { PostAction } from '../../domain/publishing/post.ts';
import { formatTime } from '../../domain/publishing/timing.ts';
import { count } from '../../domain/words.ts';
import type { Db } from '../../store/db.ts';
import { movePost, type Post, postsOf } from '../../store/publishing/posts.ts';
import { askUser } from '../../store/runs/questions.ts';
import { lostPeriodOf, noticeRestore } from '../../store/runs/restores.ts';
import { finishSteps, getRun } from '../../store/runs/runs.ts';
import { currentWorkflow } from '../retry-policy.ts';
import type { Services } from '../services.ts';

/** Later than this, the moment that a post was meant for may have passed. */
const LATE_MS = 3600_000;

const STOPPED: PostAction = { next: 'fail', fault: { cause: 'transient', reason: 'The run was stopped.' } };

const SKIP = { value: 'skip', label: 'Do not post' } as const;

const askerFor = ({ run }: Post, key: string) => ({ run, key, workflow: currentWorkflow() });

/** Has the user watch the videos first, if need be. One question covers any later step that posts the same files. */
async function confirmVideos(db: Db, post: Post, all: Post[], reviewReason: string | null) {
  const { order, dueAt } = post;
  if (!order.review && !reviewReason) return 'post';
  const when = dueAt && order.time ? `on ${formatTime(dueAt.getTime(), order.time.zone)}` : 'now';
  const where = `${count(all.length, 'finished video')} for the ${accountLabel(order.account)} can be watched in this run's files.`;
  const { answer } = await askUser(db, askerFor(post, `review of ${hashOf(all.map(({ asset }) => asset.id))}`), {
    text: `${reviewReason ? `${reviewReason} ` : ''}${where} Go ahead?`,
    options: [{ value: 'post', label: `Post ${when}` }, SKIP],
    strict: true,
  });
  return answer?.value;
}

/** A restored database does not know of posts that went out after its backup, and the platforms cannot be searched. */
async function confirmIfRestored({ db, storage }: Services, post: Post) {
  // Past its last byte, the platform itself is asked what became of it.
  if (post.state !== 'ready' && post.state !== 'uploading') return 'post';
  await noticeRestore(db, storage);
  const lost = await lostPeriodOf(db, post.run);
  if (!lost) return 'post';
  const { answer } = await askUser(db, askerFor(post, `restore ${lost.id} before ${post.id}`), {
    text: `The database was restored, so video ${post.place} may be on the ${accountLabel(post.order.account)} already. Is it there?`,
    options: [
      { value: 'post', label: 'It is not there: post it' },
      { value: 'posted', label: 'It is there' },
    ],
    strict: true,
  });
  return answer?.value;
}

async function confirmIfLate(db: Db, post: Post, all: Post[]) {
  const { dueAt, dueInMs, order, step } = post;
  const begun = all.some(({ state }) => state !== 'ready');
  if (begun || !dueAt || (dueInMs ?? 0) > -LATE_MS) return 'post';
  const { answer } = await askUser(db, askerFor(post, `lateness of step ${step}`), {
    text: `Step ${step} was to post on ${formatTime(dueAt.getTime(), order.time?.zone ?? 'UTC')}, which has passed. What now?`,
    options: [{ value: 'post', label: 'Post now' }, SKIP],
    strict: true,
  });
  return answer?.value;
}

/** Resolves to the post's next state, once the user has looked at the account. */
async function resolveUnknownPost(db: Db, post: Post) {
  const { answer } = await askUser(db, askerFor(post, `fate of ${post.id} take ${post.take}`), {
    text:
      `Step ${post.step}: video ${post.place} was sent to the ${accountLabel(post.order.account)}, with no word of what ` +
      `became of it. ${post.fault?.reason ?? ''} Look at the account. Is it there?`,
    options: [
      { value: 'posted', label: 'It is there' },
      { value: 'ready', label: 'It is not there: post it again' },
      { value: 'skipped', label: 'Skip it' },
    ],
    strict: true,
  });
  return answer?.value;
}

/** What a publish step does next, going by its rows. Safe to repeat. */
export async function decidePostAction(
  services: Services,
  input: { run: string; step: number; reviewReason: string | null },
): Promise<PostAction> {
  const { db } = services;
  const all = (await postsOf(db, input.run)).filter(({ step }) => step === input.step);
  const post = all.find(({ state }) => state !== 'posted' && state !== 'skipped');
  if (!post) {
    const status = all.some(({ state }) => state === 'posted') ? 'done' : 'skipped';
    const result = { files: all.map(({ asset }) => asset.id), links: all.flatMap(({ link }) => link ?? []) };
    await finishSteps(db, await getRun(db, input.run), [{ number: input.step, status, result }]);
    return { next: 'finish' };
  }
  if (!post.wanted || post.run !== input.run) return STOPPED;
  if (post.state === 'failed' && post.fault) {
    const sent = all.filter(({ state }) => state === 'posted').length;
    const already = sent ? ` ${sent} of ${all.length} did go out, and will not again.` : '';
    return { next: 'fail', fault: { ...post.fault, reason: post.fault.reason + already } };
  }
  if (post.state === 'unknown') {
    const state = await resolveUnknownPost(db, post);
    if (!state) return { next: 'waitForUser' };
    await movePost(db, post, { state });
    return decidePostAction(services, input);
  }
  const afterRestore = await confirmIfRestored(services, post);
  if (!afterRestore) return { next: 'waitForUser' };
  if (afterRestore === 'posted')
    return movePost(db, post, { state: 'posted' }).then(() => decidePostAction(services, input));
  if (post.state !== 'ready') return { next: 'send', post: post.id };

  const reviewed = await confirmVideos(db, post, all, input.reviewReason);
  const choice = reviewed === 'post' ? await confirmIfLate(db, post, all) : reviewed;
  if (!choice) return { next: 'waitForUser' };
  if (choice === 'post')
    return post.dueInMs && post.dueInMs > 0
      ? { next: 'sleepUntilDue', ms: post.dueInMs }
      : { next: 'send', post: post.id };
  await db.transaction(async (tx) => {
    for (const each of all) if (each.state === 'ready') await movePost(tx, each, { state: 'skipped' });
  });
  return decidePostAction(services, input);
}
