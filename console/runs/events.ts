import { describePiece } from '../../domain/films/pieces.ts';
import type { EventData, EventType, RunEvent } from '../../domain/runs/events.ts';
import { count, failoverInWords } from '../../domain/words.ts';
import { inConsoleWords } from '../data/wording.ts';
import { humanize } from '../ui/format.ts';

const joined = (...parts: (string | null | undefined)[]) => parts.filter(Boolean).join(': ');

const withFault =
  (words: string) =>
  ({ fault }: { fault?: { reason: string } | null }) =>
    joined(words, fault?.reason);

const PAUSED_FOR = { credits: 'credits', brake: 'the brake', turn: 'the turn' };

const RESTARTED_BECAUSE = {
  outdated: 'it was started by an earlier release',
  missing: 'Temporal had lost it',
  failed: 'it had failed',
  restored: 'the database was restored',
  behind: "Temporal's copy was older than the record",
};

export const LINES: { [Type in EventType]: (data: EventData[Type]) => string } = {
  requested: ({ request }) => joined('Requested', request),
  planned: ({ approvedBy }) => (approvedBy ? inConsoleWords(`Planned, and let through by ${approvedBy}`) : 'Planned'),
  replanning: ({ because, notes }) => joined(`Planning again (${because})`, notes),
  approved: ({ plan, confirmed, skipped, ceiling }) =>
    [
      `Approved plan ${plan.slice(0, 7)}`,
      `up to ${count(ceiling, 'credit')}`,
      confirmed && 'confirmed',
      skipped.length > 0 && `without step ${skipped}`,
    ]
      .filter(Boolean)
      .join(', '),
  denied: ({ notes }) => joined('Denied', notes),
  // A stop's text is written for the command line.
  asked: ({ text, stop }) =>
    stop ? `Stopped for review, with up to ${count(stop.rest, 'credit')} still to spend` : joined('Asked', text),
  answered: ({ text }) => joined('Answered', text),
  withdrawn: () => 'Question withdrawn',
  steered: ({ text }) => joined('Steered', text),
  resumed: ({ because }) => joined('Resumed', because),
  verdict: ({ name, accepted, reason }) => (accepted ? `Accepted the ${name}` : `Refused the ${name}: ${reason}`),
  signal_repeated: ({ name }) => `Ignored a repeat of the ${name}`,
  paused: ({ reason }) => `Paused for ${PAUSED_FOR[reason]}`,
  progress: ({ text }) => text,
  retrying: ({ attempt, purchase, reason }) =>
    joined(attempt ? `Try ${attempt} failed` : purchase ? 'Could not check on the job' : 'Will try later', reason),
  restarted: ({ because }) => `Restarted the workflow from the record, because ${RESTARTED_BECAUSE[because]}`,
  cancel_requested: () => 'Cancel requested',
  ended: ({ status, spent }) => `${humanize(status)}, with ${count(spent, 'credit')} spent`,
  erased: () => 'Erased',
  edited: ({ revision, summary }) => joined(`Saved revision ${revision}`, summary),
  undone: ({ revision }) => `Undone, in revision ${revision}`,
  submitted: ({ model, job }) => `Sent to ${model} as job ${job}`,
  reply_dropped: ({ found }) => `Dropped the reply on purpose, and ${found ? 'found' : 'did not find'} the job`,
  failed_over: failoverInWords,
  overdue: () => 'The job is overdue',
  model_called: ({ model, role }) => `Called ${model} as the ${role}`,
  looked_up: ({ summary, lines, failed }) => joined(summary, failed && lines[0]),
  board: ({ by, remark }) => joined(by ? 'Asked to change the board' : 'Wrote the board', remark),
  take: (take) => joined(`Take ${take.take} of ${describePiece(take)}`, take.fault?.reason ?? take.notes),
  take_kept: (take) => `Kept take ${take.take} of ${describePiece(take)}`,
  film_steered: ({ direction }) => joined('Film steered', direction),
  step_done: () => 'Step done',
  step_skipped: () => 'Step skipped',
  step_dropped: () => 'Step dropped',
  purchase_submitted: withFault('Charged for a job that is still running'),
  purchase_settled: ({ job, credits, money, fault }) =>
    joined(`Settled ${job ? `job ${job}` : 'a purchase'}, with ${count(credits, 'credit')} ${money}`, fault?.reason),
  purchase_released: withFault('Purchase released'),
  purchase_unknown: withFault('Purchase unknown'),
  post_ready: withFault('Post ready'),
  post_uploading: withFault('Post uploading'),
  post_finishing: withFault('Post finishing'),
  post_processing: withFault('Post processing'),
  post_posted: withFault('Post posted'),
  post_unknown: withFault('Post unknown'),
  post_failed: withFault('Post failed'),
  post_skipped: withFault('Post skipped'),
};

export const describeEvent = <Type extends EventType>({ type, data }: RunEvent<Type>): string => LINES[type](data);

export const actorOf = ({ data }: RunEvent) => ('by' in data ? data.by : undefined);

export function stepsOf({ type, data }: RunEvent): number[] {
  if (type === 'edited') return data.steps;
  return 'step' in data && data.step ? [data.step] : [];
}

/** The plan was let through, by a person or without one. */
export const isApproval = ({ type, data }: RunEvent): boolean =>
  type === 'approved' || (type === 'planned' && Boolean(data.approvedBy));

const DECISIONS: EventType[] = [
  'requested',
  'answered',
  'denied',
  'replanning',
  'steered',
  'cancel_requested',
  'undone',
];

export const isDecision = (event: RunEvent): boolean =>
  isApproval(event) ||
  (DECISIONS.includes(event.type) && Boolean(actorOf(event))) ||
  (event.type === 'verdict' && !event.data.accepted);
