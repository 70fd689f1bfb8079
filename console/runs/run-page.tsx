import { ArrowUpRight } from 'lucide-react';
import { runPath } from '../data/paths.ts';
import { useSession } from '../data/session.ts';
import type { Run } from '../data/types.ts';
import { Board } from '../films/board.tsx';
import { QuestionOrStop } from '../films/stop.tsx';
import { Page, Tabs } from '../ui/page.tsx';
import { QueryView } from '../ui/states.tsx';
import { Status } from '../ui/status.tsx';
import { BatchRows } from './batch-rows.tsx';
import { Failure } from './failure.tsx';
import { Overview } from './overview.tsx';
import { useRecord } from './record.ts';
import { RecordTable } from './record-table.tsx';
import { filmSteps, hasRows } from './run-body.tsx';
import { useRun } from './use-run.ts';
import { WaitingNotice } from './waiting.tsx';
import { Waterfall } from './waterfall.tsx';

const RecordTab = ({ run, tab }: { run: Run; tab: string }) => (
  <QueryView query={useRecord(run)}>
    {(events) => (tab === 'record' ? <RecordTable events={events} /> : <Waterfall run={run} events={events} />)}
  </QueryView>
);

function RunTab({ run, tab }: { run: Run; tab?: string }) {
  if (tab === 'waterfall' || tab === 'record') return <RecordTab run={run} tab={tab} />;
  if (tab === 'rows') return <BatchRows run={run} />;
  if (tab !== 'film') return <Overview run={run} />;
  const [first, ...others] = filmSteps(run);
  return (
    <div className="padded stack">
      <QuestionOrStop run={run} aboveBoard />
      {run.waiting && <WaitingNotice waiting={run.waiting} />}
      {run.failure && <Failure failure={run.failure} />}
      <Board run={run} step={first?.number} />
      {others.map(({ number }) => (
        <Board key={number} run={run} step={number} />
      ))}
    </div>
  );
}

export function RunPage({ id, tab }: { id: string; tab?: string }) {
  const query = useRun(id);
  const { temporalUi } = useSession();
  const { data: run } = query;
  const path = runPath(id);
  const tabs = {
    [path]: 'Overview',
    ...(run && filmSteps(run).length > 0 && { [`${path}/film`]: 'Film' }),
    ...(run && hasRows(run) && { [`${path}/rows`]: 'Rows' }),
    [`${path}/waterfall`]: 'Waterfall',
    [`${path}/record`]: 'Record',
  };
  const temporal = run && temporalUi && (
    <a className="button" href={`${temporalUi}/${encodeURIComponent(id)}`} target="_blank" rel="noreferrer">
      Temporal <ArrowUpRight />
    </a>
  );
  return (
    <Page
      title={run?.request.slice(0, 200) ?? 'Run'}
      parent={['/runs', 'Runs']}
      badge={run && <Status status={run.status} />}
      actions={temporal}
    >
      {run && <Tabs name="Parts of the run" tabs={tabs} />}
      <QueryView query={query}>{(loaded) => <RunTab run={loaded} tab={tab} />}</QueryView>
    </Page>
  );
}
