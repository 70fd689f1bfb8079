-- Charges and refunds, with what the provider billed in millionths of a dollar.
create view spending as
select l.workspace_id as workspace, l.at, l.run_id as run, l.kind, p.provider, p.model->>'id' as model, p.ticket->>'id' as job,
  case l.kind when 'charge' then l.credits else -l.credits end as credits,
  case when p.money = 'charged' then coalesce(p.provider_micros, 0) else 0 end as micros,
  p.money = 'charged' and not p.confirmed as unconfirmed
from ledger l join purchases p on p.id = l.purchase_id
where l.kind in ('charge', 'adjustment');
