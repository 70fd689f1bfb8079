import pLimit from 'p-limit';
import { isUrl, tableText } from '../adapters/feeds/feed.ts';
import { fileBeside } from '../adapters/feeds/media.ts';
import { readDocument } from '../adapters/files/text-file.ts';
import { Refusal } from '../domain/errors.ts';
import type { Recipe } from '../domain/recipes/recipe.ts';
import { parseRows } from '../domain/recipes/rows.ts';
import type { Greenlight } from '../operations/table.ts';

const UPLOADS_AT_ONCE = 4;

/**
 * A server cannot read this machine's files, so a table is sent as text, and the files beside it are uploaded. One that
 * the server refuses is left out, and fails its row alone.
 */
export async function uploadTable(
  greenlight: Pick<Greenlight, 'getRecipe' | 'importFiles'>,
  { feed, encoding, ...choice }: { feed: string; encoding?: string; recipe: string; version?: number },
) {
  const declared = (await greenlight.getRecipe(choice)).slots;
  const recipe = { slots: Object.fromEntries(declared.map(({ name, ...slot }) => [name, slot])) } as Pick<
    Recipe,
    'slots'
  >;
  const rows = await tableText(await readDocument(feed), recipe, { address: feed, encoding });
  const cells = parseRows(rows, recipe, { required: [] }).flatMap(({ slots }) =>
    Object.entries(slots).flatMap(([name, cell]) =>
      recipe.slots[name]?.type === 'media' && !isUrl(String(cell)) ? String(cell) : [],
    ),
  );
  const uploads = await pLimit(UPLOADS_AT_ONCE).map(new Set(cells), async (cell) => {
    const path = await fileBeside(feed, cell);
    const assets = await greenlight.importFiles({ paths: path ? [path] : [] }).catch((error) => {
      if (error instanceof Refusal && (error.code === 'bad_input' || error.code === 'too_large')) return [];
      throw error;
    });
    return assets.map(({ id }) => [cell, id] as const);
  });
  return { feed: undefined, rows, uploads: Object.fromEntries(uploads.flat()) };
}
