import { LayoutGrid, RotateCw, ScrollText, Square } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import { count } from '../../../domain/words.ts';
import { call } from '../../http/client.ts';
import { openRun, recipePath, runPath } from '../data/paths.ts';
import { useMay } from '../data/session.ts';
import type { Run } from '../data/types.ts';
import { Action } from '../ui/button.tsx';
import { FormButton } from '../ui/dialog.tsx';
import { Field, type Values } from '../ui/form.tsx';
import { Notice } from '../ui/states.tsx';
import { toast } from '../ui/toasts.tsx';
import { Changes } from './changes.tsx';
import { PlanCard, Remarks } from './plan-card.tsx';
import { Question } from './question.tsx';
import { Results } from './results.tsx';
import { onlyAnswers, Steps } from './steps.tsx';
import { Waiting } from './waiting.tsx';

export const filmSteps = ({ plan }: Run) =>
  plan?.steps.filter(({ tool, status }) => tool.startsWith('film.') && /running|done|failed/.test(status)) ?? [];

function Failure({ failure: { step, of, tool, reason, fixes } }: { failure: NonNullable<Run['failure']> }) {
  return (
    <Notice tone="bad">
      <strong>
        {step ? `Step ${step} of ${of} (${tool}) failed, and nothing of it was applied.` : 'The run failed.'}
      </strong>
      <p>{reason}</p>
      <ul className="bullets">
        {fixes.map((fix) => (
          <li key={fix}>{fix}</li>
        ))}
      </ul>
    </Notice>
  );
}

function SaveRecipe({ run }: { run: string }) {
  async function save(values: Values) {
    const { name, skipped } = await call('saveRecipe', { run, name: values.text('name') });
    if (skipped.length > 0) toast(`Saved, without: ${skipped.join(' ')}`);
    navigate(recipePath(name));
  }
  return (
    <FormButton
      button={{ tone: 'quiet', icon: ScrollText, children: 'Save as recipe' }}
      needs="editor"
      title="Save as a recipe"
      submit="Save"
      act={save}
    >
      <Field
        label="Name"
        name="name"
        required
        help="Prompts and titles become slots. Steps tied to this project’s clips are left out."
      />
    </FormButton>
  );
}

interface RunBodyProps {
  run: Run;
  /** Given a run that was started from this one. */
  onStart?(run: Run): void;
  /** More buttons for its last row. */
  children?: ReactNode;
}

/** Everything that a run shows and asks, wherever it is met: the inbox, its own page or a conversation. */
export function RunBody({ run, onStart = openRun, children }: RunBodyProps) {
  const { id, status, plan, question, waiting, failure, spent, budgetLeft } = run;
  const proposed = status === 'awaiting_approval';
  const mayDeny = useMay('approver') && proposed;
  const steps = plan?.steps.filter((step) => !onlyAnswers(step) || step.status !== 'done') ?? [];
  return (
    <div className="stack">
      {question && <Question key={question.id} run={id} question={question} />}
      {waiting && waiting.reason !== 'person' && <Waiting waiting={waiting} />}
      {plan && proposed && <PlanCard run={run} first={plan} />}
      {plan && status === 'not_runnable' && <Remarks tone="bad" of={plan.blockers} />}
      {!proposed && status !== 'not_runnable' && steps.length > 0 && <Steps steps={steps} />}
      {(status === 'running' || status === 'paused') && (
        <small role="status">
          {[run.progress, spent + budgetLeft > 0 && `${count(spent, 'credit')} spent, ${budgetLeft} left of its budget`]
            .filter(Boolean)
            .join(' · ')}
        </small>
      )}
      {run.answers.length > 0 && <p className="prose">{run.answers.join('\n\n')}</p>}
      {failure && <Failure failure={failure} />}
      <Results run={run} onStart={onStart} />
      {run.revisions.length > 0 && <Changes run={run} />}
      <div className="row run-actions">
        {filmSteps(run).length > 0 && (
          <Link className="button" data-tone="quiet" href={`${runPath(id)}/film`}>
            <LayoutGrid /> Board
          </Link>
        )}
        {!run.endedAt && !mayDeny && (
          <Action tone="quiet" icon={Square} needs="editor" act={() => call('cancelRun', { run: id })}>
            Cancel run
          </Action>
        )}
        {(status === 'failed' || status === 'cancelled') && (
          <Action icon={RotateCw} needs="editor" act={async () => onStart(await call('retryRun', { run: id }))}>
            {status === 'failed' ? 'Retry' : 'Continue'}
          </Action>
        )}
        {status === 'completed' && Boolean(plan?.cost.high) && <SaveRecipe run={id} />}
        {children}
      </div>
    </div>
  );
}
