-- The recipe versions and models that a schedule's approval covers. Null on older schedules, until they are next used.
alter table schedules add pins jsonb;

-- An occurrence that could not be made returns its row: to its place, or to the back if the row may be at fault.
alter table occurrences add returned text check (returned in ('in_place', 'to_back')),
  drop constraint occurrences_schedule_id_row_id_key;
create unique index row_is_used_once on occurrences (schedule_id, row_id) where returned is null;
create index on occurrences (schedule_id, row_id) where returned = 'to_back';

create view unused_rows as
select * from schedule_rows w
where not exists (select from occurrences o where (o.schedule_id, o.row_id) = (w.schedule_id, w.id) and returned is null);

-- A row stays used once credits were spent on it, or a person approved it: `retry` finishes it then.
create function return_row() returns trigger language plpgsql as $$
begin
  update occurrences set returned = case
    when new.failure->>'cause' in ('parameters', 'content_policy') then 'to_back'
    when new.status = 'not_runnable' and new.plans->0->'blockers'->0->>'code' <> 'not_configured' then 'to_back'
    else 'in_place' end
  where run_id = new.chain and row_id is not null and not exists (
    select from runs r where chain = new.chain
      and (held + spent > 0 or exists (select from events where run_id = r.id and type = 'approved')));
  return null;
end $$;
create trigger unmade_occurrences_return_rows after update of status on runs for each row
  when (old.status <> new.status and new.status in ('not_runnable', 'failed', 'expired')) execute function return_row();

-- A rule is paused when whoever gave it can no longer approve, until someone takes it over.
alter table rules add paused_at timestamptz;
update rules u set paused_at = now()
where revoked_at is null
  and exists (select from workspace_events where workspace_id = u.workspace_id and at > u.given_at
    and type in ('member_removed', 'member_set') and data->>'member' = u.given_by)
  and not exists (select from members where (workspace_id, name) = (u.workspace_id, u.given_by)
    and role in ('approver', 'admin', 'operator'));

drop view schedule_states;
create view schedule_states as
select s.id, s.workspace_id as workspace, s.rule_id as rule, s.recipe, s.version, s.timing, s.slots, s.pins,
  case when s.state <> 'deleted' and (s.runs >= (s.timing->>'count')::int or now() > (s.timing->>'until')::timestamptz)
    then 'finished' else s.state end as state,
  s.created_by as by, s.created_at as "createdAt",
  u.most_credits as budget, u.monthly, u.confirmed, u.revoked_at is not null as revoked,
  u.given_by as "approvedBy", u.paused_at is not null as "approvalPaused",
  used_this_month(u.month, u.month_used) as "spentThisMonth", s.runs,
  case when s.uses_rows then (select count(*) from unused_rows where schedule_id = s.id) end as "rowsLeft"
from schedules s
join rules u on u.id = s.rule_id;

-- For a run that was started with a key: hashes of the parts of its input that the rest of its row does not keep.
alter table runs add input_hashes jsonb;
-- Of the subtitle file that was last imported as its transcript.
alter table assets add subtitles_hash text;

-- Only an operator releases an operator's brake, or raises a cap past the one that an operator set.
alter table brakes add by_operator boolean not null default false;
alter table workspaces add operator_caps jsonb not null default '{}';

-- Until now only names were recorded. An operator is whoever has not been a member with a lower role.
create temporary view lower_roles as
select workspace_id, name from members where role <> 'operator'
union select workspace_id, data->>'member' from workspace_events where type = 'member_removed' and data->>'role' <> 'operator';

update brakes set by_operator = (scope, pulled_by) not in (table lower_roles);

update workspaces w set operator_caps = (
  select coalesce(jsonb_object_agg(key, value), '{}') from (
    select distinct on (key) key, value from workspace_events, jsonb_each(searchable(data)->'changes')
    where workspace_id = w.id and type = 'settings_changed' and (w.id, data->>'by') not in (table lower_roles)
      and key in ('monthlyCap', 'mostCreditsPerPlan', 'mostStepsPerPlan')
    order by key, id desc) latest
  where jsonb_typeof(value) = 'number' and w.settings->key <= value);

drop view lower_roles;
