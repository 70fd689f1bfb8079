import { hashOf } from '../../domain/hash.ts';
import { accountLabel } from '../../domain/publishing/limits.ts';
import type { PostAction } from '../../domain/publishing/post.ts';
import { formatTime } from '../../domain/publishing/timing.ts';
import { count } from '../../domain/words.ts';
import type { Db } from '../../store/db.ts';
import { movePost, type Post, postsOf } from '../../store/publishing/posts.ts';
import { askQuestion } from '../../store/runs/questions.ts';
import { finishSteps, getRun } from '../../store/runs/runs.ts';
import { currentWorkflow } from '../retry-policy.ts';
import type { Services } from '../services.ts';

/** Later than this, the moment that a post was meant for may have passed. */
const LATE_MS = 3600_000;

const STOPPED: PostAction = { next: 'fail', fault: { cause: 'transient', reason: 'The run was stopped.' } };

/** Resolves to the option's value, or to undefined until a person has picked one. */
async function choice<Value extends string>(
  db: Db,
  post: Post,
  key: string,
  text: string,
  labels: Record<Value, string>,
) {
  const options = Object.entries<string>(labels).map(([value, label]) => ({ value, label }));
  const { answer } = await askQuestion(
    db,
    post.run,
    key,
    { topic: key, text, options, strict: true },
    currentWorkflow(),
  );
  return answer?.value as Value | undefined;
}

/** One question covers the step, and any later step that posts the same files. */
function reviewed(db: Db, post: Post, all: Post[], reviewReason: string | null) {
  const { order, dueAt } = post;
  if (!order.review && !reviewReason) return 'post';
  const when = dueAt && order.time ? `on ${formatTime(dueAt.getTime(), order.time.zone)}` : 'now';
  const text = `${count(all.length, 'finished video')} for the ${accountLabel(order.account)} can be watched in this run's files.`;
  const key = `review of ${hashOf(all.map(({ asset }) => asset.id))}`;
  return choice(db, post, key, `${reviewReason ? `${reviewReason} ` : ''}${text} Go ahead?`, {
    post: `Post ${when}`,
    skip: 'Do not post',
  });
}

function stillTimely(db: Db, post: Post, all: Post[]) {
  const { dueAt, dueInMs, order, step } = post;
  const begun = all.some(({ state }) => state !== 'ready');
  if (begun || !dueAt || (dueInMs ?? 0) > -LATE_MS) return 'post';
  const text = `Step ${step} was to post on ${formatTime(dueAt.getTime(), order.time?.zone ?? 'UTC')}, which has passed.`;
  return choice(db, post, `lateness of step ${step}`, `${text} What now?`, { post: 'Post now', skip: 'Do not post' });
}

function outcomeOf(db: Db, post: Post) {
  const text =
    `Step ${post.step}: video ${post.place} was sent to the ${accountLabel(post.order.account)}, with no word of what ` +
    `became of it. ${post.fault?.reason ?? ''} Look at the account. Is it there?`;
  return choice(db, post, `fate of ${post.id} take ${post.take}`, text, {
    posted: 'It is there',
    ready: 'It is not there: post it again',
    skipped: 'Skip it',
  });
}

/** What a publish step does next, going by its rows. Safe to repeat. */
export async function nextPostTurn(
  services: Services,
  input: { run: string; step: number; surprise: string | null },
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
    const state = await outcomeOf(db, post);
    if (!state) return { next: 'wait' };
    await movePost(db, post, { state });
    return nextPostTurn(services, input);
  }
  if (post.state !== 'ready') return { next: 'send', post: post.id };

  const seen = await reviewed(db, post, all, input.surprise);
  const leave = seen === 'post' ? await stillTimely(db, post, all) : seen;
  if (!leave) return { next: 'wait' };
  if (leave === 'post')
    return post.dueInMs && post.dueInMs > 0 ? { next: 'sleep', ms: post.dueInMs } : { next: 'send', post: post.id };
  await db.transaction(async (tx) => {
    for (const each of all) if (each.state === 'ready') await movePost(tx, each, { state: 'skipped' });
  });
  return nextPostTurn(services, input);
}
