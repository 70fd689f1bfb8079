import { sum } from 'd3-array';
import type { OutputOf } from '../../client/http.ts';
import { runPath } from '../data/paths.ts';
import type { Job, Run, RunEvent } from '../data/types.ts';
import { humanize } from '../ui/format.ts';
import { isApproval, stepsOf } from './events.ts';
import { statusOfJob } from './job-card.tsx';

/** A row of the waterfall. Times are in milliseconds. */
export interface Span {
  key: string;
  name: string;
  status: string;
  start: number;
  end: number;
  nested?: boolean;
  credits?: number;
  retries?: number;
  path?: string;
}

const PHASES: Partial<Record<RunEvent['type'], [name: string, status: string]>> = {
  requested: ['Planning', 'planning'],
  replanning: ['Planning again', 'planning'],
  planned: ['Waiting for a person', 'awaiting_approval'],
};

/** Planning and waiting for a decision. Each lasts until the next begins, or the run starts or ends. */
function phasesOf(events: RunEvent[], now: number): Span[] {
  const turns = events.filter(({ type }) => type in PHASES || type === 'approved' || type === 'ended');
  return turns.flatMap((event, index) => {
    const { id, type, at } = event;
    const [phase, next] = [PHASES[type], turns[index + 1]];
    const unrunnable = type === 'planned' && next?.type === 'ended' && next.data.status === 'not_runnable';
    if (!phase || isApproval(event) || unrunnable) return [];
    const [name, open] = phase;
    const status = next ? (open === 'planning' ? 'done' : 'waited') : open;
    return { key: `${id}`, name, status, start: Date.parse(at), end: next ? Date.parse(next.at) : now };
  });
}

/** Shot 0 holds what the whole film shares, and a first take needs no number. */
const pieceName = (piece: string) => humanize(piece.replace(/^shot 0 | take 1$/g, ''));

export function spansOf(run: Run, events: RunEvent[], jobs: Job[], children: OutputOf<'listChildRuns'>): Span[] {
  const now = run.endedAt ? Date.parse(run.endedAt) : Date.now();
  const timed = ({ startedAt, endedAt }: Pick<Job, 'startedAt' | 'endedAt'>) => ({
    start: Date.parse(startedAt),
    end: endedAt ? Date.parse(endedAt) : now,
  });
  const spans = phasesOf(events, now);
  const rows = children.filter(({ relation }) => relation === 'row');
  const batch = run.plan?.steps.find(({ tool }) => tool === 'recipe.run');

  // The record says when a step ended. It began with its first purchase, or else when the one before it ended.
  let clock = Date.parse(events.find(isApproval)?.at ?? run.createdAt);
  for (const step of run.plan?.steps.filter(({ status }) => status !== 'pending' && status !== 'not_run') ?? []) {
    const own = events.filter((event) => stepsOf(event).includes(step.number));
    const finished = own.find(({ type }) => type.startsWith('step_'));
    const end = finished ? Date.parse(finished.at) : now;
    const parts: Span[] = [
      ...jobs
        .filter((job) => job.step === step.number)
        .map((job) => ({
          key: job.id,
          name: job.piece ? `${pieceName(job.piece)} · ${job.model}` : job.model,
          ...timed(job),
          status: statusOfJob(job),
          retries: job.failures,
          credits: job.money === 'charged' ? job.credits : 0,
        })),
      ...(step === batch ? rows : []).map(({ id, request, status, spent, ...times }) => ({
        key: id,
        name: request,
        status,
        credits: spent,
        path: runPath(id),
        ...timed(times),
      })),
    ];
    const start = parts.reduce((first, part) => Math.min(first, part.start), Math.min(clock, end));
    const retries = own.filter(({ type }) => type === 'retrying').length;
    const credits = sum(parts, (part) => part.credits);
    const name = `${step.number}. ${step.change}`;
    spans.push({ key: `step ${step.number}`, name, status: step.status, start, end, credits, retries });
    for (const part of parts.sort((a, b) => a.start - b.start)) spans.push({ ...part, nested: true });
    clock = Math.max(clock, end);
  }
  return spans;
}
