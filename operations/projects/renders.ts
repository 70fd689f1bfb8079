import type { WorkflowExecutionDescription, WorkflowHandle } from '@temporalio/client';
import { z } from 'zod';
import { describeWorkflow, unlessClosed, withSearchAttributes } from '../../adapters/temporal/runs.ts';
import { Refusal } from '../../domain/errors.ts';
import { NO_SLOT_TYPE, RENDER_WORKFLOW, renderIdOf, renderIdPrefix } from '../../domain/projects/renders.ts';
import { isAtLeast } from '../../domain/workspaces/access.ts';
import { type Deliverable, nameOf } from '../../store/runs/deliverables.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { pageSize } from '../schemas.ts';
import { asRefusal, poll } from '../workflows.ts';

const PROGRESS_EVERY_MS = 1000;
const STOP_WITHIN_MS = 30_000;

const renderView = z.object({
  id: z.string(),
  status: z.enum(['waiting', 'rendering', 'cancelling', 'cancelled']),
  /** From 0 to 1. */
  progress: z.number(),
  /** The name of the project, or of the file that is being converted. */
  name: z.string(),
  revision: z.int().nullable(),
  format: z.string(),
  /** Who asked for it first. */
  by: z.string(),
  createdAt: z.string(),
});
type RenderView = z.output<typeof renderView>;

/** Kept in the workflow's memo. */
type RenderMemo = { what: Deliverable; format: string; by: string; progress?: number };

/** A render's memo says how far its parts have brought it. Its heartbeats tell of the rest, once it has a slot. */
async function progressOf(caller: Caller, { workflowId, raw, memo }: WorkflowExecutionDescription) {
  const { readPayload } = await import('../../adapters/temporal/codec.ts');
  const heartbeat = raw.pendingActivities?.[0]?.heartbeatDetails?.payloads?.[0];
  const { fraction } = (await readPayload<{ fraction?: number }>(await caller.temporal(), workflowId, heartbeat)) ?? {};
  const { progress } = memo as RenderMemo;
  return progress === undefined ? fraction : progress + (1 - progress) * (fraction ?? 0);
}

async function passOnProgress(caller: Caller, handle: WorkflowHandle): Promise<void> {
  const progress = await progressOf(caller, await handle.describe());
  if (progress !== undefined) caller.onRenderProgress?.(progress);
}

/** An erasure terminates the workflow, and deletes it. */
const wasStopped = (error?: Error & { type?: string }): boolean =>
  error !== undefined &&
  (['CancelledFailure', 'TerminatedFailure', 'WorkflowNotFoundError'].includes(error.name) ||
    error.type === NO_SLOT_TYPE ||
    wasStopped(error.cause instanceof Error ? error.cause : undefined));

/** Has a worker render it, and resolves to the file's asset id. The same render, asked for twice at once, is made once. */
export async function renderOnWorker(caller: Caller, what: Deliverable, format: string, playback?: true) {
  const request = { workspace: caller.workspace, what, format, ...(playback && { playback }) };
  const temporal = await caller.temporal();
  const handle = await withSearchAttributes({ workspace: caller.workspace, member: caller.actor }, (attributes) =>
    temporal.workflow.start(RENDER_WORKFLOW, {
      ...attributes,
      taskQueue: caller.taskQueue,
      workflowId: renderIdOf(request),
      workflowIdConflictPolicy: 'USE_EXISTING',
      args: [request],
      memo: { what, format, by: caller.actor } satisfies RenderMemo,
    }),
  );
  // Missing one report is no loss.
  const report = () => passOnProgress(caller, handle).catch(() => {});
  const watching = caller.onRenderProgress && setInterval(report, PROGRESS_EVERY_MS);
  try {
    return (await handle.result()) as string;
  } catch (error) {
    if (wasStopped(error as Error)) throw new Refusal('refused', 'The render was cancelled.');
    return asRefusal('The render failed: ')(error as Error);
  } finally {
    clearInterval(watching);
  }
}

const isRunning = (workflow?: WorkflowExecutionDescription): workflow is WorkflowExecutionDescription =>
  workflow?.status.name === 'RUNNING' && workflow.type === RENDER_WORKFLOW;

async function viewRender(caller: Caller, workflow: WorkflowExecutionDescription): Promise<RenderView> {
  const { what, format, by } = workflow.memo as RenderMemo;
  const progress = await progressOf(caller, workflow);
  const working = progress === undefined ? 'waiting' : 'rendering';
  return {
    id: workflow.workflowId,
    status: workflow.raw.workflowExtendedInfo?.cancelRequested ? 'cancelling' : working,
    progress: progress ?? 0,
    name: await nameOf(caller.db, what),
    revision: what.revision ?? null,
    format,
    by,
    createdAt: workflow.startTime.toISOString(),
  };
}

export const listRenders = defineOperation({
  summary: 'The exports and playbacks that are being rendered, or wait to be, newest first.',
  role: 'viewer',
  route: 'GET /renders',
  input: z.strictObject({ limit: pageSize }),
  output: z.array(renderView),
  async handle({ limit }, caller) {
    const temporal = await caller.temporal();
    const query = `WorkflowId STARTS_WITH '${renderIdPrefix(caller.workspace)}' AND WorkflowType = '${RENDER_WORKFLOW}' AND ExecutionStatus = 'Running'`;
    const renders = [];
    for await (const { workflowId } of temporal.workflow.list({ query, pageSize: limit })) {
      // The list lags, and holds no progress.
      const workflow = await describeWorkflow(temporal, workflowId);
      if (isRunning(workflow)) renders.push(await viewRender(caller, workflow));
      if (renders.length === limit) break;
    }
    return renders;
  },
});

export const cancelRender = defineOperation({
  summary: 'Stop an export or a playback that is being rendered. A viewer may stop only their own.',
  role: 'viewer',
  route: 'POST /renders/{render}/cancel',
  input: z.strictObject({ render: z.string().regex(/^render_\w{1,60}$/, 'Expected a render id') }),
  output: renderView,
  async handle({ render }, caller): Promise<RenderView> {
    const temporal = await caller.temporal();
    const isOwn = render.startsWith(renderIdPrefix(caller.workspace));
    const workflow = isOwn ? await describeWorkflow(temporal, render) : undefined;
    if (!isRunning(workflow)) throw new Refusal('not_found', `No render ${render} is under way.`);
    const view = await viewRender(caller, workflow);
    if (view.by !== caller.actor && !isAtLeast(caller.role, 'editor')) {
      throw new Refusal('forbidden', `${view.by} asked for this render. Only they, or an editor, may cancel it.`);
    }
    const handle = temporal.workflow.getHandle(render, workflow.runId);
    await handle.cancel().catch(unlessClosed);
    // The workflow closes once its programs have exited.
    const hasClosed = async () => !isRunning(await handle.describe().catch(unlessClosed)) || undefined;
    return { ...view, status: (await poll(hasClosed, STOP_WITHIN_MS)) ? 'cancelled' : 'cancelling' };
  },
});
