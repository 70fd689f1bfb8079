import { Activity } from 'lucide-react';
import { runPath } from '../data/paths.ts';
import { usePagedApi } from '../data/queries.ts';
import type { Run } from '../data/types.ts';
import { elapsed, numberOrDash } from '../ui/format.ts';
import { Page } from '../ui/page.tsx';
import { RelativeTime } from '../ui/relative-time.tsx';
import { EmptyState } from '../ui/states.tsx';
import { StatusName, statusLabel } from '../ui/status.tsx';
import { type Column, QueryTable } from '../ui/table.tsx';
import { RunFilters, useFilter } from './run-filters.tsx';

const timeTaken = ({ createdAt, endedAt }: Run) => (endedAt ? elapsed(createdAt, endedAt) : '–');

const COLUMNS: Column<Run>[] = [
  { name: 'Request', cell: ({ request, status }) => <StatusName status={status} name={request} /> },
  { name: 'Status', width: 140, desktopOnly: true, cell: ({ status }) => statusLabel(status) },
  { name: 'Project', width: 180, desktopOnly: true, cell: ({ project }) => project },
  { name: 'Credits', width: 80, numeric: true, desktopOnly: true, cell: ({ spent }) => numberOrDash(spent) },
  { name: 'Took', width: 110, numeric: true, desktopOnly: true, cell: timeTaken },
  { name: 'Started', width: 96, numeric: true, cell: ({ createdAt }) => <RelativeTime at={createdAt} /> },
];

export function RunsPage() {
  const { given, filter } = useFilter();
  const pages = usePagedApi('listRuns', filter, 'id');
  const filtered = Object.keys(given).length > 0;
  const emptyState = (
    <EmptyState icon={Activity} title={filtered ? 'No run matches' : 'No runs yet'}>
      {filtered
        ? 'Take a filter away to see more.'
        : 'Every request becomes a run, with a record of what it did and cost.'}
    </EmptyState>
  );
  return (
    <Page title="Runs">
      <RunFilters />
      <QueryTable
        name="Runs"
        {...pages}
        empty={emptyState}
        columns={COLUMNS}
        getKey={({ id }) => id}
        getPath={({ id }) => runPath(id)}
      />
    </Page>
  );
}
