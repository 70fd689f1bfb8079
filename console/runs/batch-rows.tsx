import { Download, Rows3, Sheet } from 'lucide-react';
import { runPath } from '../data/paths.ts';
import { liveWhileOpen, type RowOf, useApi } from '../data/queries.ts';
import type { Run } from '../data/types.ts';
import { inConsoleWords } from '../data/wording.ts';
import { numberOrDash } from '../ui/format.ts';
import { EmptyState, QueryView } from '../ui/states.tsx';
import { StatusName } from '../ui/status.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { BatchGrid, keyOfRow, wordsOfRow } from './batch-grid.tsx';
import { WaitingNotice } from './waiting.tsx';

const COLUMNS: Column<RowOf<'getRowResults'>>[] = [
  { name: 'Row', width: 130, cell: ({ label, status }) => <StatusName status={status} name={label} /> },
  { name: 'Slots', cell: (row) => wordsOfRow(row) || '–' },
  { name: 'Result', cell: ({ problem, project }) => (problem ? inConsoleWords(problem) : project) },
  { name: 'Credits', width: 90, numeric: true, desktopOnly: true, cell: ({ spent }) => numberOrDash(spent) },
];

const asTable = (rows: RowOf<'getRowResults'>[]) => (
  <Table name="Rows" rows={rows} columns={COLUMNS} getKey={keyOfRow} getPath={({ run }) => run && runPath(run)} />
);

export const BatchDownloads = ({ run }: { run: string }) => (
  <div className="row">
    <a className="button" href={`/v1${runPath(run)}/results.zip`} download>
      <Download /> Download all
    </a>
    <a className="button" href={`/v1${runPath(run)}/results.csv`} download>
      <Sheet /> Results as CSV
    </a>
  </div>
);

export const BatchRows = ({ run }: { run: Run }) => (
  <>
    <div className="above-table stack">
      {run.waiting && <WaitingNotice waiting={run.waiting} />}
      {run.endedAt && <BatchDownloads run={run.id} />}
    </div>
    <QueryView
      query={useApi('getRowResults', { run: run.id }, liveWhileOpen(run))}
      empty={<EmptyState icon={Rows3} title="No row has started" />}
    >
      {(rows) => <BatchGrid rows={rows} table={asTable} />}
    </QueryView>
  </>
);
