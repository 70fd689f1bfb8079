-- What only one run may do at a time, such as making a row or writing a file. A lock is free again once its run has ended.
create table run_locks (
  key text primary key,
  run_id text not null references runs on delete cascade
);
create index on run_locks (run_id);

-- A batch whose row waits for another batch's is still running, and needs nobody. Only the last join has changed.
create or replace view run_summaries as
select
  r.id, r.workspace_id as workspace, p.name as project, r.request, r.metadata, r.plans, r.failure,
  case when r.status = 'running' and r.cancelled_by is null and (q.question is not null or w.wait is not null)
    then 'paused' else r.status end as status,
  r.status_since as since, r.created_at as "createdAt", r.ended_at as "endedAt", r.retry_of as "retryOf",
  r.parent_id as parent, r.schedule_id as schedule, r.rule_id as rule,
  r.ceiling, r.held, r.spent, b.available, b.month_left as "monthLeft", q.question, w.wait,
  (select min(queued_since) from purchases where run_id = r.id and money = 'held'
    having bool_and(queued_since is not null)) as "queuedSince",
  seen.at as "workerSeenAt",
  coalesce(seen.at < now() - interval '15 s', true) as "noWorker",
  case when r.ended_at is null then
    (select data->>'text' from events where run_id = r.id and type = 'progress' order by id desc limit 1)
  end as progress,
  (select coalesce(json_agg(json_build_object('number', number, 'run', run_id, 'status', status, 'result', result - 'items')
      order by number), '[]')
    from step_results_by(r.chain, r.created_at)) as outcomes,
  (select coalesce(json_agg(s), '[]') from (
    select step, coalesce(sum(credits) filter (where money = 'charged'), 0) as spent, bool_or(money = 'held') as open
    from purchases where run_id = r.id group by step) s) as spending,
  array(select number from revisions where run_id = r.id and project_id = r.project_id order by number) as revisions,
  array(select (select name from projects where id = made.id)
    from step_results_by(r.chain, r.created_at) s, jsonb_array_elements_text(s.result->'projects') with ordinality made (id, place)
    order by s.number, place) as projects,
  (select coalesce(json_agg(json_build_object('asset', a.id, 'name', a.name, 'file', a.file) order by s.number, place), '[]')
    from step_results_by(r.chain, r.created_at) s,
      jsonb_array_elements_text(coalesce(s.result->'files', jsonb_build_array(s.result->'asset'))) with ordinality made (id, place),
      lateral (select * from assets where id = made.id limit 1) a) as outputs,
  r.status = 'awaiting_approval' and exists (select from brakes where scope in ('*', r.workspace_id)) as "meetsBrake",
  r.status = 'cancelled' and coalesce((
    select type = 'approved' or searchable(data)->>'approvedBy' is not null from events
    where run_id = r.id and type in ('planned', 'approved', 'replanning') order by id desc limit 1), false) as "wasInterrupted"
from runs r
join projects p on p.id = r.project_id
join spendable_credits b on b.workspace_id = r.workspace_id
cross join (select max(seen_at) as at from workers) seen
left join lateral (
  select question || jsonb_build_object('id', id, 'since', asked_at) as question
  from questions where run_id = any(open_runs_under(r.id)) and closed_at is null order by asked_at limit 1
) q on true
left join lateral (
  select json_build_object('since', since, 'credits', credits,
    'key', key,
    'everywhere', exists (select from brakes where scope = '*'),
    'reason', case when reason = 'turn' then reason when exists (select from brakes where scope in ('*', r.workspace_id)) then 'brake' else 'credits' end) as wait
  from waits where run_id = any(open_runs_under(r.id)) and not due and reason <> 'person'
    and (reason <> 'turn' or run_id = r.id) order by since limit 1
) w on true;
