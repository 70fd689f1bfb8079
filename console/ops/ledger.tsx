import { ReceiptText } from 'lucide-react';
import { runPath } from '../data/paths.ts';
import { type RowOf, usePages } from '../data/read.ts';
import { dateTime, dollars, label, number } from '../ui/format.ts';
import { Empty, Loaded } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';

const TONES: Record<string, string> = { grant: 'good', charge: 'info' };

const COLUMNS: Column<RowOf<'listLedger'>>[] = [
  {
    name: 'Entry',
    width: 110,
    cell: ({ kind }) => (
      <span className="tag" data-tone={TONES[kind]}>
        {label(kind)}
      </span>
    ),
  },
  {
    name: 'For',
    cell: ({ note, model, confirmed, kind }) =>
      `${note ?? model ?? ''}${kind === 'charge' && confirmed === false ? ' (unconfirmed)' : ''}`,
  },
  { name: 'Provider’s job', minor: true, cell: ({ job }) => job && <code title={job}>{job}</code> },
  {
    name: 'Provider’s cost',
    width: 120,
    figure: true,
    minor: true,
    cell: ({ providerMicros, kind }) => (providerMicros && kind === 'charge' ? dollars(providerMicros / 1e6) : '–'),
  },
  { name: 'Credits', width: 84, figure: true, cell: ({ credits }) => number(credits) },
  { name: 'Available', width: 100, figure: true, minor: true, cell: ({ available }) => number(available) },
  { name: 'Time', width: 190, figure: true, minor: true, cell: ({ at }) => dateTime(at) },
];

export function Ledger() {
  const { query, more } = usePages('listLedger', {}, 'id');
  const none = (
    <Empty icon={ReceiptText} title="The ledger is empty">
      Every grant, hold, charge and release is listed here.
    </Empty>
  );
  return (
    <Loaded query={query} empty={none}>
      {(rows) => (
        <Table
          name="Ledger"
          {...{ rows, more }}
          columns={COLUMNS}
          keyOf={({ id }) => id}
          pathOf={({ run }) => run && runPath(run)}
        />
      )}
    </Loaded>
  );
}
