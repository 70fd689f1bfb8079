create table accounts (
  id text primary key,
  workspace_id text not null references workspaces on delete cascade,
  platform text not null,
  name text not null,
  allowance jsonb not null,
  -- The app's secret and the tokens, sealed by store/vault.ts.
  sealed text not null,
  problem text,
  connected_by text not null,
  connected_at timestamptz not null default clock_timestamp()
);
create index on accounts (workspace_id);

-- All that planners and people may see of an account.
create view account_facts as
select id, workspace_id as workspace, platform, name, problem,
  allowance->'visibilities' as visibilities, allowance->'mostSeconds' as "mostSeconds"
from accounts;

-- One video for one account. Like a purchase it belongs to a chain of retries, and moves by compare-and-set.
create table posts (
  id text primary key,
  chain text not null,
  step integer not null,
  place integer not null,
  -- The latest run that was confirmed to send it.
  run_id text not null references runs on delete cascade,
  asset_id text not null references assets on delete cascade,
  "order" jsonb not null,
  -- It holds generated media, which the platforms want declared.
  synthetic boolean not null,
  due_at timestamptz,
  state text not null default 'ready' check (state in (
    'ready', 'uploading', 'finishing', 'processing', 'posted', 'unknown', 'failed', 'skipped')),
  since timestamptz not null default clock_timestamp(),
  -- Counts each return to `ready`. A take has at most one upload, and an upload makes at most one post.
  take integer not null default 1,
  -- Sealed, since its address lets anyone finish it.
  upload text,
  remote_id text,
  link text,
  fault jsonb,
  checked_at timestamptz not null default clock_timestamp(),
  unique (chain, step, place),
  check (upload is not null or state not in ('uploading', 'finishing', 'processing'))
);
create index on posts (run_id);
create index on posts (asset_id);
create index on posts (checked_at) where state in ('finishing', 'processing');

create view post_states as
select p.id, p.chain, p.run_id as run, r.workspace_id as workspace, step, place, "order", synthetic, state, take, upload,
  json_build_object('id', a.id, 'name', a.name, 'file', a.file) as asset,
  due_at as "dueAt", ceil(extract(epoch from due_at - clock_timestamp()) * 1000)::bigint as "dueInMs",
  since, (extract(epoch from clock_timestamp() - since) * 1000)::bigint as "ageMs",
  remote_id as "remoteId", link, fault, r.status = 'running' and r.cancelled_by is null as wanted
from posts p join runs r on r.id = p.run_id join assets a on a.id = p.asset_id;
