-- Money moves one way only: a change to a purchase posts a ledger entry, and an entry moves its run and its
-- balance. The constraints here make an overdraft, a second charge and a spend past the ceiling impossible.

create table balances (
  workspace_id text primary key references workspaces,
  available bigint not null default 0 constraint no_overdraft check (available between 0 and 9007199254740991),
  held bigint not null default 0 check (held >= 0),
  spent bigint not null default 0 check (spent >= 0),
  -- Held and spent, in holds that were taken in this month.
  month date not null default this_month(),
  month_used bigint not null default 0
);

create view spendable_credits as
  select workspace_id, available, month_left, least(available, month_left) as spendable
  from balances join workspaces on id = workspace_id,
    lateral (select (settings->>'monthlyCap')::bigint - used_this_month(month, month_used) as month_left) cap;

-- `scope` is a workspace's id, or '*' for the whole installation.
create table brakes (
  scope text primary key,
  pulled_by text not null,
  since timestamptz not null default now()
);

-- Models seen to cost more than their price. A block holds for as long as the price stays the same.
create table overpriced_models (
  workspace_id text not null references workspaces,
  model text not null,
  price_micros bigint not null,
  primary key (workspace_id, model, price_micros)
);

create view workspace_pricing as
  select id, settings, (
    select coalesce(json_agg(json_build_object('model', model, 'micros', price_micros)), '[]')
    from overpriced_models where workspace_id = workspaces.id
  ) as overpriced,
  -- Clients hold no provider's key, so they go by the worker that was last heard from.
  coalesce((select providers from workers order by seen_at desc limit 1), '{draft}') as providers
  from workspaces;

create table purchases (
  id text primary key,
  workspace_id text not null references workspaces,
  run_id text not null references runs,
  -- The key. Temporal's own run id and attempt are never part of it.
  chain text not null,
  step integer not null,
  path text not null,
  digest text not null,
  take integer not null,
  "order" jsonb not null,
  model jsonb not null,
  provider text not null,
  credits bigint not null check (credits >= 0),
  state text not null,
  money text not null,
  -- Counts the holds: a released purchase that is tried again takes a new one.
  hold integer not null default 1,
  failures integer not null default 0,
  owner text,
  request json,
  request_digest text,
  sent_at timestamptz,
  ticket jsonb,
  -- Set while it waits for a place at its provider, or in the provider's own queue.
  queued_since timestamptz,
  checked_at timestamptz not null default clock_timestamp(),
  confirmed boolean not null default false,
  provider_micros bigint,
  asset_id text references assets,
  fault jsonb,
  -- What a person chose when the outcome was unknown.
  decision text check (decision in ('again', 'skip')),
  created_at timestamptz not null default clock_timestamp(),
  unique (chain, step, path, digest, take),
  constraint money_fits_state check ((state, money) in (
    ('reserved', 'held'), ('submitting', 'held'), ('submitted', 'held'), ('submitted', 'charged'),
    ('unknown', 'charged'), ('settled', 'charged'), ('settled', 'refunded'), ('released', 'released')))
);
create index on purchases (asset_id) where asset_id is not null;
create index on purchases (run_id);
create index purchases_in_flight on purchases (provider) where state in ('reserved', 'submitting', 'submitted', 'unknown');
-- Two equal requests are never in doubt at once, so a search cannot mistake one's job for the other's.
create unique index one_equal_request_at_a_time on purchases (provider, request_digest) where state = 'submitting';

create table provider_jobs (
  provider text not null,
  job_id text not null,
  purchase_id text not null references purchases,
  primary key (provider, job_id)
);
create index on provider_jobs (purchase_id);

create table ledger (
  id bigint generated always as identity primary key,
  workspace_id text not null references balances,
  kind text not null check (kind in ('grant', 'hold', 'charge', 'release', 'adjustment')),
  credits bigint not null check (credits >= 0),
  run_id text references runs,
  purchase_id text references purchases,
  hold integer,
  -- A grant's idempotency key.
  key text,
  note text,
  available_after bigint not null,
  at timestamptz not null default clock_timestamp(),
  check ((kind = 'grant') = (purchase_id is null))
);
create index on ledger (workspace_id, id);
create unique index one_grant_per_key on ledger (workspace_id, key) where key is not null;
create unique index one_entry_per_hold on ledger (purchase_id, hold) where kind = 'hold';
create unique index one_ending_per_hold on ledger (purchase_id, hold) where kind in ('charge', 'release');
create unique index one_charge_per_purchase on ledger (purchase_id, kind) where kind in ('charge', 'adjustment');
create trigger ledger_is_append_only before update or delete or truncate on ledger
  for each statement execute function refuse_change();

-- Locks are always taken in this order: a run, the runs above it, its rule, its balance.
create function post_entry() returns trigger language plpgsql as $$
declare
  to_held bigint := new.credits * case when new.kind = 'hold' then 1 when new.kind in ('charge', 'release') then -1 else 0 end;
  to_spent bigint := new.credits * case new.kind when 'charge' then 1 when 'adjustment' then -1 else 0 end;
  granted bigint := case new.kind when 'grant' then new.credits else 0 end;
  to_month bigint := to_held + to_spent;
  run text := new.run_id;
  rule text;
  over_rule boolean;
  over_cap boolean;
begin
  -- Credits that come back from an earlier month make no room in this one.
  if to_month < 0 and (select at at time zone 'utc' < this_month() from ledger
    where purchase_id = new.purchase_id and hold = new.hold and kind = 'hold') then
    to_month := 0;
  end if;

  while run is not null loop
    update runs set held = held + to_held, spent = spent + to_spent where id = run returning parent_id, rule_id into run, rule;
  end loop;
  if rule is not null and to_month <> 0 then
    update rules set month_used = used_this_month(month, month_used) + to_month, month = this_month() where id = rule
      returning month_used > monthly into over_rule;
  end if;
  update balances
    set available = available + granted - to_held - to_spent, held = held + to_held, spent = spent + to_spent,
      month_used = used_this_month(month, month_used) + to_month, month = this_month()
    where workspace_id = new.workspace_id
    returning available, month_used > (select (settings->>'monthlyCap')::bigint from workspaces where id = workspace_id)
    into new.available_after, over_cap;

  if to_month > 0 and (over_rule or over_cap) then
    raise check_violation using message = 'over a monthly cap',
      constraint = case when over_rule then 'within_rule' else 'within_monthly_cap' end;
  end if;
  return new;
end $$;
create trigger entries_move_balances before insert on ledger for each row execute function post_entry();

create function post_purchase() returns trigger language plpgsql as $$
declare
  entry text := case coalesce(old.money, 'released') || ' to ' || new.money
    when 'released to held' then 'hold'
    when 'held to charged' then 'charge'
    when 'held to released' then 'release'
    when 'charged to refunded' then 'adjustment'
  end;
begin
  if entry is null then
    raise exception 'purchase % cannot go from % to %', new.id, old.money, new.money;
  end if;
  if entry <> 'hold' and (new.credits, new.run_id) <> (old.credits, old.run_id) then
    raise exception 'purchase % must end its hold for the run and the amount that it began with', new.id;
  end if;
  insert into ledger (workspace_id, kind, credits, run_id, purchase_id, hold)
    values (new.workspace_id, entry, new.credits, new.run_id, new.id, new.hold);
  return null;
end $$;
create trigger new_purchases_hold after insert on purchases for each row execute function post_purchase();
create trigger purchases_post after update of money on purchases for each row
  when (old.money <> new.money) execute function post_purchase();

-- reserved -> submitting, if spending is allowed and the provider has room. A free place goes to the workspace
-- with the fewest jobs in flight, and within it to whatever has waited longest. A null `places` means no limit.
create function claim_purchase(purchase text, claimant text, body json, body_digest text, places integer)
returns text language plpgsql as $$
declare
  mine purchases;
  flying bigint;
  ahead bigint := 0;
  twinned boolean;
  queue bigint;
begin
  select * into mine from purchases where id = purchase for no key update;
  if mine.state <> 'reserved' then return 'moved'; end if;
  if exists (select from runs where id = mine.run_id and (status <> 'running' or cancelled_by is not null)) then
    return 'stopped';
  end if;
  if exists (select from brakes where scope in ('*', mine.workspace_id)) then return 'braked'; end if;

  if places is not null then
    perform pg_advisory_xact_lock(hashtext('provider ' || mine.provider));
    select count(*) filter (where state <> 'reserved'), count(*) filter (where state = 'reserved'),
      bool_or(state = 'submitting' and request_digest = body_digest)
    into flying, queue, twinned
    from purchases where provider = mine.provider and state in ('reserved', 'submitting', 'submitted');

    if flying < places and flying + queue > places then
      with open as (
        select id, workspace_id, state, queued_since, checked_at, request_digest from purchases
        where provider = mine.provider and state in ('reserved', 'submitting', 'submitted')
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
        set queued_since = coalesce(queued_since, clock_timestamp()), checked_at = clock_timestamp(), request_digest = body_digest
        where id = purchase;
      return 'full';
    end if;
  end if;

  update purchases
    set state = 'submitting', owner = claimant, request = body, request_digest = body_digest,
      sent_at = clock_timestamp(), queued_since = null, ticket = null
    where id = purchase;
  return 'claimed';
end $$;

-- A purchase as the protocol reads it.
create view purchase_states as
  select id, workspace_id as workspace, run_id as run, chain, step, path, digest, take, "order", model, credits,
    state, money, hold, failures, owner, request, to_json(sent_at) as "sentAt",
    coalesce(extract(epoch from clock_timestamp() - sent_at) * 1000, 0)::bigint as "ageMs",
    ticket, queued_since is not null as queued, asset_id as asset, fault, decision, "order" = '{}' as erased,
    assets_among(workspace_id, "order"->'files') as files
  from purchases;
