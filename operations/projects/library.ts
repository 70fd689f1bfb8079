import { realpath, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import { z } from 'zod';
import type { Probed } from '../../adapters/ffmpeg/report.ts';
import { inputRefusal, requireWritable, trueLocation } from '../../adapters/files/out-file.ts';
import { refuse } from '../../domain/errors.ts';
import { fairSlots } from '../../domain/fair-slots.ts';
import { derivedId } from '../../domain/hash.ts';
import { LIMITS } from '../../domain/limits.ts';
import type { Transcript } from '../../domain/projects/analysis.ts';
import type { Asset, MediaFacts } from '../../domain/projects/asset.ts';
import { isScript, isSubtitles } from '../../domain/projects/file-names.ts';
import { cleanText } from '../../domain/runs/signals.ts';
import { toSeconds } from '../../domain/time.ts';
import { quoted } from '../../domain/words.ts';
import * as store from '../../store/projects/assets.ts';
import { eraseAsset } from '../../store/workspaces/erasure.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { assetId, assetView, pageSize, textEncoding } from '../schemas.ts';
import { audited } from '../workspaces/audited.ts';

export function toAssetView({ storage }: Caller, { id, name, kind, duration, file, origin }: Asset) {
  return { id, name, kind, seconds: toSeconds(duration), path: storage.addressOf(file), origin: origin ?? null };
}

export const cleanFileName = (path: string) => cleanText(basename(path)).slice(0, LIMITS.nameCharacters).toWellFormed();

export const assetOf = ({ db, workspace }: Caller, id: string): Promise<Asset> => store.getAsset(db, workspace, id);

/** Where `out` really is. It is refused if it cannot be written, or if one of these assets was imported from it. */
export async function writableLocation(
  { db }: Caller,
  out: string,
  inputs: string[],
  formats?: readonly string[],
): Promise<string> {
  await requireWritable(out, [], formats);
  const path = await trueLocation(out);
  if (await store.sourceAmong(db, inputs, [path])) throw inputRefusal(out);
  return path;
}

/** A file on this machine. An upload or a download has a name of its own, and its path means nothing. */
interface IncomingFile {
  path: string;
  name?: string;
  /** The text encoding, if it is subtitles or a script. */
  encoding?: string;
  /** A spoken request, which the library does not list. */
  speech?: boolean;
}

async function transcriptIn(
  { path, name = path, encoding }: IncomingFile,
  { duration }: MediaFacts,
): Promise<Transcript> {
  const { readSubtitles } = await import('../../adapters/files/subtitles.ts');
  return readSubtitles(path, { name: cleanFileName(name), encoding, duration });
}

// A probe may read a whole file, and a server takes any number of uploads at once.
const inProbeSlot = fairSlots(Math.max(2, availableParallelism()));

/** For an asset that is `unread`, before its length or its rate goes into a project. */
export async function readAgain(caller: Caller, asset: Asset): Promise<Asset> {
  const { reread } = await import('../../adapters/import/reread.ts');
  return inProbeSlot({ workspace: caller.workspace }, () => reread(caller, asset));
}

/** Every file is checked before any is stored, so one bad file imports nothing. */
async function inspectFiles({ programs, workspace }: Caller, incoming: IncomingFile[]) {
  const files: (IncomingFile & {
    probed: Probed;
    transcript?: Transcript;
    subtitles?: IncomingFile;
    script?: string;
  })[] = [];
  for (const file of incoming) {
    const name = cleanFileName(file.name ?? file.path);
    if (isScript(file.name ?? file.path)) {
      const { readScriptFile } = await import('../../adapters/files/script-file.ts');
      const script = await readScriptFile(file.path, { name, encoding: file.encoding });
      files.push({ ...file, script, probed: { kind: 'script', duration: 0, extension: 'txt' } });
      continue;
    }
    if (!isSubtitles(file.name ?? file.path)) {
      const { probe } = await import('../../adapters/ffmpeg/probe.ts');
      files.push({ ...file, probed: await inProbeSlot({ workspace }, () => probe(programs, file.path, name)) });
      continue;
    }
    const spoken = files.at(-1);
    if (!spoken?.probed.duration || spoken.transcript)
      refuse(`${quoted(name)} must come straight after the video or audio file that it transcribes.`);
    Object.assign(spoken, { transcript: await transcriptIn(file, spoken.probed), subtitles: file });
  }
  return files;
}

/** Stores the text as it was read, so the library's copy is UTF-8 and holds no secret. */
const storeScript = (storage: Caller['storage'], text: string): Promise<string> =>
  storage.withScratch(async (folder) => {
    await writeFile(join(folder, 'script.txt'), text);
    return storage.put(join(folder, 'script.txt'), 'txt');
  });

export async function importAssets(caller: Caller, incoming: IncomingFile[]) {
  const { db, storage, workspace } = caller;
  const assets = [];
  for (const { path, name: given, probed, transcript, subtitles, speech, script } of await inspectFiles(
    caller,
    incoming,
  )) {
    const { extension, ...facts } = probed;
    const file = await (script ? storeScript(storage, script) : storage.put(path, extension));
    const name = cleanFileName(given ?? path);
    const asset = { ...facts, id: derivedId('asset', workspace, file, name), name, file };
    await store.saveAsset(db, workspace, asset, speech);
    if (!given) await store.noteSource(db, asset.id, await realpath(path));
    if (subtitles && !subtitles.name) await store.noteSource(db, asset.id, await realpath(subtitles.path));
    if (transcript) await store.saveSubtitles(db, asset.id, transcript);
    if (script) await store.saveAnalysis(db, { asset: asset.id, kind: 'script' }, { text: script });
    assets.push(toAssetView(caller, asset));
  }
  return assets;
}

export async function transcribeAsset(caller: Caller, id: string, subtitles: IncomingFile) {
  const asset = await assetOf(caller, id);
  if (!asset.duration) refuse(`${quoted(asset.name)} is not video or audio, so it has no transcript.`);
  await store.saveSubtitles(caller.db, id, await transcriptIn(subtitles, asset));
  return toAssetView(caller, asset);
}

export const importFiles = defineOperation({
  summary: 'Copy files into the library. A .srt, .vtt or .ass file becomes the transcript of the file before it.',
  role: 'editor',
  local: true,
  input: z.strictObject({ paths: z.array(z.string().min(1)).max(LIMITS.filesPerRun), encoding: textEncoding }),
  output: z.array(assetView),
  handle: ({ paths, encoding }, caller) =>
    importAssets(
      caller,
      paths.map((path) => ({ path, encoding })),
    ),
});

export const getAsset = defineOperation({
  summary: 'One file in the library.',
  role: 'viewer',
  route: 'GET /assets/{asset}',
  input: z.strictObject({ asset: assetId }),
  output: assetView,
  handle: async ({ asset }, caller) => toAssetView(caller, await assetOf(caller, asset)),
});

export const listAssets = defineOperation({
  summary: 'The media library, newest first. `search` looks for words in names and prompts.',
  role: 'viewer',
  route: 'GET /assets',
  pagedBy: 'id',
  input: z.strictObject({
    limit: pageSize,
    before: assetId.optional(),
    search: z.string().max(LIMITS.nameCharacters).optional(),
  }),
  output: z.array(assetView),
  handle: async (page, caller) =>
    (await store.listAssets(caller.db, caller.workspace, page)).map((asset) => toAssetView(caller, asset)),
});

export const deleteAsset = defineOperation({
  summary: 'Erase a file from the library, for good. It is refused while anything uses the file.',
  role: 'admin',
  route: 'DELETE /assets/{asset}',
  input: z.strictObject({ asset: assetId }),
  output: z.object({ runs: z.int(), assets: z.int() }),
  async handle({ asset }, caller) {
    const { id, name } = await assetOf(caller, asset);
    await audited(caller, 'asset_deleted', (tx) => eraseAsset(tx, { id, name }), { asset });
    return { runs: 0, assets: 1 };
  },
});
