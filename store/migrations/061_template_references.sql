-- A template holds its pictures until it is removed. After that, only the schedules and plans that still use it do.
alter table asset_references drop constraint asset_references_kind_check,
  add check (kind in ('project', 'export', 'run', 'recipe', 'schedule', 'brand', 'template'));

create or replace function note_references(template templates) returns void language plpgsql as $$
begin
  perform add_references('template', concat_ws(' ', template.workspace_id, template.name, template.version),
    template.workspace_id, null, values_at(template.refs, '$.*'));
end $$;

-- A plan has the version in a step's input, and a batch has it with its prices. A run that ended short may be retried.
create function release_pictures() returns trigger language plpgsql as $$
begin
  perform add_references('project', project_id, workspace_id, project_id, values_at(new.refs, '$.*')) from runs
  where workspace_id = new.workspace_id and parent_id is null and status not in ('completed', 'not_runnable')
    and jsonb_path_exists(searchable(plans),
      '$.steps[*] ? (@.input.template == $name && @.input.version == $version
        || exists(@.effect.priced.templates.keyvalue() ? (@.key == $name && @.value == $version)))',
      jsonb_build_object('name', new.name, 'version', new.version));
  delete from asset_references where kind = 'template' and holder = concat_ws(' ', new.workspace_id, new.name, new.version);
  return null;
end $$;
create trigger releases_assets after update of removed_at on templates for each row
  when (new.refs <> '{}') execute function release_pictures();

-- A schedule may place its pinned version of a template, or name an earlier one. Once it is deleted it holds nothing.
create or replace function note_references(schedule schedules) returns void language plpgsql as $$
declare
  media text[] := media_slots(schedule.workspace_id, schedule.recipe);
begin
  perform replace_references('schedule', schedule.id, schedule.workspace_id, null, to_jsonb(array(
    select value from (
      select value from (select schedule.slots union all select slots from schedule_rows where schedule_id = schedule.id) given (slots),
        jsonb_each_text(slots)
      where slot_key(key) = any(media)
      union all
      select value from templates, jsonb_each_text(refs)
      where workspace_id = schedule.workspace_id and version <= (schedule.pins->'templates'->>name)::integer) used
    where schedule.state <> 'deleted')));
end $$;
create trigger releases_assets after update of state on schedules for each row
  when (new.state = 'deleted') execute function note_row();

update schedules set sealed_feed = null where state = 'deleted';
delete from asset_references where kind = 'recipe' and holder in (select workspace_id from templates);
select count(note_references(r)) from recipes r where workspace_id in (select workspace_id from templates);
select count(note_references(t)) from templates t;
select count(note_references(s)) from schedules s;
update templates set removed_at = removed_at where removed_at is not null;
