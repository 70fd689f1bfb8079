import { Rows3 } from 'lucide-react';
import { runPath } from '../data/paths.ts';
import { POLL_MS, type RowOf, useApiQuery } from '../data/queries.ts';
import type { Run } from '../data/types.ts';
import { numberOrDash } from '../ui/format.ts';
import { EmptyState, QueryView } from '../ui/states.tsx';
import { Status } from '../ui/status.tsx';
import { type Column, Table } from '../ui/table.tsx';

const COLUMNS: Column<RowOf<'getRowResults'>>[] = [
  {
    name: 'Row',
    width: 130,
    cell: ({ label, status }) => (
      <>
        <Status status={status} iconOnly /> <span className="truncate">{label}</span>
      </>
    ),
  },
  { name: 'Slots', cell: ({ slots }) => Object.values(slots).join(' · ') || '–' },
  { name: 'Result', cell: ({ problem, project }) => problem ?? project },
  { name: 'Credits', width: 90, numeric: true, desktopOnly: true, cell: ({ spent }) => numberOrDash(spent) },
];

export function BatchRows({ run }: { run: Run }) {
  const query = useApiQuery(
    'getRowResults',
    { run: run.id },
    { pollMs: run.endedAt ? undefined : POLL_MS, version: run.status, keepPrevious: true },
  );
  return (
    <QueryView query={query} empty={<EmptyState icon={Rows3} title="No row has started" />}>
      {(rows) => (
        <Table
          name="Rows"
          rows={rows}
          columns={COLUMNS}
          getKey={(row) => `${row.step} ${row.number}`}
          getPath={(row) => row.run && runPath(row.run)}
        />
      )}
    </QueryView>
  );
}
