-- What code once recognised by its wording becomes fields. No plan's hash covers any of them.
-- Plans and proposals are `json`, so they are rebuilt key by key, which leaves their steps exactly as written.
create function with_key(object json, name text, replacement json) returns json language sql as $$
  select json_object_agg(key, value order by place) from (
    select * from json_each(object) with ordinality as field (key, value, place) where key <> name
    union all select name, replacement, null where replacement is not null) fields
$$;

create function with_blocker_codes(plan json) returns json language sql as $$
  select with_key(plan, 'blockers', coalesce(json_agg(json_build_object('code', 'unknown', 'text', value)), '[]'))
  from json_array_elements_text(plan->'blockers')
$$;

create function with_notes_problem(plan json) returns json language sql as $$
  select with_key(
    with_key(plan, 'flags', coalesce(json_agg(value) filter (where not about_notes), '[]')),
    'notesProblem', to_json(max(value) filter (where about_notes)))
  from json_array_elements_text(plan->'flags'), starts_with(value, 'Your notes were not applied, ') as about_notes
$$;

create function with_question_fields(question jsonb) returns jsonb language sql as $$
  select question || jsonb_strip_nulls(jsonb_build_object(
    'about', case when question->>'topic' ~ '^(target|order):' then found[1] end,
    'truncated', found[2]::int > jsonb_array_length(question->'options'),
    'firstText', case when question->>'topic' ~ '^(target|order|clause):'
      then substring(question->>'text' from '^(.*?) The answer "') end))
  from regexp_match(question->>'text', '^(".*?"): (?:(\d+) items fit|an earlier step changes)') as found
$$;

update runs set plans = (select json_agg(with_notes_problem(with_blocker_codes(value))) from json_array_elements(plans))
where exists (select from json_array_elements(plans)
  where json_array_length(value->'blockers') + json_array_length(value->'flags') > 0);

update runs set script = with_key(with_notes_problem(script), 'notesProblem', null)
where json_array_length(script->'flags') > 0;

update runs set remarks = (
  select jsonb_agg(case when value->>'kind' = 'answer'
    then jsonb_set(value, '{question}', with_question_fields(value->'question')) else value end)
  from jsonb_array_elements(remarks))
where remarks @> '[{"kind": "answer"}]';

update questions set question = with_question_fields(question) where workflow_id is null;

update decisions set body = with_key(with_blocker_codes(body), 'question', with_question_fields((body->'question')::jsonb)::json)
where starts_with(key, 'proposal ');

drop function with_key, with_blocker_codes, with_notes_problem, with_question_fields;

create or replace function announce_status() returns trigger language plpgsql as $$
begin
  if not exists (select from webhooks where workspace_id = new.workspace_id) then return null; end if;
  if new.status = 'awaiting_approval' then
    perform announce(new.id, 'run.needs_person', jsonb_build_object('reason', 'approval', 'plan', (
      select jsonb_object_agg(key, value) from json_each(new.plans->0) where key in ('hash', 'summary', 'cost', 'confirmations'))));
  elsif new.status = 'completed' then
    perform announce(new.id, 'run.completed', '{}');
  elsif new.status in ('failed', 'not_runnable') then
    perform announce(new.id, 'run.failed', jsonb_build_object('reason', coalesce(new.failure->>'reason', new.plans->0->'blockers'->0->>'text')));
  else
    perform announce(new.id, 'run.stopped', '{}');
  end if;
  return null;
end $$;
