create table documents (
  workspace_id text not null references workspaces,
  name text not null,
  characters integer not null,
  saved_at timestamptz not null default clock_timestamp(),
  primary key (workspace_id, name)
);

create table passages (
  workspace_id text not null,
  document text not null,
  position integer not null,
  heading text not null,
  body text not null,
  terms tsvector not null generated always as (
    setweight(to_tsvector('english', translate(document, '._-', '   ') || ' ' || heading), 'B') || to_tsvector('english', body)
  ) stored,
  primary key (workspace_id, document, position),
  foreign key (workspace_id, document) references documents on delete cascade
);
create index on passages using gin (terms);
