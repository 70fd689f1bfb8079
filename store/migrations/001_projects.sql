create function refuse_change() returns trigger language plpgsql as $$
begin
  raise exception '% is append-only', tg_table_name;
end $$;

create table workspaces (
  id text primary key,
  -- Only what differs from the defaults.
  settings jsonb not null default '{}',
  -- Calls a minute for each key, where they differ from the defaults. Only an operator sets them.
  rates jsonb not null default '{}',
  created_at timestamptz not null default now(),
  erased_at timestamptz
);

create table assets (
  id text primary key,
  workspace_id text not null references workspaces,
  name text not null,
  file text not null,
  facts jsonb not null,
  origin jsonb,
  -- The files that it was imported from, so that an export never overwrites one.
  sources text[] not null default '{}',
  -- Speech and playbacks are left out of the library, and expire.
  unlisted boolean not null default false,
  created_at timestamptz not null default clock_timestamp()
);
create index on assets (workspace_id, created_at desc);
create index on assets (created_at) where unlisted;

-- Those of a JSON array of ids that are in the workspace. Each is found by its key, however large the library is.
create function assets_among(workspace text, ids jsonb) returns json language plpgsql stable as $$
begin
  return (
    select coalesce(json_agg(asset), '[]') from jsonb_array_elements_text(ids) wanted,
      lateral (select id, name, file, facts, origin from assets where id = wanted and workspace_id = workspace limit 1) asset);
end $$;

create table analyses (
  asset_id text not null references assets,
  kind text not null,
  body json not null,
  primary key (asset_id, kind)
);

create table projects (
  id text primary key,
  workspace_id text not null references workspaces,
  name text not null,
  revision integer not null default 0,
  saved_at timestamptz not null default clock_timestamp(),
  created_at timestamptz not null default clock_timestamp(),
  unique (workspace_id, name)
);
create index on projects (workspace_id, saved_at desc, name desc);

-- Revision 0 is the empty timeline. `timeline` is what replaying `commands` gives, kept so that reads need not.
create table revisions (
  project_id text not null references projects,
  number integer not null,
  author text not null,
  run_id text,
  summary text not null,
  commands json not null,
  timeline json not null,
  hash text not null,
  diff json not null,
  created_at timestamptz not null default clock_timestamp(),
  primary key (project_id, number)
);
create index on revisions (run_id) where run_id is not null;
create trigger revisions_are_immutable before update on revisions for each statement execute function refuse_change();
