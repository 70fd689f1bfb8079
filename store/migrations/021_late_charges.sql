-- An unconfirmed charge is refunded when the provider's records do not show it. Should it turn up after all, it is
-- charged again: a late hold and its charge. That money is already spent, so no balance, cap or ceiling refuses it.
alter table ledger add late boolean not null default false;
drop index one_charge_per_purchase;
create unique index one_charge_per_purchase on ledger (purchase_id) where kind = 'charge' and not late;
create unique index one_refund_per_charge on ledger (purchase_id, hold) where kind = 'adjustment';

-- Only a late charge raises `overdraft`, and it shrinks as the balance recovers.
alter table balances add overdraft bigint not null default 0 check (overdraft >= 0), drop constraint no_overdraft,
  add constraint no_overdraft check (available between -overdraft and 9007199254740991);

alter table purchases drop constraint money_fits_state, add constraint money_fits_state check ((state, money) in (
  ('reserved', 'held'), ('submitting', 'held'), ('submitted', 'held'), ('submitted', 'charged'), ('unknown', 'charged'),
  ('unknown', 'refunded'), ('settled', 'charged'), ('settled', 'refunded'), ('released', 'released')));
create index unconfirmed_purchases on purchases (checked_at) where not confirmed and state in ('unknown', 'settled');

-- Locks are always taken in this order: a run, the runs above it, its rule, its balance.
create or replace function post_entry() returns trigger language plpgsql as $$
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
    update runs set held = held + to_held, spent = spent + to_spent,
      ceiling = case when new.late then greatest(ceiling, held + spent + to_held + to_spent) else ceiling end
      where id = run returning parent_id, rule_id into run, rule;
  end loop;
  if rule is not null and to_month <> 0 then
    update rules set month_used = used_this_month(month, month_used) + to_month, month = this_month() where id = rule
      returning month_used > monthly into over_rule;
  end if;
  update balances
    set available = available + granted - to_held - to_spent, held = held + to_held, spent = spent + to_spent,
      overdraft = least(case when new.late then 9007199254740991 else overdraft end, greatest(0, to_held + to_spent - granted - available)),
      month_used = used_this_month(month, month_used) + to_month, month = this_month()
    where workspace_id = new.workspace_id
    returning available, month_used > (select (settings->>'monthlyCap')::bigint from workspaces where id = workspace_id)
    into new.available_after, over_cap;

  if to_month > 0 and not new.late and (over_rule or over_cap) then
    raise check_violation using message = 'over a monthly cap',
      constraint = case when over_rule then 'within_rule' else 'within_monthly_cap' end;
  end if;
  return new;
end $$;

create or replace function post_purchase() returns trigger language plpgsql as $$
declare
  entry text := case coalesce(old.money, 'released') || ' to ' || new.money
    when 'released to held' then 'hold'
    when 'held to charged' then 'charge'
    when 'held to released' then 'release'
    when 'charged to refunded' then 'adjustment'
    when 'refunded to charged' then 'late'
  end;
begin
  if entry is null then
    raise exception 'purchase % cannot go from % to %', new.id, old.money, new.money;
  end if;
  if entry <> 'hold' and (new.credits, new.run_id) <> (old.credits, old.run_id) then
    raise exception 'purchase % must end its hold for the run and the amount that it began with', new.id;
  end if;
  insert into ledger (workspace_id, kind, credits, run_id, purchase_id, hold, late)
    select new.workspace_id, kind, new.credits, new.run_id, new.id, new.hold, entry = 'late'
    from unnest(case entry when 'late' then '{hold,charge}' else array[entry] end) kind;
  return null;
end $$;

-- The provider's dollars count once it is known to have billed, on the charge that stands.
create or replace view spending as
select l.workspace_id as workspace, l.at, l.run_id as run, l.kind, p.provider, p.model->>'id' as model, p.ticket->>'id' as job,
  case l.kind when 'charge' then l.credits else -l.credits end as credits,
  case when stands and p.confirmed then coalesce(p.provider_micros, 0) else 0 end as micros,
  stands and not p.confirmed as unconfirmed, p.id as purchase
from ledger l join purchases p on p.id = l.purchase_id,
  lateral (select l.kind = 'charge' and l.hold = p.hold and p.money = 'charged' as stands) charge
where l.kind in ('charge', 'adjustment');
