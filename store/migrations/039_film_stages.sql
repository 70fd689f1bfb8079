-- The stops that a person has passed, and the asset that shows them the first scene at its stop.
alter table films add passed text[] not null default '{}', add preview text;

-- A `replaced` take gave way to one that a person asked for. It plays no part in the film unless they choose it again.
alter table film_takes drop constraint film_takes_state_check,
  add check (state in ('open', 'judged', 'kept', 'forgone', 'replaced'));

create index on films (workspace_id, created_at desc);
