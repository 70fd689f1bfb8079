import { Refusal } from '../domain/errors.ts';
import { quoted } from '../domain/words.ts';
import type { Db } from './db.ts';

export async function requireWorkspace(db: Db, id: string): Promise<void> {
  if (await db.first`select from workspaces where id = ${id}`) return;
  throw new Refusal('not_found', `There is no workspace ${quoted(id)}.`);
}
