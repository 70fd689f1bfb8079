import { useQuery } from '@tanstack/react-query';
import { call } from '../../client/http.ts';
import { count } from '../../domain/words.ts';
import { WATCH_MS } from '../data/read.ts';
import type { Run, RunEvent } from '../data/types.ts';
import { label } from '../ui/format.ts';

/** An entry can land a little after one with a higher id, so the newest are read again. */
const OVERLAP = 50;

/** A run's record. While it grows, only its end is read. */
export function useRecord({ id: run, endedAt }: Run) {
  return useQuery({
    queryKey: ['getRecord', run, endedAt],
    refetchInterval: !endedAt && WATCH_MS,
    placeholderData: (last: RunEvent[] | undefined) => last,
    async queryFn({ client, queryKey, signal }) {
      const settled = client.getQueryData<RunEvent[]>(queryKey)?.slice(0, -OVERLAP) ?? [];
      return [...settled, ...(await call('getRecord', { run, after: settled.at(-1)?.id }, { signal }))];
    },
  });
}

type Data = RunEvent['data'];
const joined = (...parts: unknown[]) => parts.filter(Boolean).join(': ');

const LINES: Record<string, (data: Data) => string> = {
  requested: ({ request }) => joined('Requested', request),
  planned: ({ approvedBy }) => (approvedBy ? `Planned, and let through by ${approvedBy}` : 'Planned'),
  asked: ({ text }) => joined('Asked', text),
  answered: ({ text }) => joined('Answered', text),
  approved: ({ plan, confirmed, skipped, ceiling }) =>
    [
      `Approved plan ${String(plan).slice(0, 7)}`,
      `up to ${count(Number(ceiling), 'credit')}`,
      confirmed && 'confirmed',
      String(skipped ?? '') && `without step ${skipped}`,
    ]
      .filter(Boolean)
      .join(', '),
  verdict: ({ name, accepted, reason }) => (accepted ? `Accepted the ${name}` : `Refused the ${name}: ${reason}`),
  replanning: ({ because, notes }) => joined(`Planning again (${because})`, notes),
  edited: ({ revision, summary }) => joined(`Saved revision ${revision}`, summary),
  submitted: ({ model, job }) => `Sent to ${model} as job ${job}`,
  progress: ({ text }) => String(text),
  paused: ({ reason }) => `Paused for ${reason === 'credits' ? reason : `the ${reason}`}`,
  retrying: ({ attempt, reason }) => `Try ${attempt} failed: ${reason}`,
  ended: ({ status, spent }) => `${label(String(status))}, with ${count(Number(spent), 'credit')} spent`,
  undone: ({ revision }) => `Undone, in revision ${revision}`,
};

export const describeEvent = ({ type, data }: RunEvent): string =>
  LINES[type]?.(data) ?? joined(label(type), ((data.fault ?? data) as Data).reason, data.notes, data.text);

const DECISIONS = [
  'requested',
  'answered',
  'approved',
  'denied',
  'replanning',
  'steered',
  'cancel_requested',
  'undone',
];

export const isDecision = ({ type, data }: RunEvent): boolean =>
  Boolean((DECISIONS.includes(type) && data.by) || (type === 'verdict' && !data.accepted) || data.approvedBy);
