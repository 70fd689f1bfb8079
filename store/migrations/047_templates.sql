-- A removed template keeps its rows, for the plans and schedules that were approved with one of its versions.
create table templates (
  workspace_id text not null references workspaces,
  name text not null,
  version integer not null check (version > 0),
  html text not null,
  -- The asset id of each fixed picture, by its file name.
  refs jsonb not null,
  hash text not null,
  -- Its title, length and slots, so that listing and planning parse nothing.
  facts json not null,
  saved_by text not null,
  created_at timestamptz not null default clock_timestamp(),
  removed_at timestamptz,
  primary key (workspace_id, name, version)
);
create trigger templates_are_immutable before update of name, version, html, refs, hash, facts on templates
  for each statement execute function refuse_change();

-- Its pictures belong to the whole workspace, as a recipe's do.
create function note_references(template templates) returns void language plpgsql as $$
begin
  perform add_references('recipe', template.workspace_id, template.workspace_id, null, values_at(template.refs, '$.*'));
end $$;
create trigger refers_to_assets after insert on templates for each row execute function note_row();

create or replace function note_references(revision revisions) returns void language plpgsql as $$
declare
  items jsonb := values_at(searchable(revision.commands), '$.items[*]', '$.timeline.tracks.items[*]');
begin
  perform add_references('project', id, workspace_id, id, values_at(items, '$.asset', '$.style.font', '$.media.*', '$.font'))
  from projects where id = revision.project_id;
end $$;

-- A template's slots are a list or a map, and a media slot takes a source or a bare id.
create or replace function input_assets(steps jsonb) returns jsonb language sql immutable as $$
  select values_at(steps, '$.input.*.asset', '$.input.assets[*]', '$.input.characters.photo',
    '$ ? (@.tool == "timeline.template" || @.tool == "timeline.editTemplate").input.slots.** ? (@ starts with "asset_")') $$;
