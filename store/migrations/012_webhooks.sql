create table webhooks (
  id text primary key,
  workspace_id text not null references workspaces,
  -- The origin of its address. The rest may be a secret, as Slack's is.
  receiver text not null,
  -- The whole address and the signing secret, sealed with GREENLIGHT_SECRET_KEY.
  sealed text not null,
  format text not null check (format in ('json', 'slack')),
  events text[] not null,
  -- Credits spent in a UTC month.
  thresholds bigint[] not null,
  allow_private boolean not null,
  -- Where the console is, for the link in each message.
  origin text,
  -- Set when the receiver answers 410.
  gone boolean not null default false,
  -- What the workspace had spent when `month` began.
  month timestamptz,
  spent_before bigint,
  created_at timestamptz not null default clock_timestamp()
);
create index on webhooks (workspace_id);

-- The outbox. A row is written in the transaction that makes it true, so no crash can lose a message.
create table deliveries (
  id text primary key default 'msg_' || replace(gen_random_uuid()::text, '-', ''),
  webhook_id text not null references webhooks on delete cascade,
  run_id text not null references runs,
  -- A message with a key is sent once.
  key text,
  type text not null,
  data jsonb not null,
  state text not null default 'new' check (state in ('new', 'sending', 'delivered', 'failed')),
  attempts integer not null default 0,
  problem text,
  created_at timestamptz not null default clock_timestamp(),
  unique (webhook_id, key)
);
create index on deliveries (created_at) where state = 'new';
create index on deliveries (webhook_id, created_at desc);
create index on deliveries (run_id);
create index on deliveries using brin (created_at);

-- A row of a batch speaks through the run that was approved, since that is where a person answers.
create function announce(run text, event text, details jsonb, hook text default null, once text default null)
returns void language sql as $$
  insert into deliveries (webhook_id, run_id, key, type, data)
  select w.id, r.id, once, event, jsonb_build_object(
    'run', r.id, 'workspace', r.workspace_id, 'project', (select name from projects where id = r.project_id),
    'request', left(r.request, 200), 'status', r.status, 'spent', r.spent, 'metadata', r.metadata) || details
  from runs r join webhooks w using (workspace_id)
  where r.id = (select root_id from runs where id = run) and event = any(w.events) and not w.gone and w.id = coalesce(hook, w.id)
  on conflict do nothing
$$;

create function announce_status() returns trigger language plpgsql as $$
begin
  if not exists (select from webhooks where workspace_id = new.workspace_id) then return null; end if;
  if new.status = 'awaiting_approval' then
    perform announce(new.id, 'run.needs_person', jsonb_build_object('reason', 'approval', 'plan', (
      select jsonb_object_agg(key, value) from json_each(new.plans->0) where key in ('hash', 'summary', 'cost', 'confirmations'))));
  elsif new.status = 'completed' then
    perform announce(new.id, 'run.completed', '{}');
  elsif new.status in ('failed', 'not_runnable') then
    perform announce(new.id, 'run.failed', jsonb_build_object('reason', coalesce(new.failure->>'reason', new.plans->0->'blockers'->>0)));
  else
    perform announce(new.id, 'run.stopped', '{}');
  end if;
  return null;
end $$;
create trigger statuses_are_announced after update of status on runs for each row
  when (new.parent_id is null and old.status <> new.status and (new.status = 'awaiting_approval' or new.ended_at is not null))
  execute function announce_status();

create function announce_question() returns trigger language plpgsql as $$
begin
  perform announce(new.run_id, 'run.needs_person', jsonb_build_object(
    'status', case when new.workflow_id is null then 'asking' else 'paused' end, 'reason', 'question',
    'question', jsonb_build_object('id', new.id, 'text', new.question->'text', 'options', (
      select coalesce(jsonb_agg(jsonb_build_object('label', each->'label')), '[]') from jsonb_array_elements(new.question->'options') each))));
  return null;
end $$;
create trigger questions_are_announced after insert on questions for each row execute function announce_question();

-- Many of a run's purchases may wait for the same reason. The first speaks for them all.
create function announce_wait() returns trigger language plpgsql as $$
begin
  if not exists (select from waits where run_id = any(open_runs_under((select root_id from runs where id = new.run_id)))
    and reason = new.reason and key <> new.key and not due) then
    perform announce(new.run_id, 'run.needs_person', jsonb_build_object('status', 'paused', 'reason', new.reason));
  end if;
  return null;
end $$;
create trigger waits_are_announced after insert on waits for each row when (new.reason in ('credits', 'brake'))
  execute function announce_wait();

create function announce_warning() returns trigger language plpgsql as $$
begin
  perform announce(new.id, 'schedule.warning', jsonb_build_object('reason', new.metadata->'warning'));
  return null;
end $$;
create trigger warnings_are_announced after insert on runs for each row
  when (new.schedule_id is not null and new.parent_id is null and new.metadata ? 'warning') execute function announce_warning();

create index on ledger (workspace_id, at);

-- The entry has locked its balance, so charges pass through here one at a time.
create function announce_spend() returns trigger language plpgsql as $$
declare
  this_month timestamptz := date_trunc('month', new.at, 'UTC');
  hook webhooks;
  total bigint;
begin
  for hook in select * from webhooks where workspace_id = new.workspace_id and thresholds <> '{}' loop
    select spent into total from balances where workspace_id = new.workspace_id;
    if hook.month is distinct from this_month then
      update webhooks set month = this_month, spent_before = total - (
        select coalesce(sum(case kind when 'charge' then credits when 'adjustment' then -credits end), 0)
        from ledger where workspace_id = new.workspace_id and at >= this_month)
      where id = hook.id returning spent_before into hook.spent_before;
    end if;
    perform announce(new.run_id, 'spend.threshold',
      jsonb_build_object('threshold', threshold, 'spentThisMonth', total - hook.spent_before),
      hook.id, extract(epoch from this_month) || ' ' || threshold)
    from unnest(hook.thresholds) threshold where threshold <= total - hook.spent_before;
  end loop;
  return null;
end $$;
create trigger spend_is_announced after insert on ledger for each row when (new.kind = 'charge')
  execute function announce_spend();
