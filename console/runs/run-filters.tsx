import { ListFilter, X } from 'lucide-react';
import { useSearchParams } from 'wouter';
import type { InputOf } from '../../client/http.ts';
import { FINAL_STATUSES } from '../../domain/runs/run.ts';
import { WAIT_LABELS } from '../data/labels.ts';
import { FormButton } from '../ui/dialog.tsx';
import { Field, Options } from '../ui/fields.tsx';
import { statusLabel } from '../ui/status.tsx';

const STATUSES = Object.fromEntries(
  ['planning', 'asking', 'awaiting_approval', 'running', 'paused', ...FINAL_STATUSES].map((status) => [
    status,
    statusLabel(status),
  ]),
);
const { turn: _turn, time: _time, ...WAIT_FILTERS } = WAIT_LABELS;

const TEXT_FILTERS = {
  project: { label: 'Project', type: 'text' },
  member: { label: 'Started by', type: 'text' },
  since: { label: 'From (UTC)', type: 'date' },
  until: { label: 'Before (UTC)', type: 'date' },
  minCredits: { label: 'Credits, at least', type: 'number' },
  maxCredits: { label: 'Credits, at most', type: 'number' },
  schedule: { label: 'Schedule id', type: 'text' },
};

/** The filter is kept in the URL, so that a view can be shared. */
export function useFilter() {
  const [params, setParams] = useSearchParams();
  const given = Object.fromEntries(
    [...params].filter(([name]) => name in TEXT_FILTERS || name === 'status' || name === 'waiting'),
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
        <Options options={{ '': 'Any status', ...STATUSES }} />
      </select>
      <select
        aria-label="Waiting"
        value={given.waiting ?? ''}
        onChange={({ target }) => change({ waiting: target.value })}
      >
        <Options options={{ '': 'Any wait', any: 'Not moving', ...WAIT_FILTERS }} />
      </select>
      <FormButton
        button={{ icon: ListFilter, children: 'Filter' }}
        title="Filter runs"
        submit="Apply"
        action={(values) =>
          change(Object.fromEntries(Object.keys(TEXT_FILTERS).map((name) => [name, values.text(name)])))
        }
      >
        <div className="field-grid">
          {Object.entries(TEXT_FILTERS).map(([name, field]) => (
            <Field key={name} name={name} defaultValue={given[name]} {...field} />
          ))}
        </div>
      </FormButton>
      {Object.entries(TEXT_FILTERS).map(
        ([name, field]) =>
          given[name] && (
            <button
              key={name}
              type="button"
              className="chip"
              title="Remove this filter"
              onClick={() => change({ [name]: '' })}
            >
              <span className="truncate">{`${field.label}: ${given[name]}`}</span> <X />
            </button>
          ),
      )}
    </div>
  );
}
