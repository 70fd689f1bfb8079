-- One index for each filter, so that a page costs the same however many runs are stored.
create index on runs (workspace_id, status, created_at desc) where parent_id is null;
create index on runs (workspace_id, created_at desc) where parent_id is null and ended_at is null;
create index on runs (workspace_id, (inputs->>'by'), created_at desc) where parent_id is null;
create index on runs (project_id, created_at desc);
create index on runs (schedule_id, created_at desc) where schedule_id is not null;
create index on runs (workspace_id, spent) where parent_id is null;
create index on runs using gin (metadata jsonb_path_ops) with (fastupdate = off) where metadata <> '{}';
create index on events (at) where type = 'model_called';

-- The ids of a page of runs, newest first. It is planned for each call, so that a filter that is not given drops
-- out and the others pick their index. `metadata` lists objects, of which a run's must contain one.
create function find_runs(space text, filter jsonb, most integer) returns text[] language plpgsql stable
set plan_cache_mode = force_custom_plan set jit = off as $$
declare
  shown text := filter->>'status';
  reason text := filter->>'waiting';
  stored text[] := case
    when shown is not null then array[replace(shown, 'paused', 'running')]
    when reason in ('credits', 'brake', 'provider_queue') then '{running}'
    when filter ? 'retriable' then '{failed,cancelled}' end;
  open boolean := reason is not null or shown in ('running', 'paused') or filter @> '{"open": true}';
  project text;
  cursor_at timestamptz;
  shapes jsonb[] := array(select jsonb_array_elements(filter->'metadata'));
begin
  if filter ? 'project' then
    select id into project from projects where workspace_id = space and name = filter->>'project';
    if not found then return '{}'; end if;
  end if;
  if filter ? 'before' then
    select created_at into cursor_at from runs where workspace_id = space and id = filter->>'before';
    if not found then return '{}'; end if;
  end if;
  return array(
    select r.id from runs r
    where r.workspace_id = space and r.parent_id is null and r.erased_at is null
      and (stored is null or r.status = stored[1] or r.status = stored[2])
      and (open is not true or r.ended_at is null)
      and (not filter @> '{"open": false}' or r.ended_at is not null)
      and (project is null or r.project_id = project)
      and (not filter ? 'member' or r.inputs->>'by' = filter->>'member')
      and (not filter ? 'schedule' or r.schedule_id = filter->>'schedule')
      and (not filter ? 'metadata' or (r.metadata <> '{}' and r.metadata @> any(shapes)))
      and (not filter ? 'since' or r.created_at >= (filter->>'since')::timestamptz)
      and (not filter ? 'until' or r.created_at < (filter->>'until')::timestamptz)
      and (not filter ? 'minCredits' or r.spent >= (filter->>'minCredits')::bigint)
      and (not filter ? 'maxCredits' or r.spent <= (filter->>'maxCredits')::bigint)
      and (cursor_at is null or (r.created_at <= cursor_at and (r.created_at < cursor_at or r.id < filter->>'before')))
      and (not filter ? 'retriable' or (r.status in ('failed', 'cancelled') and not exists (select from runs where retry_of = r.id)))
      and (shown is null or shown not in ('running', 'paused') or shown = (select status from run_summaries where id = r.id))
      and (reason is null or (
        select case when reason = 'any' then why is not null else why = reason end
        from run_summaries s, lateral (select case
          when s.question is not null or s.status = 'awaiting_approval' then 'person'
          when s.wait is not null then s.wait->>'reason'
          when s."noWorker" then 'no_worker'
          when s."queuedSince" is not null then 'provider_queue' end as why) waiting
        where s.id = r.id))
    order by r.created_at desc, r.id desc limit most);
end $$;
