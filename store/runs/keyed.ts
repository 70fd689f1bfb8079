import type { Db } from '../db.ts';

/** What a run was started with, beside its request and `inputs`. */
export interface RunStart {
  project: string;
  /** The project's newest revision at the time. */
  revision: number | null;
  metadata: Record<string, unknown>;
  at: Date;
  /** Null if an earlier release started it. */
  inputHashes: Record<string, string> | null;
}

export const startOf = (db: Db, id: string): Promise<RunStart> => db.one`
  select p.name as project, metadata, r.created_at as at, input_hashes as "inputHashes",
    (select max(number) from revisions where project_id = p.id and created_at <= r.created_at) as revision
  from runs r join projects p on p.id = project_id where r.id = ${id}`;

/** Holds off every other start of this run until the transaction ends. */
export const lockStart = (tx: Db, id: string) => tx.run`select pg_advisory_xact_lock(hashtextextended(${id}, 0))`;
