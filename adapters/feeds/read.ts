import type { Recipe } from '../../domain/recipes/recipe.ts';
import { type ColumnRules, parseRows, type Row } from '../../domain/recipes/rows.ts';
import { inThread, type Movable, movable, type Rehearser } from '../../store/planning/threads.ts';
import { type Feed, isWorkbook, readFeed, tableText } from './feed.ts';
import type { Importer } from './media.ts';

/** Reading this much takes up to a tenth of a second. */
const SHORT_TABLE_CHARACTERS = 50_000;

interface Table {
  content: string | (Feed & { bytes: Uint8Array });
  recipe: Recipe;
  rules: ColumnRules;
}

interface Upload extends Pick<Recipe, 'slots'> {
  file: Feed & { bytes: Uint8Array };
}

/** The server and the worker each have a thread for it. */
export const rowReadingIn = (thread: Movable<Table, Row[]>['thread']) =>
  movable(thread, 'rows', async (_, { content, recipe, rules }: Table) =>
    parseRows(typeof content === 'string' ? content : await tableText(content.bytes, recipe, content), recipe, rules),
  );

export const uploadReading = movable('operations', 'upload', (_, { file, slots }: Upload) =>
  tableText(file.bytes, { slots }, file),
);

/** An uploaded table, as the text that `rows` takes. */
export const readUpload = (services: Importer & Rehearser, upload: Upload): Promise<string> =>
  isWorkbook(upload.file.bytes) ? inThread(services, uploadReading, upload) : uploadReading.run(services, upload);

/** The rows of a feed, or of a table's text, with their media cells as they are written. */
export async function readRows(
  services: Importer & Rehearser,
  thread: Parameters<typeof rowReadingIn>[0],
  source: Feed | string,
  recipe: Recipe,
  rules: ColumnRules,
): Promise<Row[]> {
  const content = typeof source === 'string' ? source : { ...source, ...(await readFeed(services, source)) };
  const table = { content, recipe, rules };
  // A small workbook can unpack to a great deal.
  const isLong =
    typeof content === 'string'
      ? content.length > SHORT_TABLE_CHARACTERS
      : content.bytes.length > SHORT_TABLE_CHARACTERS || isWorkbook(content.bytes);
  const reading = rowReadingIn(thread);
  return isLong ? inThread(services, reading, table) : reading.run(services, table);
}
