import { extname, join } from 'node:path';
import { unescape as unescapeUrl } from 'node:querystring';
import { z } from 'zod';
import { messageOf, Refusal, refuse } from '../../domain/errors.ts';
import { isSubtitles } from '../../domain/projects/file-names.ts';
import type { Caller } from '../operation.ts';
import { assetId } from '../schemas.ts';
import { importAssets, transcribeAsset } from './library.ts';

const DOWNLOAD_WITHIN_MS = 30 * 60_000;

export const fileSource = z.union(
  [assetId, z.url({ protocol: /^https?$/ }).max(4000)],
  'Expected an asset id or a public HTTPS URL',
);

async function fetchFile(
  caller: Caller,
  address: string,
  previous?: string,
  encoding?: string,
): Promise<string | undefined> {
  const { pathname, hostname } = new URL(address);
  const name = unescapeUrl(pathname.split('/').at(-1) || hostname);
  if (isSubtitles(name) && !previous) refuse('A .srt, .vtt or .ass file comes after the file that it transcribes.');
  const { download } = await import('../../adapters/http/transfer.ts');
  return caller.storage.withScratch(async (folder) => {
    const file = { name, encoding, path: scratchPathFor(folder, name) };
    const trustedOrigin = caller.env.GREENLIGHT_MEDIA_ORIGIN;
    await download(address, file.path, { trustedOrigin, signal: AbortSignal.timeout(DOWNLOAD_WITHIN_MS) }).catch(
      (error) => {
        throw error.code === 'too_large' ? error : new Refusal('bad_input', messageOf(error));
      },
    );
    if (!previous || !isSubtitles(name)) return (await importAssets(caller, [file]))[0]?.id;
    await transcribeAsset(caller, previous, file);
    return undefined;
  });
}

/** Where to keep an upload or a download. Its name is untrusted, so only a plain extension is taken from it. */
export const scratchPathFor = (folder: string, name: string): string =>
  join(folder, `arrival${extname(name).match(/^\.\w{1,8}$/) ?? ''}`);

/** Brings each URL into the library, and resolves to asset ids alone. */
export async function importSources(caller: Caller, sources: string[], encoding?: string): Promise<string[]> {
  const ids: string[] = [];
  for (const source of sources) {
    const id = URL.canParse(source) ? await fetchFile(caller, source, ids.at(-1), encoding) : source;
    if (id) ids.push(id);
  }
  return ids;
}
