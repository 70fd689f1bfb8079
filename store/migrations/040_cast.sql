-- The characters and places that a workspace keeps across films.
create table cast_entries (
  workspace_id text not null references workspaces,
  kind text not null check (kind in ('character', 'place')),
  -- The name without its letter case or a leading "the".
  key text not null,
  name text not null,
  look text not null default '',
  pictures text[] not null default '{}',
  voice text,
  ambience text,
  primary key (workspace_id, kind, key)
);

-- Their pictures belong to the whole workspace, as the brand's logo does, and so outlive any project.
create function note_cast_pictures() returns trigger language plpgsql as $$
declare
  entry cast_entries := case when tg_op = 'DELETE' then old else new end;
begin
  perform replace_references('brand', concat_ws(' ', entry.workspace_id, entry.kind, entry.key), entry.workspace_id, null,
    case when tg_op = 'DELETE' then '[]' else to_jsonb(entry.pictures) end);
  return null;
end $$;

create trigger refers_to_assets after insert or update of pictures or delete on cast_entries
  for each row execute function note_cast_pictures();

create function cast_of(workspace text) returns json language sql stable as $$
  select coalesce(json_agg(entry), '[]') from (
    select kind, name, look, pictures, voice, ambience from cast_entries where workspace_id = workspace order by kind, key) entry $$;

-- A film keeps the pictures that it was briefed with, whatever becomes of the cast.
create or replace function brief_assets(brief jsonb) returns jsonb language sql immutable as $$
  select values_at(brief, '$.own.id', '$.cast.photo', '$.cast.references[*]', '$.places.references[*]', '$.ownMusic',
    '$.brand.logo', '$.brand.font') $$;
