import type { BoardResult } from '../../adapters/llm/director.ts';
import type { FilmStep } from '../../domain/films/progress.ts';
import type { Db } from '../../store/db.ts';
import { recordEvent } from '../../store/runs/record.ts';

export async function recordUsage(db: Db, { run, step }: FilmStep, { usage }: BoardResult): Promise<void> {
  for (const each of usage) await recordEvent(db, run, 'model_called', { step, role: 'director', ...each });
}
