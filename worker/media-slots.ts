// Temporal cannot share the media slots: a worker takes its slot before it knows the task, and a fairness key only orders
// the tasks that wait. So the worker takes far more tasks than it runs, and chooses among them itself.
import { ApplicationFailure, Context } from '@temporalio/activity';
import type { WorkerOptions } from '@temporalio/worker';
import { fairSlots, LaneFull } from '../domain/fair-slots.ts';
import type { MaySpread, PartInput } from '../domain/parts.ts';
import { NO_SLOT_TYPE } from '../domain/projects/renders.ts';
import type { Db } from '../store/db.ts';
import { liveMediaWorkers } from '../store/workers.ts';
import { workspaceOf } from '../store/workspaces/owner.ts';

const MAX_TASKS_HELD = 1000;
/** The rest go back to Temporal, so that a backlog of any length keeps no other workspace's task from being taken. */
export const MAX_WAITING_IN_LANE = 32;
/** A task that has waited this long goes back too, since another worker may have room. It keeps its turn. */
const MAX_WAIT_MS = 5000;
const HEARTBEAT_MS = 500;
const RETRY_MS = 250;
const MAX_RETRY_MS = 10_000;
const DEFAULT_PRIORITY = 3;
/** A render asks for no more parts than there is room for, so a part that finds no slot here first tries its luck elsewhere. */
const PARTS = new Set(['encodeSegments', 'mixSound', 'findFacesIn', 'transcribeChunk']);
const IMPATIENT_ATTEMPTS = 4;

/** What a task's input may say about it. */
type About = Partial<Pick<PartInput, 'workspace' | 'run' | 'encoder'>> & MaySpread & { purchase?: string };

type Activity = (...input: unknown[]) => Promise<unknown>;

/** Anyone who can read may ask for an export or a preview, so neither must hold up the workspace's runs, nor each other. */
function laneOf(activityType: string, { encoder, run }: About): string {
  if (activityType === 'encodePreview') return 'previews';
  const isPartOfExport = encoder !== undefined && run === undefined;
  return isPartOfExport || ['exportFile', 'measurePreviewLevels'].includes(activityType) ? 'exports' : 'runs';
}

/** Temporal offers the task again after the delay, and adds nothing to history. A benign failure is not logged. */
const handBack = (nextRetryDelay: number) =>
  ApplicationFailure.create({
    type: NO_SLOT_TYPE,
    message: 'Waiting for a media slot.',
    category: 'BENIGN',
    nextRetryDelay,
  });

/** The options of a worker that runs these activities a few at a time, shared fairly between workspaces. */
export function inMediaSlots(db: Db, activities: object, { slots, encoder }: { slots: number; encoder: string }) {
  const inSlot = fairSlots(slots, MAX_WAITING_IN_LANE);
  let transcribing = 0;

  /** A render keeps to the workers with its encoder, while there are any. Speech takes all of a worker's cores. */
  async function isForAnother(activityType: string, about: About): Promise<boolean> {
    const wanted = about.encoder ?? about.spread?.encoder ?? encoder;
    if (wanted !== encoder) return (await liveMediaWorkers(db, wanted)).workers > 0;
    return activityType === 'transcribeChunk' && transcribing > 1;
  }

  async function runInSlot(activity: Activity, input: unknown[]): Promise<unknown> {
    const { info, heartbeat, cancellationSignal } = Context.current();
    const waited = new AbortController();
    let deadline: NodeJS.Timeout | undefined;
    // A cancellation only arrives on a heartbeat. What earlier attempts left in theirs is kept, but not their progress.
    const heartbeats = setInterval(() => heartbeat({ ...info.heartbeatDetails, fraction: undefined }), HEARTBEAT_MS);
    const stopWaiting = () => [deadline, heartbeats].forEach(clearTimeout);
    const transcribes = Number(info.activityType === 'transcribeChunk');
    transcribing += transcribes;
    try {
      const about: About = Object(input[0]);
      if (await isForAnother(info.activityType, about)) throw handBack(RETRY_MS);
      const isPart = PARTS.has(info.activityType);
      const claim = {
        // A team's own activities may name no workspace, and then count as one.
        workspace: about.workspace ?? (await workspaceOf(db, about)) ?? '',
        lane: laneOf(info.activityType, about),
        priority: info.priority?.priorityKey || DEFAULT_PRIORITY,
        since: info.scheduledTimestampMs,
      };
      const work = () => {
        stopWaiting();
        return activity(...input);
      };
      const patience = isPart && info.attempt <= IMPATIENT_ATTEMPTS ? 0 : MAX_WAIT_MS;
      deadline = setTimeout(() => waited.abort(handBack(RETRY_MS)), patience);
      return await inSlot(claim, work, AbortSignal.any([cancellationSignal, waited.signal]));
    } catch (error) {
      throw error instanceof LaneFull ? handBack(Math.min(MAX_RETRY_MS, RETRY_MS * 2 ** info.attempt)) : error;
    } finally {
      transcribing -= transcribes;
      stopWaiting();
    }
  }

  const shared = Object.entries(activities).map(([name, activity]) => [
    name,
    (...input: unknown[]) => runInSlot(activity, input),
  ]);
  return {
    activities: Object.fromEntries(shared),
    maxConcurrentActivityTaskExecutions: MAX_TASKS_HELD,
  } satisfies Partial<WorkerOptions>;
}
