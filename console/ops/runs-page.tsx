import { Activity } from 'lucide-react';
import { runPath } from '../data/paths.ts';
import { usePages } from '../data/read.ts';
import type { Run } from '../data/types.ts';
import { elapsed, numberOrDash } from '../ui/format.ts';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { nameOfStatus, Status } from '../ui/status.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { When } from '../ui/time.tsx';
import { RunFilters, useFilter } from './run-filters.tsx';

const COLUMNS: Column<Run>[] = [
  {
    name: 'Request',
    cell: ({ request, status }) => (
      <>
        <Status of={status} bare /> <span className="cut">{request}</span>
      </>
    ),
  },
  { name: 'Status', width: 140, minor: true, cell: ({ status }) => nameOfStatus(status) },
  { name: 'Project', width: 180, minor: true, cell: ({ project }) => project },
  { name: 'Credits', width: 80, figure: true, minor: true, cell: ({ spent }) => numberOrDash(spent) },
  {
    name: 'Took',
    width: 110,
    figure: true,
    minor: true,
    cell: ({ createdAt, endedAt }) => (endedAt ? elapsed(createdAt, endedAt) : '–'),
  },
  { name: 'Started', width: 96, figure: true, cell: ({ createdAt }) => <When at={createdAt} /> },
];

export function RunsPage() {
  const { given, filter } = useFilter();
  const { query, more } = usePages('listRuns', filter, 'id');
  const filtered = Object.keys(given).length > 0;
  const none = (
    <Empty icon={Activity} title={filtered ? 'No run matches' : 'No runs yet'}>
      {filtered
        ? 'Take a filter away to see more.'
        : 'Every request becomes a run, with a record of what it did and cost.'}
    </Empty>
  );
  return (
    <Page title="Runs">
      <RunFilters />
      <Loaded query={query} empty={none}>
        {(rows) => (
          <Table
            name="Runs"
            {...{ rows, more }}
            columns={COLUMNS}
            keyOf={({ id }) => id}
            pathOf={({ id }) => runPath(id)}
          />
        )}
      </Loaded>
    </Page>
  );
}
