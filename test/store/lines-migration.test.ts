import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { shot } from '../../domain/films/board.ts';
import { openDatabase } from '../../store/db.ts';
import { shotsOf, workableShots } from '../../store/films/films.ts';
import { migrate } from '../../store/migrate.ts';
import { createDatabase } from '../support/studio.ts';

const MIGRATIONS = join(import.meta.dirname, '../../store/migrations');

test("a released shot's narration becomes its one line, and a voice that was bought is not made again", async () => {
  const migrations = await mkdtemp(join(tmpdir(), 'greenlight-migrations-'));
  onTestFinished(() => rm(migrations, { recursive: true }));
  await cp(MIGRATIONS, migrations, {
    recursive: true,
    filter: (path) => path === MIGRATIONS || basename(path) < '038',
  });
  const db = openDatabase(await createDatabase({ migrations }));
  onTestFinished(db.close);

  const { lines: _, ...rest } = shot.parse({ prompt: 'A loaf', seconds: 2.5 });
  const narration = 'It\'s "fresh" — 焼きたて\n🥖';
  // Postgres stores these in json, and refuses them in jsonb.
  const awkward = { ...rest, prompt: 'A \0 loaf,"narration":"" \ud83e', title: '\\u0000 \\' };
  const cutShort = 'Half \0 a loaf \\1 \ud83e';
  await db.transaction(async (tx) => {
    // The film's own row, and all that it refers to, play no part.
    await tx.run`set local session_replication_role = replica`;
    await tx.run`insert into film_shots (film_id, number, shot) values
      ('film', 1, ${JSON.stringify({ ...rest, narration })}), ('film', 2, ${JSON.stringify({ ...rest, narration: '' })}),
      ('film', 3, ${JSON.stringify({ narration: cutShort, ...awkward })})`;
    await tx.run`insert into film_takes (film_id, shot, part, take, credits, state) values
      ('film', 1, 'voice', 1, 1, 'kept'), ('film', 1, 'still', 1, 4, 'open')`;
  });
  await migrate(db.url, MIGRATIONS);

  expect((await shotsOf(db, 'film')).map((row) => row.shot)).toEqual([
    { ...rest, lines: [{ speaker: 'Narrator', text: narration }] },
    { ...rest, lines: [] },
    { ...awkward, lines: [{ speaker: 'Narrator', text: cutShort }] },
  ]);
  expect((await workableShots(db, 'film', [], 1)).ready).toMatchObject([{ shot: 1, parts: ['still'] }]);
});
