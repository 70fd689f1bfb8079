-- Changes to who may do what. They take their ids from the runs' record, so that the audit is one ordered list.
create table workspace_events (
  id bigint primary key default nextval(pg_get_serial_sequence('events', 'id')),
  workspace_id text not null references workspaces,
  type text not null,
  data json not null,
  at timestamptz not null default clock_timestamp()
);
create index on workspace_events (workspace_id, id);
create trigger workspace_events_are_immutable before update on workspace_events
  for each statement execute function refuse_change();
