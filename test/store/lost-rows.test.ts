import { afterAll, expect, test } from 'vitest';
import { getTake } from '../../activities/films/takes.ts';
import { openDatabase } from '../../store/db.ts';
import { getFilm } from '../../store/films/films.ts';
import { getPost } from '../../store/publishing/posts.ts';
import { getPurchase } from '../../store/purchases/purchases.ts';
import { createDatabase } from '../support/studio.ts';

const db = openDatabase(await createDatabase());
afterAll(() => db.close());

test.each([
  ['film_1', () => getFilm(db, 'film_1')],
  ['take 2 in film_1', () => getTake(db, { film: 'film_1', shot: 1, part: 'still', take: 2 })],
  ['post_1', () => getPost(db, 'post_1')],
  ['purchase_1', () => getPurchase(db, 'purchase_1')],
])('work on %s, which a restore has forgotten, names the restore as its cause', async (name, read) => {
  await expect(read()).rejects.toMatchObject({
    code: 'not_found',
    message: `The database was restored to a time before ${name} was made.`,
  });
});
