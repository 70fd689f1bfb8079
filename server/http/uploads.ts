import { writeFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { z } from 'zod';
import { decodeText } from '../../adapters/files/text-file.ts';
import { refuse } from '../../domain/errors.ts';
import { parseInput } from '../../domain/input.ts';
import { LIMITS } from '../../domain/limits.ts';
import { isSubtitles } from '../../domain/projects/file-names.ts';
import { recipeName } from '../../domain/recipes/recipe.ts';
import { scratchPathFor } from '../../operations/projects/download.ts';
import { importAssets, transcribeAsset } from '../../operations/projects/library.ts';
import { assetId, textEncoding } from '../../operations/schemas.ts';
import { getRecipe } from '../../store/recipes/recipes.ts';
import { authorize } from './auth.ts';
import type { App, RequestContext } from './context.ts';
import { withSignedUrls } from './downloads.ts';
import { bodyWithin } from './input.ts';

const fileName = z.string().min(1).max(1000);

export const textQuery = z.strictObject({ name: fileName.optional(), encoding: textEncoding });

export const rowsQuery = textQuery.extend({
  recipe: recipeName,
  version: z.coerce.number().int().positive().optional(),
});

export const uploadQuery = z.strictObject({
  name: fileName,
  encoding: textEncoding,
  /** For a .srt, .vtt or .ass file: the asset that it is the transcript of. */
  transcribes: assetId.optional(),
  /** A spoken request, which is left out of the library. */
  as: z.literal('speech').optional(),
});

async function upload(c: RequestContext): Promise<Response> {
  const { caller, toJson } = withSignedUrls(c, await authorize(c, 'uploadAsset', { role: 'editor' }));
  const { name, encoding, transcribes, as } = parseInput(uploadQuery, c.req.query());
  if (isSubtitles(name) !== Boolean(transcribes))
    refuse('A .srt, .vtt or .ass file, and no other, names the asset that it `transcribes`.');
  if (c.req.header('content-type')?.startsWith('multipart/'))
    refuse("Send the file's own bytes as the body, not a form: curl --data-binary @FILE");

  const asset = await caller.storage.withScratch(async (folder) => {
    const path = scratchPathFor(folder, name);
    await writeFile(path, bodyWithin(c, transcribes ? LIMITS.documentBytes : LIMITS.mediaBytes));
    return transcribes
      ? transcribeAsset(caller, transcribes, { path, name, encoding })
      : (await importAssets(caller, [{ path, name, encoding, speech: as === 'speech' }]))[0];
  });
  return c.body(toJson(asset), 201, { 'Content-Type': 'application/json' });
}

async function decode(c: RequestContext): Promise<Response> {
  await authorize(c, 'decodeText', { role: 'editor' });
  const options = parseInput(textQuery, c.req.query());
  return c.json({ text: decodeText(await buffer(bodyWithin(c, LIMITS.documentBytes)), options) });
}

async function readRows(c: RequestContext): Promise<Response> {
  const caller = await authorize(c, 'readRows', { role: 'editor' });
  const { name: address = 'The file', encoding, recipe, version } = parseInput(rowsQuery, c.req.query());
  const { slots } = await getRecipe(caller.db, caller.workspace, recipe, version);
  const bytes = await buffer(bodyWithin(c, LIMITS.documentBytes));
  const { readUpload } = await import('../../adapters/feeds/read.ts');
  return c.json({ rows: await readUpload(caller, { file: { address, encoding, bytes }, slots }) });
}

export function addUploads(app: App): void {
  app.post('/v1/assets', upload);
  app.post('/v1/text', decode);
  app.post('/v1/rows', readRows);
}
