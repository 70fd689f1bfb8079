-- A figure for the UTC calendar month in `month`, which is zero once that month is over.
create function this_month() returns date language sql stable as $$ select date_trunc('month', now() at time zone 'utc')::date $$;
create function used_this_month(month date, used bigint) returns bigint language sql stable as $$
  select case when month = this_month() then used else 0 end $$;

-- Standing approvals.
create table rules (
  id text primary key,
  workspace_id text not null references workspaces,
  kind text not null check (kind in ('skill', 'amount', 'schedule')),
  skill text,
  most_credits bigint not null,
  monthly bigint not null check (monthly > 0),
  confirmed boolean not null,
  month date not null default this_month(),
  month_used bigint not null default 0,
  given_by text not null,
  given_at timestamptz not null default clock_timestamp(),
  revoked_by text,
  revoked_at timestamptz
);
create index on rules (workspace_id);

create table runs (
  id text primary key,
  workspace_id text not null references workspaces,
  project_id text not null references projects,
  -- The first run of a chain of retries. Purchases and results belong to the chain.
  chain text not null,
  retry_of text unique references runs,
  -- A row of a recipe is a run under the one that was approved. Its credits count toward every run above it.
  parent_id text references runs,
  root_id text not null,
  -- The standing approval that let it run, and the schedule that started it.
  rule_id text references rules,
  schedule_id text,
  request text not null,
  inputs jsonb not null,
  metadata jsonb not null default '{}',
  status text not null default 'planning' check (status in (
    'planning', 'asking', 'awaiting_approval', 'running',
    'completed', 'not_runnable', 'denied', 'expired', 'cancelled', 'failed')),
  status_since timestamptz not null default clock_timestamp(),
  -- Counts each return to planning.
  round integer not null default 1,
  remarks jsonb not null default '[]',
  -- Steps to rehearse in place of asking a planner.
  script json,
  -- The alternatives on the card; once one is approved, that one alone.
  plans json not null default '[]',
  -- What a person said to change a running plan, until it is planned again.
  steer text,
  cancelled_by text,
  failure jsonb,
  ceiling bigint not null default 0,
  held bigint not null default 0 check (held >= 0),
  spent bigint not null default 0 check (spent >= 0),
  created_at timestamptz not null default clock_timestamp(),
  ended_at timestamptz,
  erased_at timestamptz,
  -- When the reconciler last compared it with its workflow.
  checked_at timestamptz not null default clock_timestamp(),
  constraint within_ceiling check (held + spent <= ceiling)
);
create index on runs (workspace_id, created_at desc);
create index on runs (workspace_id, created_at desc) where ended_at is not null and parent_id is null;
create index on runs (chain);
create index on runs (parent_id) where parent_id is not null;
create unique index one_open_run_per_chain on runs (chain) where ended_at is null;
create index on runs (root_id) where ended_at is null;
create index on runs (rule_id) where ended_at is null and rule_id is not null;
create index on runs (checked_at) where ended_at is null;

-- The record. An event with a key is written once, however often its activity repeats.
create table events (
  id bigint generated always as identity primary key,
  run_id text not null references runs,
  key text,
  type text not null,
  data json not null,
  at timestamptz not null default clock_timestamp(),
  unique (run_id, key)
);
create trigger events_are_immutable before update on events for each statement execute function refuse_change();

create table step_results (
  chain text not null,
  number integer not null,
  run_id text not null references runs,
  status text not null check (status in ('done', 'skipped', 'dropped')),
  result jsonb not null default '{}',
  primary key (chain, number)
);
create index on step_results (run_id);

create table questions (
  id text primary key,
  run_id text not null references runs,
  question jsonb not null,
  -- The workflow to wake with the answer; null for a question asked while planning.
  workflow_id text,
  answer jsonb,
  asked_at timestamptz not null default clock_timestamp(),
  closed_at timestamptz
);
create index on questions (run_id);
create index on questions ((question->>'topic')) where closed_at is null;

-- Why a workflow of a run is parked. `due` means that the reason has passed and the workflow is being woken.
create table waits (
  run_id text not null references runs,
  key text not null,
  workflow_id text not null,
  reason text not null check (reason in ('credits', 'brake', 'person', 'turn')),
  credits bigint not null default 0,
  due boolean not null default false,
  since timestamptz not null default clock_timestamp(),
  primary key (run_id, key)
);

create index on waits (key);

-- Decisions that must come out the same if their activity runs again, or the workflow is reset.
create table decisions (
  owner text not null,
  key text not null,
  body json not null,
  primary key (owner, key)
);

create table workers (
  id text primary key,
  seen_at timestamptz not null,
  providers text[] not null
);
