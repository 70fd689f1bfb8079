-- What each URL or path in a media cell held when it was last read, so that it is imported again only if it changes.
create table fetched_media (
  workspace_id text not null references workspaces,
  -- A hash, since an address may hold a secret.
  address text not null,
  content text not null,
  asset_id text not null references assets,
  validators jsonb not null,
  primary key (workspace_id, address)
);
create index on fetched_media (asset_id);

-- The rows of a batch that was started from a table. `run_id` is the first run of its chain, so a retry goes on with them.
create table batch_rows (
  run_id text not null references runs,
  number integer not null,
  -- Its id, or else a hash of its values.
  key text not null,
  -- The columns that can name its files.
  cells jsonb not null,
  -- If the batch delivers: the name of its files, with {shape} still in it.
  name text,
  delivered boolean not null default false,
  -- Why it could not be delivered, and in which run. A retry tries again.
  problem text,
  problem_in text,
  primary key (run_id, number)
);

-- A file is entered once it lies ready beside its place, and only the attempt that finds it there moves it in.
create table batch_files (
  run_id text not null,
  number integer not null,
  -- Its name as a disk that ignores case has it.
  folded text not null,
  name text not null,
  shape text not null,
  -- As they were when it was delivered: its asset, and that one's key in storage.
  asset text not null,
  file text not null,
  primary key (run_id, folded),
  foreign key (run_id, number) references batch_rows
);
create index on batch_files (run_id, number);

-- How a schedule gets its rows and delivers their files: see ScheduleOptions. `sealed_feed` is the address that it
-- reads at each occurrence, sealed with GREENLIGHT_SECRET_KEY.
alter table schedules add options jsonb not null default '{}', add sealed_feed text;

-- What a schedule knows of each row that it has put in a batch.
create table feed_rows (
  schedule_id text not null references schedules,
  key text not null,
  name text,
  -- The batch that took it last, and a hash of all that the row was then. That run may since have been erased.
  taken_by text not null,
  taken_as text not null,
  -- The same hash when it was last made and delivered, with its entry in the manifest.
  made_as text,
  entry jsonb,
  primary key (schedule_id, key)
);
create index on feed_rows (taken_by);

create or replace view schedule_states as
select s.id, s.workspace_id as workspace, s.rule_id as rule, s.recipe, s.version, s.timing, s.slots, s.pins,
  case when s.state <> 'deleted' and (s.runs >= (s.timing->>'count')::int or now() > (s.timing->>'until')::timestamptz)
    then 'finished' else s.state end as state,
  s.created_by as by, s.created_at as "createdAt",
  u.most_credits as budget, u.monthly, u.confirmed, u.revoked_at is not null as revoked,
  u.given_by as "approvedBy", u.paused_at is not null as "approvalPaused",
  used_this_month(u.month, u.month_used) as "spentThisMonth", s.runs,
  case when s.uses_rows and s.options->>'each' is distinct from 'all'
    then (select count(*) from unused_rows where schedule_id = s.id) end as "rowsLeft",
  s.options, s.sealed_feed as "sealedFeed"
from schedules s
join rules u on u.id = s.rule_id;

-- The columns that can name a row's files.
alter table schedule_rows add cells jsonb not null default '{}';
create or replace view unused_rows as
select * from schedule_rows w
where not exists (select from occurrences o where (o.schedule_id, o.row_id) = (w.schedule_id, w.id) and returned is null);
