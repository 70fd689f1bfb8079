import type { Db } from './db.ts';
import { replayProjects } from './projects/replay.ts';

export const findProblems = async (db: Db): Promise<string[]> => [
  ...(await checkLedger(db)),
  ...(await replayProjects(db)),
];

/** One statement, so that it sees one instant even while runs are spending. */
async function checkLedger(db: Db): Promise<string[]> {
  const rows = await db.rows<{ problem: string }>`
    with recursive lineage as (
      select id as run_id, id as above, parent_id from runs
      union all select run_id, r.id, r.parent_id from lineage l join runs r on r.id = l.parent_id
    ), moves as (
      select *,
        credits * (kind = 'grant')::int as granted,
        credits * ((kind = 'hold')::int - (kind in ('charge', 'release'))::int) as held,
        credits * ((kind = 'charge')::int - (kind = 'adjustment')::int) as spent
      from ledger
    )
    select format('Workspace %s shows %s available, %s held and %s spent, which is not what its ledger adds up to.',
      workspace_id, b.available, b.held, b.spent) as problem
    from balances b left join (
      select workspace_id, sum(granted - held - spent) as available, sum(held) as held, sum(spent) as spent from moves group by 1
    ) m using (workspace_id)
    where (b.available, b.held, b.spent) <> (coalesce(m.available, 0), coalesce(m.held, 0), coalesce(m.spent, 0))
    union all
    select format('Run %s shows %s held and %s spent, which is not what the ledger adds up to.', r.id, r.held, r.spent)
    from runs r left join (
      select above, sum(held) as held, sum(spent) as spent from moves join lineage using (run_id) group by 1
    ) m on m.above = r.id
    where (r.held, r.spent) <> (coalesce(m.held, 0), coalesce(m.spent, 0))
    union all
    select format('Purchase %s is %s and %s, which its ledger entries do not bear out.', p.id, p.state, p.money)
    from purchases p left join (select purchase_id, sum(held) as held, sum(spent) as spent from moves group by 1) m on m.purchase_id = p.id
    where (coalesce(m.held, 0), coalesce(m.spent, 0)) <> (p.credits * (p.money = 'held')::int, p.credits * (p.money = 'charged')::int)
    union all
    select format('Purchase %s has %s provider jobs for %s holds.', p.id, count(*), p.hold)
    from purchases p join provider_jobs j on j.purchase_id = p.id group by p.id having count(*) > p.hold
    union all
    select format('Run %s ended at %s and still holds %s credits with no job running.', r.id, r.ended_at, sum(p.credits))
    from runs r join purchases p on p.run_id = r.id
    where r.ended_at < now() - interval '5 min' and p.state in ('reserved', 'submitting') group by r.id
    union all
    select format('Run %s is completed, but its step %s was never finished.', r.id, step->>'number')
    from runs r, json_array_elements(r.plans->0->'steps') step
    where r.status = 'completed' and not exists (select from step_results where chain = r.chain and number = (step->>'number')::int)`;
  return rows.map(({ problem }) => problem);
}
