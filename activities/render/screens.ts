import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isScreen, mayBeScreen, SAMPLED_PLACES } from '../../adapters/ffmpeg/screens.ts';
import { hashOf } from '../../domain/hash.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import { pictureOf } from '../../domain/render/decoders.ts';
import type { Cache } from './cache.ts';
import type { RenderContext } from './context.ts';
import { megabytesToDecode, withMemory } from './memory.ts';

/** Tells which of a render's recordings are of screens. Each is looked at once, and the answer is cached. */
export function screensIn(context: RenderContext, cache: Cache) {
  const answers = new Map<string, Promise<boolean>>();

  async function answerFor(asset: Asset): Promise<boolean> {
    if (!(await mayBeScreen(context, asset))) return false;
    const name = `${hashOf(asset.file)}.screen`;
    const megabytes = megabytesToDecode(SAMPLED_PLACES.map(() => pictureOf(asset)));
    await cache.ensure(name, async (path) =>
      writeFile(path, JSON.stringify(await withMemory(context, megabytes, () => isScreen(context, asset)))),
    );
    return JSON.parse(await readFile(join(context.folder, name), 'utf8'));
  }

  return async function areScreens(recordings: Asset[]): Promise<boolean> {
    for (const asset of recordings) {
      if (!answers.has(asset.file)) answers.set(asset.file, answerFor(asset));
      if (!(await answers.get(asset.file))) return false;
    }
    return true;
  };
}
