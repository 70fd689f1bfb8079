create table plugins (
  workspace_id text not null references workspaces on delete cascade,
  name text not null,
  pack json not null,
  -- The key whose signature was verified when it was installed. Whether that key is trusted is asked at each use.
  signer text,
  installed_by text not null,
  installed_at timestamptz not null default clock_timestamp(),
  primary key (workspace_id, name)
);
