-- `account` is a fingerprint of the provider's key that the purchase was sent with.
-- `stalled_on` is what keeps it from moving: the key is missing, polls or downloads fail, the provider is failing,
-- or the database was restored.
alter table purchases add account text,
  add stalled_on text check (stalled_on in ('account', 'poll', 'download', 'provider', 'restore')),
  add stall_reason text, add stalled_since timestamptz;

create table failing_providers (
  provider text not null,
  account text not null,
  reason text not null,
  since timestamptz not null default clock_timestamp(),
  failed_probes integer not null default 0,
  probe_at timestamptz not null,
  primary key (provider, account)
);

-- What counts toward a provider's limit. A job that only awaits its download, or is another account's, does not.
create view purchases_at_provider as
  select id, provider, workspace_id, state, queued_since, checked_at, request_digest from purchases
  where state in ('reserved', 'submitting', 'submitted') and (state = 'submitting' or coalesce(stalled_on, '') not in ('account', 'download', 'restore'));

drop function claim_purchase;
-- reserved -> submitting, if spending is allowed and the provider has room. A free place goes to the workspace
-- with the fewest jobs in flight, and within it to whatever has waited longest. A null `places` means no limit.
-- A provider that is failing gets one job at a time, as a probe, and none for `probe_ms` after that.
create function claim_purchase(purchase text, claimant text, body json, body_digest text, places integer,
  buyer text default null, probe_ms integer default 0, searched integer default 0)
returns text language plpgsql as $$
declare
  mine purchases;
  flying bigint;
  ahead bigint := 0;
  twinned boolean;
  queue bigint;
  failing failing_providers;
begin
  select * into mine from purchases where id = purchase for no key update;
  if mine.state <> 'reserved' then return 'moved'; end if;
  if exists (select from runs where id = mine.run_id and (status <> 'running' or cancelled_by is not null)) then
    return 'stopped';
  end if;
  if exists (select from brakes where scope in ('*', mine.workspace_id)) then return 'braked'; end if;

  if places is not null then
    if not exists (select from checked_database where unchanged)
      or exists (select from restores_affecting(mine.run_id) where id > searched) then
      return 'restored';
    end if;
    perform pg_advisory_xact_lock(hashtext('provider ' || mine.provider));
    select * into failing from failing_providers where (provider, account) = (mine.provider, coalesce(buyer, ''));
    if failing.probe_at > clock_timestamp() then
      update purchases set stalled_on = 'provider', stall_reason = failing.reason, stalled_since = failing.since
        where id = purchase and stalled_on is null;
      return 'full';
    end if;

    select count(*) filter (where state <> 'reserved'), count(*) filter (where state = 'reserved'),
      bool_or(state = 'submitting' and request_digest = body_digest)
    into flying, queue, twinned
    from purchases_at_provider where provider = mine.provider;

    if flying < places and flying + queue > places then
      with open as (
        select id, workspace_id, state, queued_since, checked_at, request_digest from purchases_at_provider
        where provider = mine.provider
      ), busy as (
        select workspace_id, count(*) as jobs from open where state <> 'reserved' group by 1
      ), waiting as (
        -- One whose worker has stopped asking must not keep its turn.
        select id, coalesce(queued_since, clock_timestamp()) as since,
          coalesce(jobs, 0) + row_number() over (partition by workspace_id order by queued_since nulls last) as load
        from open left join busy using (workspace_id)
        where id = purchase or (state = 'reserved' and queued_since is not null and checked_at > clock_timestamp() - interval '2 s'
          and not exists (select from open twin where twin.state = 'submitting' and twin.request_digest = open.request_digest))
      )
      select count(*) into ahead from waiting other, waiting me where me.id = purchase and (other.load, other.since) < (me.load, me.since);
    end if;

    if flying + ahead >= places or twinned then
      update purchases
        set queued_since = coalesce(queued_since, clock_timestamp()), checked_at = clock_timestamp(), request_digest = body_digest,
          stalled_on = null
        where id = purchase;
      return 'full';
    end if;
  end if;

  update purchases
    set state = 'submitting', owner = claimant, request = body, request_digest = body_digest,
      sent_at = clock_timestamp(), queued_since = null, ticket = null, account = buyer, stalled_on = null
    where id = purchase;
  if failing.provider is null then return 'claimed'; end if;
  update failing_providers set probe_at = clock_timestamp() + probe_ms * interval '1 ms'
    where (provider, account) = (failing.provider, failing.account);
  return 'probing';
end $$;

create or replace view purchase_states as
  select id, workspace_id as workspace, run_id as run, chain, step, path, digest, take, "order", model, credits,
    state, money, hold, failures, owner, request, to_json(sent_at) as "sentAt",
    coalesce(extract(epoch from clock_timestamp() - sent_at) * 1000, 0)::bigint as "ageMs",
    ticket, queued_since is not null as queued, asset_id as asset, fault, decision, "order" = '{}' as erased,
    assets_among(workspace_id, "order"->'files') as files, account, stalled_on as "stalledOn", confirmed
  from purchases;

-- What a running run waits for at its providers: a fault first, then the queue, then the job that has run longest.
-- It goes by chains, because a retry takes over the jobs of the run before it.
create function job_wait_of(run text, queued timestamptz) returns json language sql stable as $$
  select json_build_object('provider', provider, 'job', ticket->>'id', 'stalledOn', stalled_on, 'detail', stall_reason,
    'since', case when stalled_on is not null then stalled_since else coalesce(queued, sent_at) end,
    'reason', case when stalled_on = 'account' then 'provider_account' when stalled_on = 'restore' then 'restore'
      when stalled_on is not null then 'provider_error'
      when queued is not null then 'provider_queue' else 'provider' end)
  from purchases
  where chain in (select chain from runs where id = any(open_runs_under(run))) and state in ('reserved', 'submitting', 'submitted')
    and (stalled_on is not null or queued is not null or (state <> 'reserved' and sent_at < now() - interval '5 s'))
  order by stalled_on is null, sent_at limit 1
$$;

create or replace function find_runs(space text, filter jsonb, most integer) returns text[] language plpgsql stable
set plan_cache_mode = force_custom_plan set jit = off as $$
declare
  shown text := filter->>'status';
  reason text := filter->>'waiting';
  stored text[] := case
    when shown is not null then array[replace(shown, 'paused', 'running')]
    when reason in ('credits', 'brake', 'provider_queue', 'provider', 'provider_error', 'provider_account', 'restore') then '{running}'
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
          when s.status = 'running' then job_wait_of(s.id, s."queuedSince")->>'reason' end as why) waiting
        where s.id = r.id))
    order by r.created_at desc, r.id desc limit most);
end $$;
