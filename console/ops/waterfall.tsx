import { Activity } from 'lucide-react';
import { useMemo } from 'react';
import { useRead, WATCH_MS } from '../data/read.ts';
import type { Run, RunEvent } from '../data/types.ts';
import { duration, numberOrDash } from '../ui/format.ts';
import { Empty, Loaded } from '../ui/states.tsx';
import { lookOf, Status } from '../ui/status.tsx';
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
          <Status of={status} bare /> <span className="cut">{name}</span>
        </span>
      ),
    },
    {
      name: `0 to ${duration(whole / 1000)}`,
      cell: ({ start, end, status, nested }) => (
        <span className="lane">
          <i
            data-tone={lookOf(status)[1]}
            data-nested={nested}
            style={{ left: percent(start - from), width: percent(end - start) }}
          />
        </span>
      ),
    },
    { name: 'Took', width: 96, figure: true, cell: ({ start, end }) => duration(Math.max(0, end - start) / 1000) },
    { name: 'Retries', width: 72, figure: true, minor: true, cell: ({ retries }) => numberOrDash(retries) },
    { name: 'Credits', width: 80, figure: true, minor: true, cell: ({ credits }) => numberOrDash(credits) },
  ];
}

export function Waterfall({ run, events }: { run: Run; events: RunEvent[] }) {
  const live = { every: run.endedAt ? undefined : WATCH_MS, version: run.status, keep: true };
  const jobs = useRead('listJobs', { run: run.id, pieces: true }, live);
  const children = useRead('listChildRuns', { run: run.id }, live).data;
  const spans = useMemo(
    () => jobs.data && spansOf(run, events, jobs.data, children ?? []),
    [run, events, jobs.data, children],
  );
  return (
    <Loaded query={{ ...jobs, data: spans }} empty={<Empty icon={Activity} title="Nothing has happened yet" />}>
      {(rows) => (
        <Table
          name="Waterfall"
          rows={rows}
          columns={columnsFor(rows)}
          keyOf={({ key }) => key}
          pathOf={({ path }) => path ?? null}
        />
      )}
    </Loaded>
  );
}
