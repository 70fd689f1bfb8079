import type { Db } from '../db.ts';

/** Stops sending to a provider's account until a probe, which is due in 1 s, and twice as late after each that fails, up to 256 s. */
export const markProviderFailing = (
  db: Db,
  provider: string,
  account: string | null,
  reason: string,
  wasProbe: boolean,
) => db.run`
  insert into failing_providers as f (provider, account, reason, probe_at)
  values (${provider}, ${account ?? ''}, ${reason}, clock_timestamp() + interval '1 s')
  on conflict (provider, account) do update set reason = excluded.reason, failed_probes = f.failed_probes + 1,
    probe_at = clock_timestamp() + interval '2 s' * 2 ^ least(f.failed_probes, 7)
  where ${wasProbe}`;

export const markProviderWorking = (db: Db, provider: string, account: string | null) =>
  db.run`delete from failing_providers where provider = ${provider} and account = ${account ?? ''}`;
