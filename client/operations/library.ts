import { realpath } from 'node:fs/promises';
import { basename } from 'node:path';
import { z } from 'zod';
import type { Asset } from '../../domain/asset.ts';
import { Refusal } from '../../domain/errors.ts';
import type { Transcript } from '../../domain/footage/analysis.ts';
import { derivedId } from '../../domain/hash.ts';
import { LIMITS } from '../../domain/limits.ts';
import { cleanText } from '../../domain/signals.ts';
import { toSeconds } from '../../domain/time.ts';
import { quoted } from '../../domain/words.ts';
import * as store from '../../store/assets.ts';
import type { Probed } from '../../store/media/probe.ts';
import { type Caller, defineOperation } from './operation.ts';
import { assetView, pageSize } from './shapes.ts';

async function toAssetView({ storage }: Caller, { id, name, kind, duration, file, origin }: Asset) {
  return { id, name, kind, seconds: toSeconds(duration), path: await storage.pathOf(file), origin: origin ?? null };
}

const nameOf = (path: string) => cleanText(basename(path)).slice(0, LIMITS.nameCharacters).toWellFormed();

/** Every file is checked before any is stored, so one bad file imports nothing. */
async function examine({ programs }: Caller, paths: string[]) {
  const files: { path: string; probed: Probed; transcript?: Transcript }[] = [];
  for (const path of paths) {
    if (!/\.(srt|vtt)$/i.test(path)) {
      const { probe } = await import('../../store/media/probe.ts');
      files.push({ path, probed: await probe(programs, path, nameOf(path)) });
      continue;
    }
    const spoken = files.at(-1);
    if (!spoken?.probed.duration || spoken.transcript) {
      throw new Refusal(
        'bad_input',
        `${quoted(nameOf(path))} must come straight after the video or audio file that it transcribes.`,
      );
    }
    const { readSubtitles } = await import('../../store/media/subtitles.ts');
    spoken.transcript = await readSubtitles(path);
  }
  return files;
}

export const importFiles = defineOperation({
  summary: 'Copy files into the library. A .srt or .vtt file becomes the transcript of the file before it.',
  role: 'editor',
  local: true,
  input: z.strictObject({ paths: z.array(z.string().min(1)).max(LIMITS.filesPerRun) }),
  output: z.array(assetView),
  async handle({ paths }, caller) {
    const { db, storage, workspace } = caller;
    const assets = [];
    for (const { path, probed, transcript } of await examine(caller, paths)) {
      const { extension, ...facts } = probed;
      const [file, name] = [await storage.put(path, extension), nameOf(path)];
      const asset = { ...facts, id: derivedId('asset', workspace, file, name), name, file };
      await store.saveAsset(db, workspace, asset);
      await store.noteSource(db, asset.id, await realpath(path));
      if (transcript) await store.saveAnalysis(db, { asset: asset.id, kind: 'transcript' }, transcript);
      assets.push(await toAssetView(caller, asset));
    }
    return assets;
  },
});

export const listAssets = defineOperation({
  summary: 'The media library, newest first.',
  role: 'viewer',
  input: z.strictObject({ limit: pageSize }),
  output: z.array(assetView),
  handle: async ({ limit }, caller) =>
    Promise.all(
      (await store.listAssets(caller.db, caller.workspace, limit)).map((asset) => toAssetView(caller, asset)),
    ),
});
