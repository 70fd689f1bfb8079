import { ListFilter, X } from 'lucide-react';
import { useSearchParams } from 'wouter';
import type { InputOf } from '../../client/http.ts';
import { FINAL_STATUSES } from '../../domain/runs/run.ts';
import { WAITS } from '../data/names.ts';
import { FormButton } from '../ui/dialog.tsx';
import { Field, Options } from '../ui/fields.tsx';
import { nameOfStatus } from '../ui/status.tsx';

const STATUSES = Object.fromEntries(
  ['planning', 'asking', 'awaiting_approval', 'running', 'paused', ...FINAL_STATUSES].map((status) => [
    status,
    nameOfStatus(status),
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
export function useFilter() {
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

export function RunFilters() {
  const { given, change } = useFilter();
  return (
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
  );
}
