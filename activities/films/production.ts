import type { Production } from '../../domain/films/pieces.ts';
import type { Db } from '../../store/db.ts';
import type { Film } from '../../store/films/films.ts';
import { takesOf } from '../../store/films/takes.ts';

/** What a shot of a film that is under way is ordered from. */
export async function productionOf(db: Db, { id, brief, head }: Film): Promise<Production> {
  return { brief, head, references: (await takesOf(db, id, 0, 0)).map(({ part }) => part) };
}
