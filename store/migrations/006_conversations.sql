-- A conversation is only a record over ordinary runs.
create table conversations (
  id text primary key,
  workspace_id text not null references workspaces,
  project_id text not null references projects on delete cascade,
  title text not null,
  -- What it was handed by another conversation: goal, decisions and what is left.
  handoff jsonb,
  forked_from text,
  turns integer not null default 0,
  -- Turns up to this one reach the planner only as their decisions.
  compacted_through integer not null default 0,
  used_at timestamptz not null default clock_timestamp()
);
create index on conversations (project_id, used_at desc);
create index on conversations (workspace_id, used_at desc);

-- A fork shares its earlier runs with the conversation that it came from.
create table turns (
  conversation_id text not null references conversations on delete cascade,
  number integer not null,
  run_id text not null references runs,
  -- By a reset. The turn, its revisions and its spend all stay.
  set_aside boolean not null default false,
  words tsvector not null,
  primary key (conversation_id, number)
);
create index on turns (run_id);
create index on turns using gin (words);

create table feedback (
  id text primary key,
  workspace_id text not null references workspaces,
  run_id text references runs,
  aspect text,
  text text,
  given_by text not null,
  given_at timestamptz not null default clock_timestamp()
);
create index on feedback (workspace_id, given_at desc);

-- What a model wrote of a conversation's turns, from the first to `through`.
create table summaries (
  conversation_id text not null references conversations on delete cascade,
  through integer not null,
  text text not null,
  primary key (conversation_id, through)
);
