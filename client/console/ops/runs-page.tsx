import { Activity, ListFilter, X } from 'lucide-react';
import { useSearchParams } from 'wouter';
import { ENDINGS } from '../../../domain/run.ts';
import type { InputOf } from '../../http/client.ts';
import { runPath } from '../data/paths.ts';
import { usePages } from '../data/read.ts';
import type { Run } from '../data/types.ts';
import { WAITS } from '../run/waiting.tsx';
import { FormButton } from '../ui/dialog.tsx';
import { Field, Options } from '../ui/form.tsx';
import { elapsed, label, number } from '../ui/format.ts';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { lookOf, Status } from '../ui/status.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { When } from '../ui/time.tsx';

const COLUMNS: Column<Run>[] = [
  {
    name: 'Request',
    cell: ({ request, status }) => (
      <>
        <Status of={status} bare /> <span className="cut">{request}</span>
      </>
    ),
  },
  { name: 'Status', width: 140, minor: true, cell: ({ status }) => lookOf(status)[2] ?? label(status) },
  { name: 'Project', width: 180, minor: true, cell: ({ project }) => project },
  { name: 'Credits', width: 80, figure: true, minor: true, cell: ({ spent }) => (spent ? number(spent) : '–') },
  {
    name: 'Took',
    width: 110,
    figure: true,
    minor: true,
    cell: ({ createdAt, endedAt }) => (endedAt ? elapsed(createdAt, endedAt) : '–'),
  },
  { name: 'Started', width: 96, figure: true, cell: ({ createdAt }) => <When at={createdAt} /> },
];

const STATUSES = Object.fromEntries(
  ['planning', 'asking', 'awaiting_approval', 'running', 'paused', ...ENDINGS].map((status) => [
    status,
    lookOf(status)[2] ?? label(status),
  ]),
);
const { turn: _turn, time: _time, ...FILTERED_WAITS } = WAITS;

const TYPED = {
  project: { label: 'Project', type: 'text' },
  member: { label: 'Started by', type: 'text' },
  since: { label: 'From (UTC)', type: 'date' },
  until: { label: 'Before (UTC)', type: 'date' },
  minCredits: { label: 'Credits, at least', type: 'number' },
  maxCredits: { label: 'Credits, at most', type: 'number' },
  schedule: { label: 'Schedule id', type: 'text' },
};

/** The filter lives in the address, so that a view can be shared. */
function useFilter() {
  const [params, setParams] = useSearchParams();
  const given = Object.fromEntries(
    [...params].filter(([name]) => name in TYPED || name === 'status' || name === 'waiting'),
  );
  const entries = Object.entries(given).map(([name, value]) => [
    name,
    name.endsWith('Credits') ? Number(value) : value,
  ]);
  const change = (changes: Record<string, string>) =>
    setParams(
      Object.entries({ ...given, ...changes }).filter(([, value]) => value),
      { replace: true },
    );
  return { given, change, filter: Object.fromEntries(entries) as InputOf<'listRuns'> };
}

export function RunsPage() {
  const { given, change, filter } = useFilter();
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
      <div className="filters">
        <select
          aria-label="Status"
          value={given.status ?? ''}
          onChange={({ target }) => change({ status: target.value })}
        >
          <Options of={{ '': 'Any status', ...STATUSES }} />
        </select>
        <select
          aria-label="Waiting"
          value={given.waiting ?? ''}
          onChange={({ target }) => change({ waiting: target.value })}
        >
          <Options of={{ '': 'Any wait', any: 'Not moving', ...FILTERED_WAITS }} />
        </select>
        <FormButton
          button={{ icon: ListFilter, children: 'Filter' }}
          title="Filter runs"
          submit="Apply"
          act={(values) => change(Object.fromEntries(Object.keys(TYPED).map((name) => [name, values.text(name)])))}
        >
          <div className="pairs">
            {Object.entries(TYPED).map(([name, field]) => (
              <Field key={name} name={name} defaultValue={given[name]} {...field} />
            ))}
          </div>
        </FormButton>
        {Object.entries(TYPED).map(
          ([name, field]) =>
            given[name] && (
              <button
                key={name}
                type="button"
                className="chip"
                title="Remove this filter"
                onClick={() => change({ [name]: '' })}
              >
                <span className="cut">{`${field.label}: ${given[name]}`}</span> <X />
              </button>
            ),
        )}
      </div>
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
