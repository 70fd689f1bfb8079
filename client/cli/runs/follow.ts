import type { RunEvent } from '../../../domain/runs/events.ts';
import { isUnderWay } from '../../../domain/runs/run.ts';
import { count, failoverInWords } from '../../../domain/words.ts';
import type { Greenlight, RunUpdate, RunView } from '../../sdk.ts';
import { dim, green, say, yellow } from '../output.ts';
import { showStatus } from '../status-line.ts';

/** Reports a run's progress until it ends or needs a person. Ctrl-C only stops the watching. */
export async function follow(greenlight: Greenlight, first: RunView, { untilEnded = false } = {}): Promise<RunView> {
  const hasStopped = (run: RunView) => (untilEnded ? run.endedAt : !isUnderWay(run));
  if (hasStopped(first)) return first;
  const detach = () => {
    showStatus('');
    say(`\nDetached. The run goes on: greenlight wait ${first.id}`);
    process.exit(130);
  };
  process.once('SIGINT', detach);
  const progressIn = openProgressLines();
  const onOutage = ({ message }: Error) => showStatus(`Waiting. ${message}`);
  let run = first;
  showStatus(statusOf(run));
  for await (const update of greenlight.followRun({ run: run.id }, { onOutage })) {
    for (const line of progressIn(update)) {
      showStatus('');
      say(line);
    }
    run = update.run;
    if (hasStopped(run)) break;
    showStatus(statusOf(run));
  }
  showStatus('');
  process.off('SIGINT', detach);
  return run;
}

/** Words one run's updates, giving each line of progress once. */
export function openProgressLines() {
  const printed = new Set<string>();
  return ({ run, events }: RunUpdate): string[] => {
    const lines = [
      ...events.map((event) => ({ line: lineFor(run, event), type: event.type })),
      { line: operatorLine(run), type: undefined },
    ].filter(({ line }) => line && printed.size < printed.add(line).size);
    // The totals are those of now, so they would be untrue of any line but the last.
    const last = lines.findLast(({ type }) => type === 'progress' || type === 'step_done');
    return lines.map((each) => each.line + (each === last ? dim(spendSuffix(run)) : ''));
  };
}

/** These waits last until an operator acts, and a log has no status line to say so. */
const operatorLine = ({ waiting }: RunView) =>
  waiting?.reason === 'restore' || waiting?.reason === 'provider_account' ? yellow(`  ${waiting.action}`) : undefined;

const spendSuffix = (run: RunView) =>
  run.spent + run.budgetLeft > 0 ? ` · ${count(run.spent, 'credit')} spent, ${run.budgetLeft} left` : '';

function statusOf(run: RunView): string {
  if (run.waiting && run.waiting.reason !== 'worker') return `Waiting. ${run.waiting.action}`;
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
      return dim(`     ${data.text}`);
    case 'looked_up':
      // Once there is a card, it names them.
      return data.failed || run.status !== 'planning' ? undefined : dim(`     ${data.summary}`);
    case 'step_done':
      return step && step.risk !== 'reads' ? `${green('✓')} ${step.number}. ${step.change}` : undefined;
    case 'step_skipped':
    case 'step_dropped':
      return dim(`– ${data.step}. ${step?.change ?? ''} (${type === 'step_skipped' ? 'skipped' : 'dropped'})`);
    case 'retrying':
      return yellow(`  Trying again: ${data.reason}`);
    case 'failed_over':
      return yellow(`  ${failoverInWords(data)}`);
    case 'purchase_released':
      return data.fault && yellow(`  Try ${data.attempt} failed, and cost nothing: ${data.fault.reason}`);
  }
}
