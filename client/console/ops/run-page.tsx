import { ArrowUpRight } from 'lucide-react';
import { Link } from 'wouter';
import { count } from '../../../domain/words.ts';
import { projectPath, runPath, schedulePath } from '../data/paths.ts';
import { useRead } from '../data/read.ts';
import { useMe } from '../data/session.ts';
import type { Run } from '../data/types.ts';
import { Board } from '../film/board.tsx';
import { filmSteps, RunBody } from '../run/run-body.tsx';
import { useRun } from '../run/use-run.ts';
import { dateTime, elapsed } from '../ui/format.ts';
import { Facts, Page, Section, Tabs } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { Status } from '../ui/status.tsx';
import { When } from '../ui/time.tsx';
import { BatchRows } from './batch-rows.tsx';
import { describeEvent, isDecision, useRecord } from './record.ts';
import { RecordTable } from './record-table.tsx';
import { Waterfall } from './waterfall.tsx';

const linkTo = (run: string | null | undefined) => run && <Link href={runPath(run)}>{run}</Link>;

function Overview({ run }: { run: Run }) {
  const record = useRecord(run);
  const stopped = run.status === 'failed' || run.status === 'cancelled';
  const retry = useRead('listChildRuns', { run: run.id }, { enabled: stopped }).data?.find(
    ({ relation }) => relation === 'retry',
  );
  return (
    <div className="overview">
      <div className="stack">
        <h2 className="prose headline">{run.request}</h2>
        <RunBody run={run} />
      </div>
      <aside className="stack" aria-label="About this run">
        <Facts
          of={{
            Project: <Link href={projectPath(run.project)}>{run.project}</Link>,
            Started: dateTime(run.createdAt),
            Took: run.endedAt && elapsed(run.createdAt, run.endedAt),
            Spent: count(run.spent, 'credit'),
            Held: run.held > 0 && count(run.held, 'credit'),
            'Part of': linkTo(run.parent),
            'Retry of': linkTo(run.retryOf),
            'Retried as': linkTo(retry?.id),
            Schedule: run.schedule && <Link href={schedulePath(run.schedule)}>{run.schedule}</Link>,
            Rule: run.rule && <Link href="/settings/rules">{run.rule}</Link>,
            Metadata: Object.keys(run.metadata).length > 0 && <code>{JSON.stringify(run.metadata)}</code>,
            Id: <code>{run.id}</code>,
          }}
        />
        <Section title="Decisions">
          <Loaded query={record}>
            {(events) => (
              <ol className="decisions" aria-label="Decisions">
                {events.filter(isDecision).map((event) => (
                  <li key={event.id}>
                    <small>
                      <strong>{String(event.data.by ?? 'Greenlight')}</strong> · <When at={event.at} />
                    </small>
                    <p className="clamp">{describeEvent(event)}</p>
                  </li>
                ))}
              </ol>
            )}
          </Loaded>
        </Section>
      </aside>
    </div>
  );
}

function Recorded({ run, part }: { run: Run; part: string }) {
  return (
    <Loaded query={useRecord(run)}>
      {(events) => (part === 'record' ? <RecordTable events={events} /> : <Waterfall run={run} events={events} />)}
    </Loaded>
  );
}

function Part({ run, part }: { run: Run; part?: string }) {
  if (part === 'waterfall' || part === 'record') return <Recorded run={run} part={part} />;
  if (part === 'rows') return <BatchRows run={run} />;
  if (part !== 'film') return <Overview run={run} />;
  const [first, ...others] = filmSteps(run);
  return (
    <div className="padded">
      <Board run={run} step={first?.number} />
      {others.map(({ number }) => (
        <Board key={number} run={run} step={number} />
      ))}
    </div>
  );
}

export function RunPage({ id, part }: { id: string; part?: string }) {
  const query = useRun(id);
  const { temporalUi } = useMe();
  const { data: run } = query;
  const path = runPath(id);
  const tabs = {
    [path]: 'Overview',
    ...(run && filmSteps(run).length > 0 && { [`${path}/film`]: 'Film' }),
    ...(run?.plan?.steps.some(({ tool }) => tool === 'recipe.run') && { [`${path}/rows`]: 'Rows' }),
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
      under={['/runs', 'Runs']}
      beside={run && <Status of={run.status} />}
      actions={temporal}
    >
      {run && <Tabs name="Parts of the run" of={tabs} />}
      <Loaded query={query}>{(loaded) => <Part run={loaded} part={part} />}</Loaded>
    </Page>
  );
}
