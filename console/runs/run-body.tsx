import { CircleStop, LayoutGrid, RotateCw, Rows3 } from 'lucide-react';
import { Link } from 'wouter';
import { count } from '../../domain/words.ts';
import { write } from '../data/mutations.ts';
import { openRun, runPath } from '../data/paths.ts';
import { useHasRole } from '../data/session.ts';
import type { Run } from '../data/types.ts';
import { QuestionOrStop } from '../films/stop.tsx';
import { ActionButton } from '../ui/button.tsx';
import { joinFacts } from '../ui/format.ts';
import { NoticeList } from '../ui/notice.tsx';
import { BatchDownloads } from './batch-rows.tsx';
import { Changes } from './changes.tsx';
import { Failure } from './failure.tsx';
import { PlanCard } from './plan-card.tsx';
import { Results } from './results.tsx';
import { SaveRecipe } from './save-recipe.tsx';
import { isInspection, Steps } from './steps.tsx';
import { WaitingNotice } from './waiting.tsx';

const begunSteps = ({ plan }: Run) =>
  plan?.steps.filter(({ status }) => /running|done|failed|stopped/.test(status)) ?? [];

export const filmSteps = (run: Run) => begunSteps(run).filter(({ tool }) => tool.startsWith('film.'));

export const hasRows = (run: Run) => begunSteps(run).some(({ tool }) => tool === 'recipe.run');

interface RunBodyProps {
  run: Run;
  /** Called with the new run after a retry or a regeneration. By default, it opens that run. */
  onStart?(run: Run): void;
}

/** Everything that a run shows and asks, in the inbox, on its own page or in a conversation. */
export function RunBody({ run, onStart = openRun }: RunBodyProps) {
  const { id, status, plan, question, waiting, failure, spent, budgetLeft } = run;
  const proposed = status === 'awaiting_approval';
  const canDeny = useHasRole('approver') && proposed;
  const steps = plan?.steps.filter((step) => !isInspection(step) || step.status !== 'done') ?? [];
  const questionCard = <QuestionOrStop run={run} />;
  // A question about a post goes below the results, so that the video is seen first.
  const aboutPost = run.posts.length > 0;
  const retry = async () => onStart(await write('retryRun', { run: id }));
  return (
    <div className="stack">
      {!aboutPost && questionCard}
      {waiting && <WaitingNotice waiting={waiting} />}
      {plan && proposed && <PlanCard run={run} first={plan} />}
      {plan && status === 'not_runnable' && <NoticeList tone="bad" lines={plan.blockers} />}
      {!proposed && status !== 'not_runnable' && steps.length > 0 && (
        <Steps steps={steps} paused={status === 'paused'} />
      )}
      {(status === 'running' || status === 'paused') && (
        <small role="status">
          {joinFacts(
            !question && run.progress,
            spent + budgetLeft > 0 && `${count(spent, 'credit')} spent, ${budgetLeft} left of its budget`,
          )}
        </small>
      )}
      {run.answers.length > 0 && <p className="prose">{run.answers.join('\n\n')}</p>}
      {failure && <Failure failure={failure} />}
      {run.endedAt && hasRows(run) && <BatchDownloads run={id} />}
      <Results run={run} onStart={onStart} />
      {aboutPost && questionCard}
      {run.revisions.length > 0 && <Changes run={run} />}
      <div className="row run-actions">
        {filmSteps(run).length > 0 && (
          <Link className="button" data-tone="quiet" href={`${runPath(id)}/film`}>
            <LayoutGrid /> Board
          </Link>
        )}
        {hasRows(run) && (
          <Link className="button" data-tone="quiet" href={`${runPath(id)}/rows`}>
            <Rows3 /> Each row
          </Link>
        )}
        {!run.endedAt && !canDeny && (
          <ActionButton tone="quiet" icon={CircleStop} needs="editor" action={() => write('cancelRun', { run: id })}>
            Stop
          </ActionButton>
        )}
        {(status === 'failed' || status === 'cancelled') && (
          <ActionButton icon={RotateCw} needs="editor" action={retry}>
            {status === 'failed' ? 'Retry' : 'Continue'}
          </ActionButton>
        )}
        {status === 'completed' && Boolean(plan?.cost.high) && <SaveRecipe run={id} />}
      </div>
    </div>
  );
}
