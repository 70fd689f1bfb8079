import { setTimeout as sleep } from 'node:timers/promises';
import type { RunEvent } from '../../../domain/runs/events.ts';
import { count } from '../../../domain/words.ts';
import { isUnderWay } from '../../../operations/runs/runs.ts';
import { restAfter } from '../../../operations/workflows.ts';
import { Outage } from '../../../store/db.ts';
import type { Greenlight, RunView } from '../../sdk.ts';
import { dim, green, say, yellow } from '../output.ts';
import { showStatus } from '../status-line.ts';

/** Reports a run's progress until it ends or needs a person. Ctrl-C only stops the watching. */
export async function follow(greenlight: Greenlight, first: RunView, { untilEnded = false } = {}): Promise<RunView> {
  const detach = () => {
    showStatus('');
    say(`\nDetached. The run goes on: greenlight wait ${first.id}`);
    process.exit(130);
  };
  process.once('SIGINT', detach);
  const started = performance.now();
  const readProgress = openProgressReader(greenlight);
  let run = first;
  while (untilEnded ? !run.endedAt : isUnderWay(run)) {
    showStatus(statusOf(run));
    try {
      await sleep(restAfter(performance.now() - started));
      run = await greenlight.getRun({ run: run.id });
      for (const line of await readProgress(run)) {
        showStatus('');
        say(line);
      }
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      showStatus(`Waiting. ${error.message}`);
      await sleep(500);
    }
  }
  showStatus('');
  process.off('SIGINT', detach);
  return run;
}

/** Reads one run's record, giving each line of progress once. */
export function openProgressReader(greenlight: Greenlight) {
  const printed = new Set<string>();
  let after = 0;
  return async (run: RunView): Promise<string[]> => {
    const events = await greenlight.getRecord({ run: run.id, after });
    after = events.at(-1)?.id ?? after;
    const lines = events.flatMap((event) => lineFor(run, event) ?? []);
    return lines.filter((line) => printed.size < printed.add(line).size);
  };
}

const spendSuffix = (run: RunView) =>
  run.spent + run.budgetLeft > 0 ? ` · ${count(run.spent, 'credit')} spent, ${run.budgetLeft} left` : '';

function statusOf(run: RunView): string {
  if (run.waiting) return `Waiting. ${run.waiting.action}`;
  const step = run.plan?.steps.find(({ status }) => status === 'running');
  return step
    ? `Step ${step.number} of ${run.plan?.steps.at(-1)?.number}: ${step.tool}${spendSuffix(run)}`
    : 'Planning';
}

/** Only the events that show progress get a line. */
function lineFor(run: RunView, { type, data }: RunEvent): string | undefined {
  const step = 'step' in data ? run.plan?.steps.find(({ number }) => number === data.step) : undefined;
  switch (type) {
    case 'progress':
      return dim(`     ${data.text}${spendSuffix(run)}`);
    case 'step_done':
      return step && step.risk !== 'reads'
        ? `${green('✓')} ${step.number}. ${step.change}${dim(spendSuffix(run))}`
        : undefined;
    case 'step_skipped':
    case 'step_dropped':
      return dim(`– ${data.step}. ${step?.change ?? ''} (${type === 'step_skipped' ? 'skipped' : 'dropped'})`);
    case 'retrying':
      return yellow(`  Trying again: ${data.reason}`);
    case 'purchase_released':
      return data.fault && yellow(`  Try ${data.attempt} failed, and cost nothing: ${data.fault.reason}`);
  }
}
