-- Encoded segments and sound that any worker may use. An entry is erased with the project or asset that it was made for.
create table cache_entries (
  id text primary key default gen_random_uuid(),
  workspace_id text not null references workspaces,
  project_id text references projects,
  asset_id text references assets on delete cascade,
  name text not null,
  bytes bigint not null,
  -- The row is written before its file, so a file with no row is always safe to delete.
  stored boolean not null default false,
  used_at timestamptz not null default now()
);
create index on cache_entries (workspace_id, name);
create index on cache_entries (project_id);
create index on cache_entries (asset_id) where asset_id is not null;

alter table leftovers drop constraint leftovers_kind_check,
  add constraint leftovers_kind_check check (kind in ('file', 'expired', 'workflow', 'renders', 'cached'));

create function queue_cached_files() returns trigger language plpgsql as $$
begin
  insert into leftovers (kind, name) select 'cached', id from gone on conflict do nothing;
  return null;
end $$;
create trigger queue_files after delete on cache_entries
  referencing old table as gone for each statement execute function queue_cached_files();

-- What the parts of a spread render work from. While it is in use, the entries that it names are not evicted.
create table render_plans (
  id text primary key,
  workspace_id text not null references workspaces,
  project_id text references projects,
  asset_id text references assets on delete cascade,
  entries text[] not null,
  job json not null,
  used_at timestamptz not null default now()
);

-- Each machine empties its own render cache when it sees that this has changed.
create table last_erasure (token text not null);
insert into last_erasure values ('');

-- The workers that poll the media queue. Only those with the same `encoder` make segments that may be joined.
create table media_workers (
  id text primary key,
  encoder text not null,
  slots integer not null,
  media_only boolean not null,
  workflow_version integer not null,
  seen_at timestamptz not null
);
