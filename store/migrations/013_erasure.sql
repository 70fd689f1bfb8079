-- The ledger refers to workspaces, runs and purchases, so their rows stay, emptied of all but amounts.

-- What an erasure or an expiry has yet to delete outside Postgres. The reconciler works through it.
create table leftovers (
  kind text not null check (kind in ('file', 'expired', 'workflow')),
  name text not null,
  since timestamptz not null default clock_timestamp(),
  primary key (kind, name)
);
create index on assets (file);

-- Deletes whatever refers to the chosen rows of a table, and whatever refers to that, leaving the `kept` tables
-- alone. It follows the foreign keys, so a table that is added later is erased too.
create function erase_dependents(parent regclass, chosen text, kept regclass[]) returns void language plpgsql as $$
declare
  link record;
  dependent text;
begin
  for link in
    select conrelid::regclass as child,
      (select string_agg(quote_ident(attname), ',' order by array_position(conkey, attnum))
        from pg_attribute where attrelid = conrelid and attnum = any(conkey)) as own,
      (select string_agg(quote_ident(attname), ',' order by array_position(confkey, attnum))
        from pg_attribute where attrelid = confrelid and attnum = any(confkey)) as theirs
    from pg_constraint where contype = 'f' and confrelid = parent and conrelid <> all(kept || parent)
  loop
    dependent := format('(%s) in (select %s from %s where %s)', link.own, link.theirs, parent, chosen);
    perform erase_dependents(link.child, dependent, kept || parent);
    execute format('delete from %s where %s', link.child, dependent);
  end loop;
end $$;

-- Every asset that something still names, and the project that the naming belongs to.
create view asset_mentions as
select workspace_id, project_id, (regexp_matches(body, 'asset_[0-9a-f]{20}', 'g'))[1] as asset from (
  select p.workspace_id, p.id, commands::text from revisions join projects p on p.id = project_id
  union all select workspace_id, project_id, concat(inputs, script, plans) from runs
  union all select workspace_id, project_id, result::text from step_results join runs r on r.id = run_id
  union all select r.workspace_id, project_id, asset_id from purchases join runs r on r.id = run_id
  union all select r.workspace_id, project_id, asset_id from posts join runs r on r.id = run_id
  union all select workspace_id, owner, concat(brief, head, (select string_agg(asset_id, ' ') from film_takes where film_id = f.id))
    from films f, unnest(array[asked_in, coalesce(project_id, asked_in)]) owner
  union all select workspace_id, null, body::text from recipes
  union all select workspace_id, null, concat(slots, (select string_agg(slots::text, ' ') from schedule_rows where schedule_id = s.id))
    from schedules s
  union all select id, null, settings::text from workspaces
) texts (workspace_id, project_id, body);
