-- The chains in which one row has been made. A row keeps its identity when its recipe, its template or its values
-- change, which is how it finds what it has bought. An entry is erased with its chain's project.
create table row_chains (
  identity text not null,
  chain text not null,
  project_id text not null references projects,
  created_at timestamptz not null default clock_timestamp(),
  primary key (identity, chain)
);
create index on row_chains (project_id);

create function result_is_kept(result jsonb) returns boolean language sql stable as $$
  select exists (select from assets where id = result->>'asset') and not exists (
    select from jsonb_array_elements_text(result->'projects') made (id) where not exists (select from projects where id = made.id)) $$;
