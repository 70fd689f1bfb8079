import { count, quoted } from '../words.ts';

/** `run.stopped` is a run that was cancelled or denied, or that expired. */
export const WEBHOOK_EVENTS = [
  'run.needs_person',
  'run.completed',
  'run.failed',
  'run.stopped',
  'spend.threshold',
  'schedule.warning',
] as const;
type WebhookEvent = (typeof WEBHOOK_EVENTS)[number];

export interface Announcement {
  type: WebhookEvent;
  timestamp: string;
  data: {
    run: string;
    request: string;
    status: string;
    spent: number;
    /** The run's page in the console, if the console's address is known. */
    link: string | null;
    reason?: string;
    plan?: { summary: string; cost: { high: number } };
    question?: { text: string };
    threshold?: number;
    spentThisMonth?: number;
  };
}

function summaryOf({ type, data }: Announcement): string {
  const { reason, plan, question, status, spent, threshold = 0, spentThisMonth = 0 } = data;
  const run = quoted(data.request, 120);
  if (type === 'spend.threshold')
    return `Spending this month has reached ${count(spentThisMonth, 'credit')}, with an alert set at ${threshold}.`;
  if (type === 'schedule.warning') return `${run}: ${reason}`;
  if (type === 'run.completed') return `${run} is done, for ${count(spent, 'credit')}.`;
  if (type === 'run.failed') return `${run} could not be done: ${reason}`;
  if (type === 'run.stopped') return `${run} ended: it is ${status}.`;
  if (plan) return `${run} needs approval, for up to ${count(plan.cost.high, 'credit')}: ${plan.summary}`;
  if (question) return `${run} has a question: ${question.text}`;
  return `${run} is paused, ${reason === 'brake' ? 'because spending is paused' : 'for lack of credits'}.`;
}

const escaped = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** For a Slack incoming webhook. Escaped, so that a request cannot ping a channel or disguise a link. */
export function slackMessage(announcement: Announcement) {
  const { link, run } = announcement.data;
  return { text: `${escaped(summaryOf(announcement))} ${link ? `<${link}|Open the run>` : run}`, unfurl_links: false };
}
