-- The database as it was when a worker last made sure that it had not been restored from a backup. Loading a dump gives
-- tables new oids and rows a new xmin. Putting older files back changes neither, but takes a restart.
create table database_check (table_oid bigint not null, written_by xid8 not null, server_start timestamptz not null);
insert into database_check values ('purchases'::regclass::oid, pg_current_xact_id(), '-infinity');

-- Counts the marks left in storage that name no purchase: see store/runs/restores.ts.
create table storage_marks (count bigint not null);
insert into storage_marks values (0);

create view checked_database as
  select not reloaded and server_start = pg_postmaster_start_time() as unchanged, reloaded from (
    select server_start, table_oid <> 'purchases'::regclass::oid::bigint or xmin <> xid(written_by) as reloaded from database_check) c;

-- Whatever was bought or posted between `lost_from` and `lost_until` is missing from this database.
create table restores (
  id integer generated always as identity primary key,
  lost_from timestamptz not null,
  lost_until timestamptz not null default clock_timestamp(),
  -- An operator has said not to wait for jobs that may still be running.
  cleared boolean not null default false
);

-- The restores that a run may be repeating work from: it began before them, or is a schedule's, whose rows were used
-- meanwhile. Providers keep their history for 30 days.
create function restores_affecting(run text) returns setof restores language sql stable as $$
  select * from restores s where lost_until > now() - interval '30 days' and exists (
    select from runs r join runs root on root.id = r.root_id join runs first on first.chain = root.chain
    where r.id = run and (first.created_at < s.lost_until or first.schedule_id is not null))
$$;
