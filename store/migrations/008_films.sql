-- A film belongs to a chain of retries, like its purchases, so a retry carries on with the same board and takes.
create table films (
  id text primary key,
  workspace_id text not null references workspaces,
  chain text not null,
  step integer not null,
  -- The project that it was asked for in.
  asked_in text not null references projects,
  brief json not null,
  -- The board, less its shots.
  head json not null,
  director text not null check (director in ('model', 'offline', 'kept')),
  -- Counts the times that the board has been put to a person; `remark` is what to tell them this time.
  round integer not null default 1,
  remark text,
  approved boolean not null default false,
  -- A change of direction that a person has yet to apply or turn down.
  steer json,
  project_id text references projects,
  created_at timestamptz not null default clock_timestamp(),
  finished_at timestamptz
);
create index on films (chain);
create index on films (asked_in, finished_at desc);
create index on films (project_id);
create index on films (workspace_id, finished_at desc) where finished_at is not null;

create table film_shots (
  film_id text not null references films,
  number integer not null check (number > 0),
  shot json not null,
  state text not null default 'open' check (state in ('open', 'made', 'dropped')),
  -- Its picture has been ordered, so it can no longer be steered; or it waits for the answer to a steer.
  begun boolean not null default false,
  held boolean not null default false check (not (held and begun)),
  encoded boolean not null default false,
  primary key (film_id, number)
);
create index on film_shots (film_id, number) where state = 'open';

-- Every piece's first take is written when the board is approved. The sum of `credits` is therefore all that the
-- film has spent or still has to, and only what is left of the budget beyond it can go to a retake.
create table film_takes (
  film_id text not null references films,
  -- 0 for the film's music and reference stills.
  shot integer not null,
  part text not null,
  take integer not null,
  -- Null for a person's own photo, which is framed and not bought.
  need json,
  credits bigint not null check (credits >= 0),
  state text not null default 'open' check (state in ('open', 'judged', 'kept', 'forgone')),
  asset_id text references assets,
  verdict json,
  -- The question about it that has not been acted on yet.
  question_id text,
  primary key (film_id, shot, part, take)
);
create index on film_takes (asset_id);
create unique index one_kept_take on film_takes (film_id, shot, part) where state = 'kept';
create index on film_takes (film_id) where question_id is not null;
