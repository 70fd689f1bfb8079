import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { Refusal, refuse } from '../../domain/errors.ts';
import { requireWithin } from '../../domain/limits.ts';
import { quoted } from '../../domain/words.ts';
import { WEBHOOK_EVENTS } from '../../domain/workspaces/webhooks.ts';
import { openVault } from '../../store/vault.ts';
import * as store from '../../store/workspaces/webhooks.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { credits, noInput, pageSize } from '../schemas.ts';
import { audit, audited } from './audited.ts';
import { requireOperatorOutsideDefault } from './operator.ts';

const MOST_WEBHOOKS = 50;

const aboutWebhook = z.strictObject({ webhook: z.string().max(100) });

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
    refuse(rule);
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
    format: store.webhookView.shape.format.default('json'),
    events: store.webhookView.shape.events
      .min(1)
      .max(WEBHOOK_EVENTS.length)
      .default([...WEBHOOK_EVENTS]),
    thresholds: z.array(credits.min(1)).max(20).default([]).describe('Credits spent in a UTC month.'),
    allowPrivate: z.boolean().default(false),
  }),
  output: store.webhookView.extend({ secret: z.string() }),
  async handle({ url, ...input }, caller) {
    const { db, workspace, remote, env } = caller;
    await requireAllowed(caller, url, input.allowPrivate);
    requireWithin((await store.webhooksOf(db, workspace)).length + 1, MOST_WEBHOOKS, 'Webhooks in a workspace');
    const id = `hook_${randomBytes(8).toString('hex')}`;
    const webhook = { ...input, id, origin: new URL(url).origin, gone: false };
    const secret = `whsec_${randomBytes(32).toString('base64')}`;
    const sealed = openVault(env).seal(id, { url, secret } satisfies store.WebhookSecrets);
    const publicUrl = remote?.origin ?? env.GREENLIGHT_PUBLIC_URL;
    await db.transaction(async (tx) => {
      await store.addWebhook(tx, workspace, webhook, sealed, publicUrl);
      await audit(tx, caller, 'webhook_added', webhook);
    });
    return { ...webhook, secret };
  },
});

export const listWebhooks = defineOperation({
  summary: "The workspace's webhooks.",
  role: 'admin',
  route: 'GET /webhooks',
  input: noInput,
  output: z.array(store.webhookView),
  handle: (_, { db, workspace }) => store.webhooksOf(db, workspace),
});

export const deleteWebhook = defineOperation({
  summary: 'Remove a webhook, and what it had yet to deliver.',
  role: 'admin',
  route: 'DELETE /webhooks/{webhook}',
  input: aboutWebhook,
  output: store.webhookView,
  async handle({ webhook }, caller) {
    const found = await ownWebhook(caller, webhook);
    await audited(caller, 'webhook_removed', (tx) => store.removeWebhook(tx, found.id), found);
    return found;
  },
});

export const listDeliveries = defineOperation({
  summary: "A webhook's messages, newest first, with how each has fared.",
  role: 'admin',
  route: 'GET /webhooks/{webhook}/deliveries',
  pagedBy: 'id',
  input: aboutWebhook.extend({ limit: pageSize, before: z.string().max(100).optional() }),
  output: z.array(store.deliveryView),
  handle: async ({ webhook, limit, before }, caller) =>
    store.deliveriesOf(caller.db, (await ownWebhook(caller, webhook)).id, limit, before),
});
