import { Rows3 } from 'lucide-react';
import { runPath } from '../data/paths.ts';
import { type RowOf, useRead, WATCH_MS } from '../data/read.ts';
import type { Run } from '../data/types.ts';
import { numberOrDash } from '../ui/format.ts';
import { Empty, Loaded } from '../ui/states.tsx';
import { Status } from '../ui/status.tsx';
import { type Column, Table } from '../ui/table.tsx';

const COLUMNS: Column<RowOf<'getRowResults'>>[] = [
  {
    name: 'Row',
    width: 130,
    cell: ({ label, status }) => (
      <>
        <Status of={status} bare /> <span className="cut">{label}</span>
      </>
    ),
  },
  { name: 'Slots', cell: ({ slots }) => Object.values(slots).join(' · ') || '–' },
  { name: 'Result', cell: ({ problem, project }) => problem ?? project },
  { name: 'Credits', width: 90, figure: true, minor: true, cell: ({ spent }) => numberOrDash(spent) },
];

export function BatchRows({ run }: { run: Run }) {
  const query = useRead(
    'getRowResults',
    { run: run.id },
    { every: run.endedAt ? undefined : WATCH_MS, version: run.status, keep: true },
  );
  return (
    <Loaded query={query} empty={<Empty icon={Rows3} title="No row has started" />}>
      {(rows) => (
        <Table
          name="Rows"
          rows={rows}
          columns={COLUMNS}
          keyOf={(row) => `${row.step} ${row.number}`}
          pathOf={(row) => row.run && runPath(row.run)}
        />
      )}
    </Loaded>
  );
}
