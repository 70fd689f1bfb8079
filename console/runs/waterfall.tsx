import { Activity } from 'lucide-react';
import { useMemo } from 'react';
import { liveWhileOpen, useApi } from '../data/queries.ts';
import type { Run, RunEvent } from '../data/types.ts';
import { duration, numberOrDash } from '../ui/format.ts';
import { EmptyState, QueryView } from '../ui/states.tsx';
import { StatusName, statusStyle } from '../ui/status.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { type Span, spansOf } from './spans.ts';

function columnsFor(spans: Span[]): Column<Span>[] {
  const from = spans[0]?.start ?? 0;
  const whole = spans.reduce((last, { end }) => Math.max(last, end), from + 1) - from;
  const percent = (milliseconds: number) => `${(100 * milliseconds) / whole}%`;
  return [
    {
      name: 'Step',
      cell: ({ name, status, nested }) => (
        <span className="row nowrap" data-nested={nested} title={name}>
          <StatusName status={status} name={name} />
        </span>
      ),
    },
    {
      name: `0 to ${duration(whole / 1000)}`,
      cell: ({ start, end, status, nested }) => (
        <span className="lane">
          <i
            data-tone={statusStyle(status)[1]}
            data-nested={nested}
            style={{ left: percent(start - from), width: percent(end - start) }}
          />
        </span>
      ),
    },
    { name: 'Took', width: 96, numeric: true, cell: ({ start, end }) => duration(Math.max(0, end - start) / 1000) },
    { name: 'Retries', width: 72, numeric: true, desktopOnly: true, cell: ({ retries }) => numberOrDash(retries) },
    { name: 'Credits', width: 80, numeric: true, desktopOnly: true, cell: ({ credits }) => numberOrDash(credits) },
  ];
}

export function Waterfall({ run, events }: { run: Run; events: RunEvent[] }) {
  const jobs = useApi('listJobs', { run: run.id, pieces: true }, liveWhileOpen(run));
  const children = useApi('listChildRuns', { run: run.id }, liveWhileOpen(run)).data;
  const spans = useMemo(
    () => jobs.data && spansOf(run, events, jobs.data, children ?? []),
    [run, events, jobs.data, children],
  );
  return (
    <QueryView query={{ ...jobs, data: spans }} empty={<EmptyState icon={Activity} title="Nothing has happened yet" />}>
      {(rows) => (
        <Table
          name="Waterfall"
          rows={rows}
          columns={columnsFor(rows)}
          getKey={({ key }) => key}
          getPath={({ path }) => path ?? null}
        />
      )}
    </QueryView>
  );
}
