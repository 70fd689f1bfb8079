import { Refusal } from '../../domain/errors.ts';
import { hashOf } from '../../domain/hash.ts';
import { oneLine } from '../../domain/input.ts';
import type { NextAction, ReceivedSignal } from '../../domain/runs/run.ts';
import { answer, approval, envelope, steer } from '../../domain/runs/signals.ts';
import { scrub } from '../../domain/secrets.ts';
import type { Db } from '../../store/db.ts';
import { findVerdict, recordEvent, verdictKey } from '../../store/runs/record.ts';
import { lockRun, type Run } from '../../store/runs/runs.ts';
import { reserveFirstPurchases } from '../purchases/reserve-steps.ts';
import type { Services } from '../services.ts';
import { judgeAnswer } from './answer.ts';
import { judgeApproval } from './approval.ts';
import { nextActionOf } from './next-action.ts';
import { judgeSteer } from './steer.ts';
import { type Judgement, refuse } from './verdict.ts';
import { wakeDue } from './wake.ts';

/** `idle`: the workflow has no work under way, so it can take up whatever this signal lets go. */
type Judging = ReceivedSignal & { run: string; idle?: boolean };

/** A signal cannot be refused, so this decides what it does, once, and records the verdict under the signal's id. */
export async function judgeSignal(services: Services, input: Judging): Promise<NextAction> {
  const { name, payload, arrival } = input;
  const sender = envelope.safeParse(payload).data;
  const id = sender?.id ?? `${name}-${arrival}-${hashOf(JSON.stringify(payload)).slice(0, 8)}`;
  const by = sender?.by ?? 'a Temporal signal';

  const run = await services.db.transaction(async (db) => {
    const [run, earlier] = await Promise.all([
      lockRun(db, input.run),
      findVerdict(db, input.run, id),
      db.run`savepoint judging`,
    ]);
    if (earlier) {
      if (earlier.arrival !== arrival)
        await recordEvent(db, run.id, 'signal_repeated', { id, name, by }, `repeat ${arrival} ${id}`);
      return run;
    }
    const { moved, ...verdict } = await judge({ ...services, db }, run, input, by).catch((error) =>
      asVerdict(db, error),
    );
    await recordEvent(db, run.id, 'verdict', { id, name, by, arrival, ...verdict }, verdictKey(id));
    return moved ?? run;
  });
  if (name !== 'approval' && run.status === 'running') await wakeDue(services);
  return input.idle ? reserveFirstPurchases(services, run) : nextActionOf(run);
}

/** A "no" to a signal is a verdict on that signal, and never a failure of the run. It changes nothing else. */
async function asVerdict(tx: Db, error: unknown): Promise<Judgement> {
  if (!(error instanceof Refusal)) throw error;
  await tx.run`rollback to savepoint judging`;
  return refuse('refused', error.message);
}

async function judge(services: Services, run: Run, { name, payload }: ReceivedSignal, by: string): Promise<Judgement> {
  const parsed = { approval, answer, steer }[name].safeParse(payload);
  if (!parsed.success) {
    // The complaint may quote the sender's own keys.
    const complaint = scrub(JSON.stringify(oneLine(parsed.error).slice(0, 300)));
    return refuse('malformed', `The ${name} signal is malformed: ${complaint}`);
  }
  const signal = parsed.data;
  if ('decision' in signal) return judgeApproval(services, run, signal, by);
  return 'questionId' in signal ? judgeAnswer(services, run, signal, by) : judgeSteer(services, run, signal, by);
}
