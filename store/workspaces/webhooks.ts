import type { Announcement, WebhookEvent } from '../../domain/workspaces/webhooks.ts';
import type { Db } from '../db.ts';

// Deliveries are written by the database as runs and money move: see migrations/012_webhooks.sql.

export interface Webhook {
  id: string;
  receiver: string;
  format: 'json' | 'slack';
  events: WebhookEvent[];
  thresholds: number[];
  allowPrivate: boolean;
  gone: boolean;
}

export interface WebhookSecrets {
  url: string;
  secret: string;
}

export const addWebhook = (db: Db, workspace: string, hook: Webhook & { sealed: string; origin?: string }) => db.run`
  insert into webhooks (id, workspace_id, receiver, sealed, format, events, thresholds, allow_private, origin)
  values (${hook.id}, ${workspace}, ${hook.receiver}, ${hook.sealed}, ${hook.format}, ${hook.events}, ${hook.thresholds},
    ${hook.allowPrivate}, ${hook.origin})`;

export const webhooksOf = (db: Db, workspace: string): Promise<Webhook[]> => db.rows`
  select id, receiver, format, events, to_json(thresholds) as thresholds, allow_private as "allowPrivate", gone
  from webhooks where workspace_id = ${workspace} order by created_at`;

export const removeWebhook = (db: Db, id: string) => db.run`delete from webhooks where id = ${id}`;

interface DeliveryFacts {
  id: string;
  type: WebhookEvent;
  run: string;
  state: 'new' | 'sending' | 'delivered' | 'failed';
  attempts: number;
  problem: string | null;
  at: Date;
}

export const deliveriesOf = (db: Db, webhook: string, limit: number, before?: string): Promise<DeliveryFacts[]> =>
  db.rows`
    select id, type, run_id as run, state, attempts, problem, created_at as at from deliveries
    where webhook_id = ${webhook} and (${before}::text is null
      or (created_at, id) < (select created_at, id from deliveries where webhook_id = ${webhook} and id = ${before}))
    order by created_at desc, id desc limit ${limit}`;

export const newDeliveries = (db: Db, limit: number): Promise<Pick<DeliveryFacts, 'id' | 'type' | 'run'>[]> =>
  db.rows`select id, type, run_id as run from deliveries where state = 'new' order by created_at limit ${limit}`;

export const markSending = (db: Db, id: string) =>
  db.run`update deliveries set state = 'sending' where id = ${id} and state = 'new'`;

export type Delivery = Pick<Webhook, 'format' | 'allowPrivate'> &
  Pick<Announcement, 'type' | 'data'> & { webhook: string; sealed: string; origin: string | null; at: Date };

/** A delivery, unless it has been delivered or has failed for good. */
export const findPendingDelivery = (db: Db, id: string): Promise<Delivery | undefined> => db.first`
  select w.id as webhook, format, allow_private as "allowPrivate", sealed, origin, type, data, d.created_at as at
  from deliveries d join webhooks w on w.id = d.webhook_id where d.id = ${id} and state in ('new', 'sending')`;

export const recordAttempt = (
  db: Db,
  id: string,
  outcome: Pick<DeliveryFacts, 'state' | 'problem'> & { gone: boolean },
) =>
  db.run`
    with tried as (
      update deliveries set state = ${outcome.state}, problem = ${outcome.problem}, attempts = attempts + 1
      where id = ${id} returning webhook_id
    )
    update webhooks set gone = true where ${outcome.gone} and id in (select webhook_id from tried)`;
