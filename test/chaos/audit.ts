import type { Db } from '../../store/db.ts';
import type { FalJob } from '../support/fal-double.ts';
import type { FalFault } from '../support/fal-faults.ts';
import type { Visit } from './customer.ts';
import type { Blow } from './saboteur.ts';

/** A purchase as the books have it. */
export interface Entry {
  id: string;
  prompt: string;
  state: string;
  confirmed: boolean;
  sentAt: number;
  /** Charges less refunds, counted from the ledger. */
  charges: number;
  jobs: string[];
}

export interface Evidence {
  bill: FalJob[];
  entries: Entry[];
  visits: Visit[];
  injected: { fault: FalFault; input: unknown }[];
  blows: Blow[];
}

export const readEntries = (db: Db): Promise<Entry[]> => db.rows`
  select id, "order"->>'prompt' as prompt, state, confirmed, (extract(epoch from sent_at) * 1000)::bigint as "sentAt",
    (select count(*) filter (where kind = 'charge') - count(*) filter (where kind = 'adjustment')
      from ledger where purchase_id = p.id) as charges,
    array(select job_id from provider_jobs where purchase_id = p.id) as jobs
  from purchases p where provider = 'fal'`;

/** A request sent twice may name other uploads, so requests are told apart by their words. */
function promptOf(input: unknown): string {
  const { prompt, text } = (input ?? {}) as Record<string, string | undefined>;
  return prompt ?? text ?? '';
}

function grouped<T>(items: T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}

/**
 * For a plain run, the limit comes from what was asked for and answered, and trusts nothing in the books. A film
 * writes its own prompts, so its limit is one job for each purchase.
 */
function duplicates({ bill, entries, visits }: Evidence): string[] {
  const asked = new Map<string, number>();
  for (const { errand, boughtAgain } of visits) {
    for (const prompt of errand.prompts) asked.set(prompt, (asked.get(prompt) ?? 0) + 1 + boughtAgain.size);
  }
  const purchases = grouped(entries, ({ prompt }) => prompt);
  const billed = new Set(bill.map(({ id }) => id));
  const byPrompt = [...grouped(bill, ({ input }) => promptOf(input))].flatMap(([prompt, jobs]) => {
    const allowed = Math.min(asked.get(prompt) ?? Infinity, purchases.get(prompt)?.length ?? 0);
    return jobs.length > allowed ? `Duplicate: "${prompt}" is on the bill ${jobs.length} times, for ${allowed}.` : [];
  });
  const byPurchase = entries
    .filter(({ jobs }) => jobs.filter((job) => billed.has(job)).length > 1)
    .map(({ id }) => `Duplicate: ${id} has more than one billed job.`);
  return [...byPrompt, ...byPurchase];
}

/** Pairs each billed job with a charge. What is left of the charges bought nothing. */
function pairCharges({ bill, entries }: Evidence): { problems: string[]; unpaired: Entry[] } {
  const owners = new Map(entries.flatMap((entry) => entry.jobs.map((job) => [job, entry])));
  const unpaired = new Set(entries.filter(({ charges }) => charges > 0));
  const problems = bill.flatMap(({ id, input, sentAt }) => {
    const fits = (entry: Entry) => entry.prompt === promptOf(input) && entry.sentAt <= sentAt + 1;
    // A job that was never found again is paid for by the charge of an unknown outcome.
    const entry = owners.get(id) ?? [...unpaired].find((each) => each.state === 'unknown' && fits(each));
    if (entry?.charges !== 1 || !unpaired.delete(entry))
      return `Job ${id}, "${promptOf(input)}", has no charge of its own.`;
    return fits(entry) ? [] : `${entry.id} adopted job ${id}, which it did not send.`;
  });
  return { problems, unpaired: [...unpaired] };
}

/** How soon after a purchase was claimed a blow must have landed, to be the reason that its request never left. */
const BLOW_WITHIN_MS = 2000;

function causeOf(entry: Entry, { injected, blows }: Evidence): string | undefined {
  const fault = injected.find(
    ({ fault, input }) => fault.endsWith('before-accept') && promptOf(input) === entry.prompt,
  );
  const blow = blows.find(
    ({ kind, at }) => kind !== 'temporal' && at > entry.sentAt - 50 && at < entry.sentAt + BLOW_WITHIN_MS,
  );
  return fault?.fault ?? (blow && (blow.kind === 'freeze' ? 'frozen worker' : `killed ${blow.kind}`));
}

/** Sets the double's bill against the books. */
export function auditBill(evidence: Evidence) {
  const twice = duplicates(evidence);
  const { problems, unpaired } = pairCharges(evidence);
  const causes = unpaired.map((entry) => causeOf(entry, evidence));
  const unexplained = unpaired.flatMap(({ id, confirmed }, index) => {
    if (confirmed) return `${id} has a confirmed charge, and no job on the bill.`;
    return causes[index] ? [] : `${id} has an unconfirmed charge that no injected fault explains.`;
  });
  return { duplicates: twice.length, causes, problems: [...twice, ...problems, ...unexplained] };
}

export async function auditBalances(db: Db): Promise<string[]> {
  const rows = await db.rows<{ problem: string }>`
    select format('%s still holds %s credits.', workspace_id, held) as problem from balances where held <> 0
    union all
    select format('%s was left %s.', id, state) from purchases where state in ('reserved', 'submitting', 'submitted')
    union all
    select format('%s went down to %s credits.', workspace_id, min(available)) from (
      select workspace_id, sum(credits * case kind when 'hold' then -1 when 'charge' then 0 else 1 end)
        over (partition by workspace_id order by id) as available from ledger
    ) running group by workspace_id having min(available) < 0`;
  return rows.map(({ problem }) => problem);
}
