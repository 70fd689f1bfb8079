create table members (
  workspace_id text not null references workspaces,
  name text not null,
  role text not null check (role in ('viewer', 'editor', 'approver', 'admin', 'operator')),
  created_at timestamptz not null default clock_timestamp(),
  primary key (workspace_id, name)
);

-- Only the SHA-256 of a secret is kept. A link works once, and becomes a session.
create table credentials (
  id text primary key,
  hash bytea not null unique,
  kind text not null check (kind in ('key', 'link', 'session')),
  workspace_id text not null,
  member text not null,
  -- The key that a link or a session came from. They end with it, and share its rate limits.
  parent text references credentials on delete cascade,
  created_by text not null,
  created_at timestamptz not null default clock_timestamp(),
  expires_at timestamptz,
  foreign key (workspace_id, member) references members on delete cascade
);
create index on credentials (workspace_id, member);
create index on credentials (parent);

-- Unlogged, since a crash may forget a minute's counts, and a read should not wait for the disk.
create unlogged table rate_windows (
  credential text not null,
  rate text not null,
  began timestamptz not null,
  calls integer not null,
  primary key (credential, rate)
);

create table idempotency_keys (
  workspace_id text not null references workspaces,
  key text not null,
  digest text not null,
  -- Null until the first call has finished.
  reply json,
  created_at timestamptz not null default clock_timestamp(),
  primary key (workspace_id, key)
);
create index on idempotency_keys (created_at);

-- Signs download addresses, so that any server process honours those of another.
create table signing_secret (secret text not null);
insert into signing_secret values (gen_random_uuid()::text || gen_random_uuid()::text);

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
