import type { Asset } from '../../domain/projects/asset.ts';
import type { PostOrder, PostState } from '../../domain/publishing/post.ts';
import type { RunEvent } from '../../domain/runs/events.ts';
import type { Fault } from '../../domain/runs/run.ts';
import { type Db, json } from '../db.ts';
import { lostInRestore } from '../runs/restores.ts';

export interface Post {
  id: string;
  run: string;
  workspace: string;
  step: number;
  /** Among its step's posts, from 1. */
  place: number;
  asset: Pick<Asset, 'id' | 'name' | 'file'>;
  order: PostOrder;
  synthetic: boolean;
  dueAt: Date | null;
  /** By the database's clock. Negative once it is due. */
  dueInMs: number | null;
  state: PostState;
  since: Date;
  /** In this state, since its time came and its last wait for a quota ended. */
  ageMs: number;
  take: number;
  upload: string | null;
  /** How much of the upload the platform has confirmed. */
  sentBytes: number;
  remoteId: string | null;
  link: string | null;
  fault: Fault | null;
  /** Set once it has met a used-up quota in this state. `deferredMs` is what is left of the wait, or zero. */
  deferredFor: string | null;
  deferredSince: Date | null;
  deferredUntil: Date | null;
  deferredMs: number;
  /** Its run has neither ended nor been cancelled. */
  wanted: boolean;
}

export const getPost = async (db: Db, id: string): Promise<Post> =>
  (await db.first<Post>`select * from post_states where id = ${id}`) ?? lostInRestore(id);

/** Those of the run's whole chain of retries, in order. */
export const postsOf = (db: Db, run: string): Promise<Post[]> =>
  db.rows`select * from post_states where chain = (select chain from runs where id = ${run}) order by step, place`;

type NewPost = Pick<Post, 'id' | 'run' | 'step' | 'place' | 'order' | 'synthetic' | 'dueAt'> & { asset: string };

export const addPost = (db: Db, { id, run, step, place, asset, order, synthetic, dueAt }: NewPost) => db.run`
  insert into posts (id, chain, step, place, run_id, asset_id, "order", synthetic, due_at)
  select ${id}, chain, ${step}, ${place}, id, ${asset}, ${json(order)}, ${synthetic}, ${dueAt} from runs where id = ${run}
  on conflict do nothing`;

/** A retry takes a post over. One that certainly has not gone out starts afresh, as the retry's card showed it. */
export const adoptPost = (db: Db, { id, run, asset, order, dueAt }: NewPost) =>
  db.transaction(async (tx) => {
    await tx.run`
      update posts set state = 'ready', take = take + 1, since = clock_timestamp(), upload = null, remote_id = null,
        fault = null, asset_id = ${asset}, "order" = ${json(order)}, due_at = ${dueAt},
        deferred_for = null, deferred_since = null, deferred_until = null
      where id = ${id} and run_id <> ${run} and state in ('ready', 'uploading', 'failed')`;
    await tx.run`update posts set run_id = ${run} where id = ${id}`;
  });

export type PostTransition = Pick<Post, 'state'> & Partial<Pick<Post, 'upload' | 'remoteId' | 'link' | 'fault'>>;

/**
 * Moves a post and records it, if it still has the state and take that `from` saw. Nothing moves to `finishing`,
 * the leave to send the last byte, unless its run is still wanted.
 */
export async function movePost(db: Db, from: Post, to: PostTransition): Promise<boolean> {
  const fresh = to.state === 'ready' && { upload: null, remoteId: null, link: null, take: from.take + 1 };
  const { id, step, place, order, state, take, upload, remoteId, link, fault } = {
    ...from,
    fault: null,
    ...to,
    ...fresh,
  };
  const data = { post: id, step, place, take, account: order.account, remoteId, link, fault };
  const event: RunEvent = { type: `post_${state}`, data };
  const { moved } = await db.one<{ moved: number }>`
    with moved as (
      update posts p set state = ${state}, take = ${take}, upload = ${upload}, remote_id = ${remoteId}, link = ${link},
        fault = ${json(fault)}, since = case when state = ${state} then since else clock_timestamp() end,
        sent_bytes = case when state = 'ready' then 0 else sent_bytes end,
        deferred_for = case when state = ${state} then deferred_for end,
        deferred_since = case when state = ${state} then deferred_since end,
        deferred_until = case when state = ${state} then deferred_until end
      where id = ${id} and state = ${from.state} and take = ${from.take} and (${state} <> 'finishing' or exists (
        select from runs r where r.id = p.run_id and status = 'running' and cancelled_by is null for share))
      returning run_id
    ), recorded as (
      insert into events (run_id, type, data)
      select run_id, ${event.type}, ${json(event.data)} from moved where ${state !== from.state}
    )
    select count(*) as moved from moved`;
  return moved > 0;
}

export const noteSent = (db: Db, { id, take }: Post, bytes: number) =>
  db.run`update posts set sent_bytes = ${bytes} where id = ${id} and take = ${take}`;

/** Puts off the next call about a post, if it still has the state and take that were seen. */
export const deferPost = (db: Db, { id, state, take }: Post, reason: string, ms: number) => db.run`
  update posts set deferred_for = ${reason}, deferred_since = coalesce(deferred_since, clock_timestamp()),
    deferred_until = clock_timestamp() + ${ms} * interval '1 ms'
  where id = ${id} and state = ${state} and take = ${take}`;

/** Resolves to true once for each wait that has run out. */
export const endDeferral = async (db: Db, id: string) =>
  Boolean(
    await db.first`
      update posts set deferred_for = null
      where id = ${id} and deferred_for is not null and deferred_until <= clock_timestamp() returning id`,
  );

/** Posts that may have gone out after their run ended, looked at less and less often. */
export const orphanedPosts = (db: Db, most: number): Promise<Post[]> => db.rows`
  with chosen as (
    update posts set checked_at = clock_timestamp() where id in (
      select p.id from posts p join runs r on r.id = p.run_id
      where p.state in ('finishing', 'processing') and r.ended_at is not null
        and now() - p.checked_at > (now() - greatest(p.since, p.deferred_until)) / 3 and coalesce(p.deferred_until <= now(), true)
      order by p.checked_at limit ${most} for no key update of p skip locked)
    returning id
  )
  select * from post_states where id in (table chosen)`;

/** Whether anyone but the run's own chain saved the project after one revision, up to another. */
export const editedByOthers = async (db: Db, chain: string, project: string, after: number, upTo: number) =>
  Boolean(
    await db.first`
      select from revisions v where project_id = ${project} and number > ${after} and number <= ${upTo}
        and not exists (select from runs r where r.id = v.run_id and r.chain = ${chain}) limit 1`,
  );
