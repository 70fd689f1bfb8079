import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { basename, dirname, extname, join, relative, resolve, sep } from 'node:path';
import { unescape as unescapeUrl } from 'node:querystring';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { Refusal, refuse } from '../../domain/errors.ts';
import { derivedId, hashOf } from '../../domain/hash.ts';
import { LIMITS } from '../../domain/limits.ts';
import { type Recipe, slotKey } from '../../domain/recipes/recipe.ts';
import type { Row } from '../../domain/recipes/rows.ts';
import { cleanText } from '../../domain/runs/signals.ts';
import { quoted } from '../../domain/words.ts';
import type { Db } from '../../store/db.ts';
import { assetIdsByName, noteSource, saveAsset } from '../../store/projects/assets.ts';
import { type FetchedMedia, findFetched, saveFetched } from '../../store/recipes/fetched.ts';
import type { MediaServices } from '../media-services.ts';
import { isUrl, whyNotFetched } from './feed.ts';

const FILES_AT_ONCE = 8;
const FILE_WITHIN_MS = 5 * 60_000;
const RETRY_AFTER_MS = 500;
/** A host that has been out of reach this many times running is not asked again in the same reading. */
const HOST_IS_DOWN_AFTER = 16;

export interface Importer extends MediaServices {
  db: Db;
  workspace: string;
}

/** Where a table's media cells lead, besides URLs and the library. */
export interface MediaOrigin {
  /** The address of the table: a URL, or a path on this machine. Only a file's cells can name files. */
  feed?: string;
  /** By cell: the assets that a client has uploaded for it. */
  uploads?: Record<string, string>;
}

/**
 * The file that a cell names in the table's folder, or below it. Whoever writes a feed or fills its folder cannot reach
 * the rest of the disk, even by a link.
 */
export async function fileBeside(table: string, cell: string): Promise<string | undefined> {
  const path = resolve(dirname(table), cell.replaceAll('\\', '/'));
  const target = await realpath(path).catch(() => undefined);
  if (!target || relative(await realpath(dirname(table)), target).split(sep)[0] === '..') return undefined;
  return (await stat(target).catch(() => undefined))?.isFile() ? path : undefined;
}

/** Puts a file in the library, unless it holds what its address held before. */
async function importFile(importer: Importer, path: string, given: string, known?: FetchedMedia) {
  const { db, storage, programs, workspace } = importer;
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash);
  const content = hash.digest('hex');
  if (content === known?.content) return { content, asset: known.asset };

  const name = cleanText(given).slice(0, LIMITS.nameCharacters).toWellFormed();
  const { probe } = await import('../ffmpeg/probe.ts');
  const { extension, ...facts } = await probe(programs, path, name);
  const file = await storage.put(path, extension);
  const asset = derivedId('asset', workspace, file, name);
  await saveAsset(db, workspace, { ...facts, id: asset, name, file });
  return { content, asset };
}

/** A file can change again within the second that it was served in, so only an older date shows that it has not (RFC 9110, 8.8.2.2). */
function validatorsIn(headers: { get(name: string): string | null }): Record<string, string> {
  const [tag, modified, now] = ['etag', 'last-modified', 'date'].map((name) => headers.get(name));
  if (tag) return { 'if-none-match': tag };
  return modified && Date.parse(now ?? '') - Date.parse(modified) >= 60_000 ? { 'if-modified-since': modified } : {};
}

/** Fetches URLs for one reading of a table. What was fetched before is asked for only if it has changed. */
function openFetcher(importer: Importer) {
  const failuresByHost = new Map<string, number>();

  async function fetchTo(path: string, url: URL, headers?: Record<string, string>, mayRetry = true) {
    const { download, DownloadStatus } = await import('../http/transfer.ts');
    if ((failuresByHost.get(url.host) ?? 0) >= HOST_IS_DOWN_AFTER) refuse(`${url.host} is not answering.`);
    const trustedOrigin = importer.env.GREENLIGHT_MEDIA_ORIGIN;
    try {
      const received = await download(url.href, path, {
        headers,
        trustedOrigin,
        signal: AbortSignal.timeout(FILE_WITHIN_MS),
      });
      failuresByHost.delete(url.host);
      return received;
    } catch (error) {
      const status = error instanceof DownloadStatus ? error.status : undefined;
      const mayPass = !(error instanceof Refusal) && (!status || status === 429 || status >= 500);
      if (mayPass && !status) failuresByHost.set(url.host, (failuresByHost.get(url.host) ?? 0) + 1);
      if (!mayPass || !mayRetry) refuse(whyNotFetched(error));
      await sleep(RETRY_AFTER_MS);
      return fetchTo(path, url, headers, false);
    }
  }

  return (url: URL, known?: FetchedMedia): Promise<FetchedMedia> =>
    importer.storage.withScratch(async (folder) => {
      const name = unescapeUrl(url.pathname.split('/').at(-1) || url.hostname);
      const path = join(folder, `arrival${extname(name).match(/^\.\w{1,8}$/) ?? ''}`);
      const headers = await fetchTo(path, url, known?.validators);
      if (!headers) return known ?? refuse(`${url.host} sent no file.`);
      return { ...(await importFile(importer, path, name, known)), validators: validatorsIn(headers) };
    });
}

/** By cell: its asset's id, or why it has none. */
async function assetsFor(importer: Importer, cells: string[], { feed, uploads = {} }: MediaOrigin) {
  const { db, workspace } = importer;
  // A spreadsheet holds a path, and the library knows the file by its name.
  const libraryName = (cell: string) =>
    (Object.hasOwn(uploads, cell) ? uploads[cell] : cell.split(/[/\\]/).at(-1)) ?? '';
  const library = await assetIdsByName(db, workspace, cells.filter((cell) => !isUrl(cell)).map(libraryName));
  const fetchUrl = openFetcher(importer);

  async function remembered(address: string, bring: (known?: FetchedMedia) => Promise<FetchedMedia>): Promise<string> {
    const known = await findFetched(db, workspace, hashOf(address));
    const fetched = await bring(known);
    if (hashOf(fetched) !== hashOf(known ?? null)) await saveFetched(db, workspace, hashOf(address), fetched);
    return fetched.asset;
  }

  async function assetFor(cell: string): Promise<string> {
    const inLibrary = library.get(libraryName(cell));
    if (inLibrary === cell) return cell;
    if (isUrl(cell) || (feed && isUrl(feed))) {
      const url = URL.parse(cell, isUrl(cell) ? undefined : feed) ?? refuse('It is not a valid address.');
      return remembered(url.href, (known) => fetchUrl(url, known)).catch((error) => {
        // What was fetched before has a name in the library too, and must not stand in for a link that has died.
        if (isUrl(cell) || !inLibrary || !(error instanceof Refusal)) throw error;
        return findFetched(db, workspace, hashOf(url.href)).then((known) =>
          known ? Promise.reject(error) : inLibrary,
        );
      });
    }
    const path = feed && (await fileBeside(feed, cell));
    if (!path)
      return (
        inLibrary ??
        refuse(`the library has no ${quoted(cleanText(cell))}${feed ? ', and nor has the folder of the rows' : ''}.`)
      );
    const asset = await remembered(path, async (known) => ({
      ...(await importFile(importer, path, basename(path), known)),
      validators: {},
    }));
    await noteSource(db, asset, await realpath(path));
    return asset;
  }

  const outcomeOf = (cell: string) =>
    assetFor(cell).catch((error) => (error instanceof Refusal ? error : Promise.reject(error)));
  const outcomes = await pLimit(FILES_AT_ONCE).map(cells, outcomeOf);
  return new Map(cells.map((cell, index) => [cell, outcomes[index] as string | Refusal]));
}

/**
 * Swaps each media cell for an asset's id, bringing each file or URL into the library once. A cell that leads nowhere
 * becomes its row's problem. No cell is passed on as it was, since a URL may hold a secret.
 */
export async function withMedia<Each extends Pick<Row, 'slots' | 'problem'>>(
  importer: Importer,
  recipe: Recipe,
  rows: Each[],
  origin: MediaOrigin = {},
): Promise<Each[]> {
  const isMedia = ([name]: [string, unknown]) => recipe.slots[slotKey(name)]?.type === 'media';
  const cells = rows.flatMap(({ slots, problem }) =>
    problem
      ? []
      : Object.entries(slots)
          .filter(isMedia)
          .map(([, cell]) => String(cell)),
  );
  const assets = await assetsFor(importer, [...new Set(cells.filter(Boolean))], origin);
  return rows.map((row) => {
    let { problem } = row;
    const slots = Object.entries(row.slots).flatMap((slot): (typeof slot)[] => {
      if (!isMedia(slot)) return [slot];
      const asset = assets.get(String(slot[1]));
      if (asset instanceof Refusal) problem ??= `${slot[0]}: ${asset.message}`.slice(0, 500).toWellFormed();
      return typeof asset === 'string' ? [[slot[0], asset]] : [];
    });
    return { ...row, problem, slots: Object.fromEntries(slots) };
  });
}
