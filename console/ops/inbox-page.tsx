import { ArrowLeft, ArrowUpRight, Inbox, MousePointerClick } from 'lucide-react';
import { Link } from 'wouter';
import { count } from '../../domain/words.ts';
import { WAITS } from '../data/names.ts';
import { projectPath, runPath } from '../data/paths.ts';
import type { Run } from '../data/types.ts';
import { RunBody } from '../runs/run-body.tsx';
import { useRun } from '../runs/use-run.ts';
import { Button } from '../ui/button.tsx';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { Status } from '../ui/status.tsx';
import { When } from '../ui/time.tsx';
import { useInbox } from './inbox.ts';

function needOf({ question, status, plan, waiting }: Run): string {
  if (question) return 'Needs an answer';
  if (status !== 'awaiting_approval') return WAITS[waiting?.reason ?? 'person'];
  return plan?.cost.high ? `Approve up to ${count(plan.cost.high, 'credit')}` : 'Needs approval';
}

function Opened({ id }: { id: string }) {
  return (
    <div className="stack">
      <Link href="/inbox" className="button back" data-tone="quiet">
        <ArrowLeft /> Inbox
      </Link>
      <Loaded query={useRun(id)}>
        {(run) => (
          <>
            <h2 className="prose headline">{run.request}</h2>
            <div className="spread">
              <span className="row nowrap">
                <Status of={run.status} />
                <span className="muted">in</span>
                <Link className="cut" href={projectPath(run.project)}>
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
      </Loaded>
    </div>
  );
}

export function InboxPage({ open }: { open?: string }) {
  const { query, more, total } = useInbox();
  const none = (
    <Empty icon={Inbox} title="Nothing is waiting">
      Plans to approve, questions and paused runs arrive here.
    </Empty>
  );
  const list = (
    <Loaded query={query} empty={none}>
      {(runs) => (
        <>
          {runs.map((run) => (
            <Link
              key={run.id}
              href={`/inbox/${encodeURIComponent(run.id)}`}
              className="inbox-row"
              data-row
              aria-current={run.id === open}
            >
              <Status of={run.status} bare />
              <strong className="cut">{run.request}</strong>
              <small>
                <When at={run.waiting?.since ?? run.createdAt} />
              </small>
              <small className="cut">
                {needOf(run)} · {run.project}
              </small>
            </Link>
          ))}
          {more && <Button onClick={more}>Show more</Button>}
        </>
      )}
    </Loaded>
  );
  return (
    <Page title="Inbox">
      {open || total ? (
        <div className="inbox" data-open={Boolean(open)}>
          <div className="inbox-list">{list}</div>
          <div className="inbox-run">
            {open ? (
              <Opened key={open} id={open} />
            ) : (
              <Empty icon={MousePointerClick} title="Choose a run">
                J and K move through the list, and Enter opens one.
              </Empty>
            )}
          </div>
        </div>
      ) : (
        list
      )}
    </Page>
  );
}
