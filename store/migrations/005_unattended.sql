create table recipes (
  workspace_id text not null references workspaces,
  name text not null,
  version integer not null,
  body json not null,
  saved_by text not null,
  created_at timestamptz not null default clock_timestamp(),
  primary key (workspace_id, name, version)
);
create trigger recipes_are_immutable before update on recipes for each statement execute function refuse_change();

-- The rows of a `recipe.run` step. A row's runs share a chain, in whichever batch they were started.
create table recipe_rows (
  run_id text not null references runs,
  step integer not null,
  number integer not null,
  label text not null,
  slots json not null,
  chain text not null,
  problem text,
  primary key (run_id, step, number)
);

create table schedules (
  id text primary key,
  workspace_id text not null references workspaces,
  rule_id text not null references rules,
  recipe text not null,
  version integer not null,
  timing jsonb not null,
  slots jsonb not null,
  -- How many runs it has made.
  runs integer not null default 0,
  uses_rows boolean not null,
  state text not null default 'active' check (state in ('active', 'paused', 'deleted')),
  created_by text not null,
  created_at timestamptz not null default clock_timestamp(),
  foreign key (workspace_id, recipe, version) references recipes
);
create index on schedules (workspace_id, created_at desc);

create table schedule_rows (
  schedule_id text not null references schedules,
  id text not null,
  position integer not null,
  slots jsonb not null,
  primary key (schedule_id, id)
);

-- An occurrence is bought once, and a row is used once, whatever Temporal repeats.
create table occurrences (
  schedule_id text not null references schedules,
  key text not null,
  at timestamptz not null,
  row_id text,
  run_id text not null references runs,
  primary key (schedule_id, key),
  unique (schedule_id, row_id)
);
create index on occurrences (schedule_id, at desc);
create index on occurrences (run_id);

create view schedule_states as
select s.id, s.workspace_id as workspace, s.rule_id as rule, s.recipe, s.version, s.timing, s.slots,
  case when s.state <> 'deleted' and (s.runs >= (s.timing->>'count')::int or now() > (s.timing->>'until')::timestamptz)
    then 'finished' else s.state end as state,
  s.created_by as by, s.created_at as "createdAt",
  u.most_credits as budget, u.monthly, u.confirmed, u.revoked_at is not null as revoked,
  used_this_month(u.month, u.month_used) as "spentThisMonth", s.runs,
  case when s.uses_rows then (
    select count(*) from schedule_rows w
    where w.schedule_id = s.id and not exists (select from occurrences o where (o.schedule_id, o.row_id) = (s.id, w.id))
  ) end as "rowsLeft"
from schedules s
join rules u on u.id = s.rule_id;
