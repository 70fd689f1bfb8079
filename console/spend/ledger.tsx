import { ReceiptText } from 'lucide-react';
import { signedAmount } from '../../domain/purchases/funds.ts';
import { runPath } from '../data/paths.ts';
import { type RowOf, usePagedApi } from '../data/queries.ts';
import { dateTime, dollars, humanize, number } from '../ui/format.ts';
import { EmptyState } from '../ui/states.tsx';
import { Tag } from '../ui/status.tsx';
import { type Column, QueryTable } from '../ui/table.tsx';

const TONES: Record<string, string> = { grant: 'good', charge: 'info' };

const COLUMNS: Column<RowOf<'listLedger'>>[] = [
  { name: 'Entry', width: 110, cell: ({ kind }) => <Tag tone={TONES[kind]} text={humanize(kind)} /> },
  {
    name: 'For',
    cell: ({ note, model, confirmed, kind }) =>
      `${note ?? model ?? ''}${kind === 'charge' && confirmed === false ? ' (unconfirmed)' : ''}`,
  },
  { name: 'Provider’s job', desktopOnly: true, cell: ({ job }) => job && <code title={job}>{job}</code> },
  {
    name: 'Provider’s cost',
    width: 120,
    numeric: true,
    desktopOnly: true,
    cell: ({ providerMicros, kind }) => (providerMicros && kind === 'charge' ? dollars(providerMicros / 1e6) : '–'),
  },
  { name: 'Credits', width: 84, numeric: true, cell: signedAmount },
  { name: 'Available', width: 100, numeric: true, desktopOnly: true, cell: ({ available }) => number(available) },
  { name: 'Time', width: 190, numeric: true, desktopOnly: true, cell: ({ at }) => dateTime(at) },
];

export function Ledger() {
  const pages = usePagedApi('listLedger', {}, 'id');
  const emptyState = (
    <EmptyState icon={ReceiptText} title="The ledger is empty">
      Every grant, hold, charge and release is listed here.
    </EmptyState>
  );
  return (
    <QueryTable
      name="Ledger"
      {...pages}
      empty={emptyState}
      columns={COLUMNS}
      getKey={({ id }) => id}
      getPath={({ run }) => run && runPath(run)}
    />
  );
}
