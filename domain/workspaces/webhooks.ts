import type { RunStatus } from '../runs/run.ts';
import { count, quoted } from '../words.ts';

/** `run.stopped` is a run that was cancelled or denied, or that expired. */
export const WEBHOOK_EVENTS = [
  'run.needs_person',
  'run.completed',
  'run.failed',
  'run.stopped',
  'spend.threshold',
  'schedule.warning',
  'batch.delivered',
] as const;
export type WebhookEvent = (typeof WEBHOOK_EVENTS)[number];

/** The run as it was when the message was made. */
interface RunFacts {
  run: string;
  workspace: string;
  project: string;
  /** Its first 200 characters. */
  request: string;
  status: RunStatus;
  spent: number;
  metadata: Record<string, unknown>;
  /** The run's page in the console, if the console's address is known. */
  link: string | null;
}

interface Card {
  hash: string;
  summary: string;
  cost: { low: number; expected: number; high: number };
  confirmations: string[];
}

/** What each type of message adds. The database writes them: see store/migrations/012_webhooks.sql. */
interface Details {
  'run.needs_person':
    | { reason: 'approval'; plan: Card }
    | { reason: 'question'; question: { id: string; text: string; options: { label: string }[] } }
    | { reason: 'credits' | 'brake' };
  'run.completed': { status: 'completed' };
  'run.failed': { status: 'failed' | 'not_runnable'; reason: string };
  'run.stopped': { status: 'cancelled' | 'denied' | 'expired' };
  'spend.threshold': { threshold: number; spentThisMonth: number };
  'schedule.warning': { reason: string };
  /** `files` has the first 100, and the manifest all. Addresses are paths or s3:// URLs. */
  'batch.delivered': {
    manifest: string;
    rows: { delivered: number; failed: number };
    files: { row: string; shape: string; address: string }[];
  };
}

/** The body of a webhook's request. Check `type` before reading what it adds to `data`. */
export type WebhookMessage<Type extends WebhookEvent = WebhookEvent> = {
  [Each in Type]: { type: Each; timestamp: string; data: RunFacts & Details[Each] };
}[Type];

function summaryOf({ type, data }: WebhookMessage): string {
  const run = quoted(data.request, 120);
  if (type === 'spend.threshold')
    return `Spending this month has reached ${count(data.spentThisMonth, 'credit')}, with an alert set at ${data.threshold}.`;
  if (type === 'schedule.warning') return `${run}: ${data.reason}`;
  if (type === 'batch.delivered') return `${run} has delivered ${count(data.rows.delivered, 'row')}: ${data.manifest}`;
  if (type === 'run.completed') return `${run} is done, for ${count(data.spent, 'credit')}.`;
  if (type === 'run.failed') return `${run} could not be done: ${data.reason}`;
  if (type === 'run.stopped') return `${run} ended: it is ${data.status}.`;
  if (data.reason === 'approval')
    return `${run} needs approval, for up to ${count(data.plan.cost.high, 'credit')}: ${data.plan.summary}`;
  if (data.reason === 'question') return `${run} has a question: ${data.question.text}`;
  return `${run} is paused, ${data.reason === 'brake' ? 'because spending is paused' : 'for lack of credits'}.`;
}

const escaped = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** For a Slack incoming webhook. Escaped, so that a request cannot ping a channel or disguise a link. */
export function slackMessage(message: WebhookMessage) {
  const { link, run } = message.data;
  return { text: `${escaped(summaryOf(message))} ${link ? `<${link}|Open the run>` : run}`, unfurl_links: false };
}
