-- Which assets the stored JSON refers to, so that erasure and expiry know what is still needed. Triggers keep it.
create table asset_references (
  -- `holder` is the id of a project, a run, a schedule or, for recipes and the brand, a workspace.
  kind text not null check (kind in ('project', 'export', 'run', 'recipe', 'schedule', 'brand')),
  holder text not null,
  asset_id text not null references assets,
  -- The project that the reference is erased with. Null when it belongs to the whole workspace.
  project_id text references projects,
  primary key (kind, holder, asset_id)
);
create index on asset_references (asset_id);
create index on asset_references (project_id);
create index on feedback (run_id);

-- Those, and the references that are columns of their own.
drop view asset_mentions;
create view asset_uses as
select asset_id, project_id, kind from asset_references
union all select asset_id, project_id, 'purchase' from purchases join runs r on r.id = run_id where asset_id is not null
union all select asset_id, project_id, 'post' from posts join runs r on r.id = run_id
union all select asset_id, asked_in, 'take' from film_takes join films f on f.id = film_id where asset_id is not null;

-- `ids` is an array. One that is not in the workspace's library is left out, as is one that is erased while this waits.
create function add_references(text, holder text, workspace text, project text, ids jsonb) returns void language plpgsql as $$
begin
  if ids = '[]' then return; end if;
  insert into asset_references
    select $1, holder, id, project from (select distinct jsonb_array_elements_text(ids)) wanted (asset),
      lateral (select id from assets where id = asset and workspace_id = workspace for key share) found
    on conflict do nothing;
end $$;

create function replace_references(text, text, workspace text, project text, ids jsonb) returns void language plpgsql as $$
begin
  delete from asset_references where kind = $1 and holder = $2;
  perform add_references($1, $2, workspace, project, ids);
end $$;

-- jsonb refuses two escapes that json allows: NUL and half a surrogate pair. No id has an escape, so all are defused.
create function searchable(document json) returns jsonb language sql immutable as $$
  select replace(document::text, '\u', '\n')::jsonb $$;

create function values_at(document jsonb, variadic paths jsonpath[]) returns jsonb language plpgsql immutable as $$
declare
  path jsonpath;
  matches jsonb := '[]';
begin
  foreach path in array paths loop
    matches := matches || coalesce(jsonb_path_query_array(document, path), '[]');
  end loop;
  return matches;
end $$;

create function brief_assets(brief jsonb) returns jsonb language sql immutable as $$
  select values_at(brief, '$.own.id', '$.cast.photo', '$.ownMusic', '$.brand.logo', '$.brand.font') $$;

-- A tool takes media as a source, which is `{ "asset": id }`, but for a film's own files and photos.
create function input_assets(steps jsonb) returns jsonb language sql immutable as $$
  select values_at(steps, '$.input.*.asset', '$.input.assets[*]', '$.input.characters.photo') $$;

-- The same, and whatever the recipe hands to the slots of another, which may not be saved yet.
create function recipe_inputs(recipe jsonb) returns jsonb language sql immutable as $$
  select input_assets(recipe->'steps') || values_at(recipe, '$.steps.input.slots.value', '$.steps.input.rows.slots.value') $$;

-- As slotKey in domain/recipes/recipe.ts, of a slot's name or its {{placeholder}}.
create function slot_key(name text) returns text language sql immutable as $$
  select regexp_replace(lower(btrim(name, E'{} \t\r\n')), '[\s-]+', '_', 'g') $$;

-- The slots that some version of a recipe declares to be media, or puts where media goes.
create function media_slots(workspace text, recipe text) returns text[] language sql stable as $$
  select array(
    select slot_key(slot) from recipes, searchable(body) saved,
      jsonb_array_elements_text(values_at(saved, '$.slots.keyvalue() ? (@.value.type == "media").key') || recipe_inputs(saved)) slot
    where workspace_id = workspace and name = lower(btrim(recipe))) $$;

create function note_references(revision revisions) returns void language plpgsql as $$
begin
  perform add_references('project', id, workspace_id, id, values_at(searchable(revision.commands),
    '$.items.asset', '$.items.style.font', '$.timeline.tracks.items.asset', '$.timeline.tracks.items.style.font'))
  from projects where id = revision.project_id;
end $$;

create function note_references(run runs) returns void language plpgsql as $$
declare
  steps jsonb := values_at(searchable(run.script), '$.steps[*]') || values_at(searchable(run.plans), '$.steps[*]');
  recipe_steps jsonb := values_at(steps, '$ ? (@.tool == "recipe.run").input');
  ids jsonb := values_at(run.inputs, '$.refs[*]') || input_assets(steps)
    || values_at(steps, '$.effect.order.files[*]', '$.effect.order.asset') || brief_assets(values_at(steps, '$.effect.brief'));
begin
  if recipe_steps <> '[]' then
    ids := ids || to_jsonb(array(
      select slot->>'value' from jsonb_array_elements(recipe_steps) input, media_slots(run.workspace_id, input->>'recipe') media,
        jsonb_array_elements(values_at(input, '$.slots[*]', '$.rows.slots[*]')) slot
      where slot_key(slot->>'name') = any(media)));
  end if;
  perform replace_references('run', run.id, run.workspace_id, run.project_id, ids);
end $$;

create function note_references(step step_results) returns void language plpgsql as $$
begin
  perform add_references('project', project_id, workspace_id, project_id, values_at(step.result, '$.asset', '$.files[*]'))
  from runs where id = step.run_id;
end $$;

-- A film has two projects: the one that it was asked for in, and its own once it is finished.
create function note_references(film films) returns void language plpgsql as $$
begin
  perform add_references('project', id, workspace_id, id,
    brief_assets(searchable(film.brief)) || to_jsonb(array(select asset_id from film_takes where film_id = film.id)))
  from projects where id in (film.asked_in, film.project_id);
end $$;

create function note_references(recipe recipes) returns void language plpgsql as $$
begin
  perform add_references('recipe', recipe.workspace_id, recipe.workspace_id, null, recipe_inputs(searchable(recipe.body)) || to_jsonb(array(
    select value->>'default' from jsonb_each(searchable(recipe.body)->'slots'), media_slots(recipe.workspace_id, recipe.name) media
    where key = any(media))));
end $$;

create function note_references(schedule schedules) returns void language plpgsql as $$
declare
  media text[] := media_slots(schedule.workspace_id, schedule.recipe);
begin
  perform replace_references('schedule', schedule.id, schedule.workspace_id, null, to_jsonb(array(
    select value from (select schedule.slots union all select slots from schedule_rows where schedule_id = schedule.id) given (slots),
      jsonb_each_text(slots)
    where slot_key(key) = any(media))));
end $$;

create function note_references(workspace workspaces) returns void language plpgsql as $$
begin
  perform replace_references('brand', workspace.id, workspace.id, null, values_at(workspace.settings, '$.brand.logo', '$.brand.font'));
end $$;

create function note_row() returns trigger language plpgsql as $$
begin
  perform note_references(new);
  return null;
end $$;

create trigger refers_to_assets after insert on revisions for each row when (new.number > 0) execute function note_row();
create trigger refers_to_assets after insert on runs for each row
  when (new.script is not null or new.inputs->'refs' <> '[]') execute function note_row();
create trigger refers_to_other_assets after update of inputs, script, plans on runs for each row
  when ((old.inputs, old.script::text, old.plans::text) is distinct from (new.inputs, new.script::text, new.plans::text))
  execute function note_row();
create trigger refers_to_assets after insert on step_results for each row
  when (new.result ?| '{asset,files}') execute function note_row();
create trigger refers_to_assets after insert or update of project_id on films for each row execute function note_row();
create trigger refers_to_assets after insert on recipes for each row execute function note_row();
-- `uses_rows` is written after each change to a schedule's rows.
create trigger refers_to_assets after insert or update of slots, version, uses_rows on schedules for each row execute function note_row();
create trigger refers_to_assets after update of settings on workspaces for each row execute function note_row();

select count(note_references(r)) from revisions r where number > 0;
select count(note_references(r)) from runs r where erased_at is null;
select count(note_references(s)) from step_results s where result ?| '{asset,files}';
select count(note_references(f)) from films f;
select count(note_references(r)) from recipes r;
select count(note_references(s)) from schedules s;
select count(note_references(w)) from workspaces w;

-- Exports were only named after their project. An import's id is derived from its name too, which tells them apart.
insert into asset_references
select 'export', p.id, a.id, p.id from assets a
join projects p on (p.workspace_id, p.name) = (a.workspace_id, regexp_replace(a.name, '[.][^.]+$', ''))
where a.id = 'asset_' || left(encode(sha256(convert_to(to_json(array[a.workspace_id, a.file])::text, 'utf8')), 'hex'), 20);
