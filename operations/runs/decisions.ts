import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { signalWorkflow, unlessClosed } from '../../adapters/temporal/runs.ts';
import { Refusal } from '../../domain/errors.ts';
import { hasEnded, type ReceivedSignal, type Verdict } from '../../domain/runs/run.ts';
import { answer, approval, steer } from '../../domain/runs/signals.ts';
import { isAtLeast } from '../../domain/workspaces/access.ts';
import { Outage } from '../../store/db.ts';
import { findQuestion } from '../../store/runs/questions.ts';
import { findVerdict, recordEvent, verdictKey } from '../../store/runs/record.ts';
import { requestCancel } from '../../store/runs/runs.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { aboutRun, identifier, runView } from '../schemas.ts';
import { poll } from '../workflows.ts';
import { ownRun, viewRun } from './view.ts';

const VERDICT_WITHIN_MS = 60_000;

const decided = z.object({ accepted: z.boolean(), code: z.string(), reason: z.string(), run: runView });
const statusOf = ({ accepted, code }: z.output<typeof decided>) => (accepted ? 200 : code === 'pending' ? 202 : 409);

/** Temporal only says that a signal was stored, so this waits for the run's own verdict on it. */
async function signal(
  caller: Caller,
  id: string,
  name: ReceivedSignal['name'],
  body: { id?: string | null; by?: string | null },
) {
  const { db } = caller;
  // Over HTTP the record names whoever holds the key, whatever the body says.
  const by = (!caller.remote && body.by) || caller.actor;
  const payload = { ...body, id: body.id ?? randomUUID(), by };

  async function verdictSoFar(): Promise<Verdict | undefined> {
    const verdict = await findVerdict(db, id, payload.id);
    if (verdict) return verdict;
    const { status } = await ownRun(caller, id);
    if (!hasEnded(status)) return undefined;
    // An ended run has no workflow left to judge anything.
    const late: Verdict = {
      accepted: false,
      code: 'not_waiting',
      reason: `The run has ended: it is ${status.replace('_', ' ')}.`,
    };
    await recordEvent(db, id, 'verdict', { id: payload.id, name, by: payload.by, ...late }, verdictKey(payload.id));
    return findVerdict(db, id, payload.id);
  }

  let delivered = hasEnded((await ownRun(caller, id)).status);
  async function deliverAndLook(): Promise<Verdict | undefined> {
    // A run has no workflow for a moment while it is being restarted, and for longer if Temporal has lost it.
    delivered ||= await signalWorkflow(await caller.temporal(), id, name, payload);
    return verdictSoFar();
  }
  const verdict = await poll(deliverAndLook, VERDICT_WITHIN_MS);
  if (!verdict && !delivered)
    throw new Outage(`The ${name} was not stored: the run has no workflow until a worker restarts it.`);
  const { accepted, code, reason } = verdict ?? {
    accepted: false,
    code: 'pending',
    reason: `The ${name} is stored, but no worker has judged it yet. It takes effect when one does.`,
  };
  return { accepted, code, reason, run: await viewRun(caller, id) };
}

export const decide = defineOperation({
  summary: 'Approve, deny or revise the plan with this hash. A refusal leaves the run waiting.',
  role: 'approver',
  route: 'POST /runs/{run}/approval',
  rate: 'approvals',
  keyedBy: 'id',
  statusOf,
  input: approval.safeExtend({ run: identifier }),
  output: decided,
  handle: ({ run, ...body }, caller) => signal(caller, run, 'approval', body),
});

export const answerQuestion = defineOperation({
  summary: "Answer one of a run's questions.",
  role: 'editor',
  route: 'POST /runs/{run}/answer',
  rate: 'plans',
  keyedBy: 'id',
  statusOf,
  input: answer.safeExtend({ run: identifier }),
  output: decided,
  async handle({ run, ...body }, caller) {
    const asked = await findQuestion(caller.db, (await ownRun(caller, run)).id, body.questionId);
    if (asked?.question.strict && !isAtLeast(caller.role, 'approver')) {
      throw new Refusal(
        'forbidden',
        'This answer would spend, publish or change an approved plan, so it takes an approver.',
      );
    }
    return signal(caller, run, 'answer', body);
  },
});

export const steerRun = defineOperation({
  summary: 'Change a run that is under way. What is left is planned again, and needs approving again if it differs.',
  role: 'editor',
  route: 'POST /runs/{run}/steer',
  rate: 'plans',
  keyedBy: 'id',
  statusOf,
  input: steer.extend({ run: identifier }),
  output: decided,
  handle: ({ run, ...body }, caller) => signal(caller, run, 'steer', body),
});

export const cancelRun = defineOperation({
  summary: 'Stop a run and its children. What was saved is kept, and every hold is settled.',
  role: 'editor',
  route: 'POST /runs/{run}/cancel',
  input: aboutRun,
  output: runView,
  async handle({ run }, caller) {
    const { status } = await ownRun(caller, run);
    if (hasEnded(status) && status !== 'cancelled') {
      throw new Refusal('refused', `The run has already ended: it is ${status.replace('_', ' ')}.`);
    }
    // The record comes first, so that nothing more is bought even if Temporal is away.
    await requestCancel(caller.db, run, caller.actor);
    await (await caller.temporal()).workflow.getHandle(run).cancel().catch(unlessClosed);
    return viewRun(caller, run);
  },
});
