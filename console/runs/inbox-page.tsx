import { ArrowLeft, ArrowUpRight, Inbox, MousePointerClick } from 'lucide-react';
import { Link } from 'wouter';
import { count } from '../../domain/words.ts';
import { WAIT_LABELS } from '../data/labels.ts';
import { projectPath, runPath } from '../data/paths.ts';
import type { Run } from '../data/types.ts';
import { Button } from '../ui/button.tsx';
import { Page } from '../ui/page.tsx';
import { RelativeTime } from '../ui/relative-time.tsx';
import { EmptyState, QueryView } from '../ui/states.tsx';
import { Status } from '../ui/status.tsx';
import { RunBody } from './run-body.tsx';
import { useInbox } from './use-inbox.ts';
import { useRun } from './use-run.ts';

function describeWait({ question, status, plan, waiting }: Run): string {
  if (question) return question.stop ? 'Ready to review' : 'Needs an answer';
  if (status !== 'awaiting_approval') return WAIT_LABELS[waiting?.reason ?? 'person'];
  return plan?.cost.high ? `Approve up to ${count(plan.cost.high, 'credit')}` : 'Needs approval';
}

const InboxRun = ({ id }: { id: string }) => (
  <div className="stack">
    <Link href="/inbox" className="button back" data-tone="quiet">
      <ArrowLeft /> Inbox
    </Link>
    <QueryView query={useRun(id)}>
      {(run) => (
        <>
          <h2 className="prose headline">{run.request}</h2>
          <div className="space-between">
            <span className="row nowrap">
              <Status status={run.status} />
              <span className="muted one-line">in</span>
              <Link className="truncate" href={projectPath(run.project)}>
                {run.project}
              </Link>
            </span>
            <Link className="button" data-tone="quiet" href={runPath(id)}>
              Details <ArrowUpRight />
            </Link>
          </div>
          <RunBody run={run} />
        </>
      )}
    </QueryView>
  </div>
);

export function InboxPage({ open }: { open?: string }) {
  const { query, loadMore, total } = useInbox();
  const emptyState = (
    <EmptyState icon={Inbox} title="Nothing is waiting">
      Plans to approve, questions and paused runs arrive here.
    </EmptyState>
  );
  const list = (
    <QueryView query={query} empty={emptyState}>
      {(runs) => (
        <>
          {runs.map((run) => (
            <Link
              key={run.id}
              href={`/inbox/${encodeURIComponent(run.id)}`}
              className="inbox-row plain"
              data-row
              aria-current={run.id === open}
            >
              <Status status={run.status} iconOnly />
              <strong className="truncate">{run.request}</strong>
              <small>
                <RelativeTime at={run.waiting?.since ?? run.createdAt} />
              </small>
              <small className="truncate">
                {describeWait(run)} · {run.project}
              </small>
            </Link>
          ))}
          {loadMore && <Button onClick={loadMore}>Show more</Button>}
        </>
      )}
    </QueryView>
  );
  return (
    <Page title="Inbox">
      {open || total ? (
        <div className="inbox" data-open={Boolean(open)}>
          <div className="inbox-list">{list}</div>
          <div className="inbox-run">
            {open ? (
              <InboxRun key={open} id={open} />
            ) : (
              <EmptyState icon={MousePointerClick} title="Choose a run">
                J and K move through the list, and Enter opens one.
              </EmptyState>
            )}
          </div>
        </div>
      ) : (
        list
      )}
    </Page>
  );
}
