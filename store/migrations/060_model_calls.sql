-- Calls to a language model that are no run's own. They hold only counts, and outlive an erasure as a run's do.
create table model_calls (
  workspace_id text not null references workspaces,
  -- As in a run's `model_called` event.
  data json not null,
  at timestamptz not null default clock_timestamp()
);
create index on model_calls (at);
