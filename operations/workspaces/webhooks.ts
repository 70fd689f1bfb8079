import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { Refusal } from '../../domain/errors.ts';
import { requireWithin } from '../../domain/limits.ts';
import { quoted } from '../../domain/words.ts';
import { WEBHOOK_EVENTS } from '../../domain/workspaces/webhooks.ts';
import { openVault } from '../../store/vault.ts';
import * as store from '../../store/workspaces/webhooks.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { credits, noInput, pageSize } from '../schemas.ts';
import { audited } from './audited.ts';
import { requireOperatorOutsideDefault } from './operator.ts';

const MOST_WEBHOOKS = 50;

const event = z.enum(WEBHOOK_EVENTS);
const format = z.enum(['json', 'slack']);
const aboutWebhook = z.strictObject({ webhook: z.string().max(100) });

const webhookView = z.object({
  id: z.string(),
  format,
  events: z.array(event),
  thresholds: z.array(z.int()),
  allowPrivate: z.boolean(),
  /** The rest of the address is not shown, since for Slack it is the secret. */
  origin: z.string(),
  /** Its receiver answered 410, so nothing more is sent. */
  gone: z.boolean(),
});

const toView = ({ receiver, ...webhook }: store.Webhook) => ({ ...webhook, origin: receiver });

async function ownWebhook({ db, workspace }: Caller, id: string): Promise<store.Webhook> {
  const found = (await store.webhooksOf(db, workspace)).find((each) => each.id === id);
  if (!found) throw new Refusal('not_found', `There is no webhook ${quoted(id)}.`);
  return found;
}

async function requireAllowed(caller: Caller, url: string, allowPrivate: boolean): Promise<void> {
  if (allowPrivate) requireOperatorOutsideDefault(caller, 'allow a private address');
  const { classifyUrl } = await import('../../adapters/http/addresses.ts');
  try {
    classifyUrl(url, allowPrivate ? new URL(url).origin : undefined);
  } catch {
    const rule =
      'A webhook needs a public HTTPS address with no password in it. For a private one, set allowPrivate (--allow-private).';
    throw new Refusal('bad_input', rule);
  }
}

export const createWebhook = defineOperation({
  summary: 'Have events posted to an address. The secret that signs them is shown this once.',
  role: 'admin',
  route: 'POST /webhooks',
  showsSecret: true,
  statusOf: () => 201,
  input: z.strictObject({
    url: z.url({ protocol: /^https?$/ }).max(2000),
    format: format.default('json'),
    events: z
      .array(event)
      .min(1)
      .max(WEBHOOK_EVENTS.length)
      .default([...WEBHOOK_EVENTS]),
    thresholds: z.array(credits.min(1)).max(20).default([]).describe('Credits spent in a UTC month.'),
    allowPrivate: z.boolean().default(false),
  }),
  output: webhookView.extend({ secret: z.string() }),
  async handle({ url, ...input }, caller) {
    const { db, workspace, remote, env } = caller;
    await requireAllowed(caller, url, input.allowPrivate);
    requireWithin((await store.webhooksOf(db, workspace)).length + 1, MOST_WEBHOOKS, 'Webhooks in a workspace');
    const webhook = {
      ...input,
      id: `hook_${randomBytes(8).toString('hex')}`,
      receiver: new URL(url).origin,
      gone: false,
    };
    const secret = `whsec_${randomBytes(32).toString('base64')}`;
    const sealed = openVault(env).seal(webhook.id, { url, secret } satisfies store.WebhookSecrets);
    const origin = remote?.origin ?? env.GREENLIGHT_PUBLIC_URL;
    await audited(
      caller,
      'webhook_added',
      (tx) => store.addWebhook(tx, workspace, { ...webhook, sealed, origin }),
      () => toView(webhook),
    );
    return { ...toView(webhook), secret };
  },
});

export const listWebhooks = defineOperation({
  summary: "The workspace's webhooks.",
  role: 'admin',
  route: 'GET /webhooks',
  input: noInput,
  output: z.array(webhookView),
  handle: async (_, { db, workspace }) => (await store.webhooksOf(db, workspace)).map(toView),
});

export const deleteWebhook = defineOperation({
  summary: 'Remove a webhook, and what it had yet to deliver.',
  role: 'admin',
  route: 'DELETE /webhooks/{webhook}',
  input: aboutWebhook,
  output: webhookView,
  async handle({ webhook }, caller) {
    const found = await ownWebhook(caller, webhook);
    await audited(
      caller,
      'webhook_removed',
      (tx) => store.removeWebhook(tx, found.id),
      () => toView(found),
    );
    return toView(found);
  },
});

export const listDeliveries = defineOperation({
  summary: "A webhook's messages, newest first, with how each has fared.",
  role: 'admin',
  route: 'GET /webhooks/{webhook}/deliveries',
  pagedBy: 'id',
  input: aboutWebhook.extend({ limit: pageSize, before: z.string().max(100).optional() }),
  output: z.array(
    z.object({
      id: z.string(),
      type: event,
      run: z.string(),
      at: z.date(),
      attempts: z.int(),
      state: z.enum(['new', 'sending', 'delivered', 'failed']),
      problem: z.string().nullable(),
    }),
  ),
  handle: async ({ webhook, limit, before }, caller) =>
    store.deliveriesOf(caller.db, (await ownWebhook(caller, webhook)).id, limit, before),
});
