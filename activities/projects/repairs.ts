import type { PrepareOptions } from '../../adapters/import/prepare.ts';
import { quoted } from '../../domain/words.ts';
import type { Db } from '../../store/db.ts';
import { reportProgress } from '../../store/runs/record.ts';

/** Puts a repair on a run's record, at each tenth that it is seen to reach. Before a plan has steps, it is step 0. */
export function repairsReported(db: Db, { run, step = 0 }: { run: string; step?: number }): PrepareOptions['onRepair'] {
  let said = '';
  let saving: Promise<unknown> = Promise.resolve();
  return ({ name }, fraction) => {
    const text = `Repairing ${quoted(name)}, ${Math.floor(fraction * 10) * 10}%`;
    if (text === said) return;
    said = text;
    // A line of progress that is lost is no reason to stop.
    saving = saving.then(() => reportProgress(db, run, step, text)).catch(() => {});
  };
}
