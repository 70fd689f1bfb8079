import { createHash, randomUUID } from 'node:crypto';
import { constants, createReadStream, type Dirent } from 'node:fs';
import {
  copyFile,
  link,
  mkdir,
  mkdtemp,
  open,
  opendir,
  readdir,
  readFile,
  rename,
  rm,
  stat,
  utimes,
  writeFile,
} from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';

/** Given a file's key, and awaited before the file is stored. */
type BeforeStoring = (key: string) => Promise<void>;

/** Bytes, addressed by their content. A stored file never changes. */
export interface Storage {
  /** Stores a copy of a file, and resolves to its key once it would survive a power cut. */
  put(path: string, extension: string, before?: BeforeStoring): Promise<string>;
  /** The same for a file in a scratch folder, which is moved and not copied. */
  keep(path: string, extension: string, before?: BeforeStoring): Promise<string>;
  has(key: string): Promise<boolean>;
  /** Where programs on this machine can read a stored file. */
  pathOf(key: string): Promise<string>;
  /** How much `pathOf` would have to fetch: 0 if the file is on this machine. */
  bytesToFetch(key: string): Promise<number>;
  readRange(key: string, start: number, length: number): Promise<Buffer>;
  /** Where a stored file is kept, for showing to people. It fetches nothing. */
  addressOf(key: string): string;
  /** Deletes a file, unless it was stored again after that time. Resolves to whether it is gone. */
  remove(key: string, unlessSince: Date): Promise<boolean>;
  /** A short text under a fixed name, which unlike a file can be replaced. */
  writeMarker(name: string, text: string): Promise<void>;
  readMarker(name: string): Promise<string | undefined>;
  removeMarker(name: string): Promise<void>;
  /** The names that begin with this one and a slash, in order. With `foldersAtOnce`, that many are read whole ahead. */
  markersUnder(folder: string, foldersAtOnce?: number): AsyncIterable<string>;
  removeMarkersUnder(folder: string): Promise<void>;
  /** Stores a file from a scratch folder under a new name. It is listed and removed as a marker is. */
  putNamed(name: string, path: string): Promise<void>;
  /** Brings such a file to a scratch folder. False if there is none. */
  fetchNamed(name: string, path: string): Promise<boolean>;
  /** Lends an empty folder, and deletes it afterwards. */
  withScratch<T>(work: (folder: string) => Promise<T>): Promise<T>;
  /** Deletes the scratch folders and half-written markers that killed processes left on this machine. */
  clearOldScratch(): Promise<void>;
  /** For what can be made again, such as rendered segments. */
  cacheFolder: string;
}

/** A scratch folder is touched while it is in use, so one that has not been for hours is abandoned. */
const [TOUCH_EVERY_MS, SCRATCH_LIFE_MS] = [60_000, 6 * 3600 * 1000];
const TEMPORARY_MARKER = /^\.[0-9a-f-]{36}$/;

const unlessMissing = (error: NodeJS.ErrnoException): undefined => {
  if (error.code !== 'ENOENT') throw error;
};

async function clearAbandoned(folder: string, names: RegExp): Promise<void> {
  for await (const { name } of (await opendir(folder).catch(unlessMissing)) ?? []) {
    const entry = names.test(name) && (await stat(join(folder, name)).catch(unlessMissing));
    if (entry && Date.now() - entry.mtimeMs > SCRATCH_LIFE_MS)
      await rm(join(folder, name), { recursive: true, force: true });
  }
}

/** Makes a file, or the names in a folder, survive a power cut. */
export async function flush(path: string): Promise<void> {
  const handle = await open(path);
  await handle.sync().finally(() => handle.close());
}

export function openFolderStorage(root: string, subfolder = 'media'): Storage {
  const scratch = join(root, 'scratch');
  const locate = (key: string) => join(root, subfolder, key.slice(0, 2), key);

  const withScratch: Storage['withScratch'] = async (work) => {
    await mkdir(scratch, { recursive: true });
    const folder = await mkdtemp(join(scratch, 'job-'));
    const touching = setInterval(() => utimes(folder, new Date(), new Date()).catch(() => {}), TOUCH_EVERY_MS).unref();
    try {
      return await work(folder);
    } finally {
      clearInterval(touching);
      await rm(folder, { recursive: true, force: true });
    }
  };

  const keep: Storage['keep'] = async (path, extension, before) => {
    const hash = createHash('sha256');
    await Promise.all([pipeline(createReadStream(path, { highWaterMark: 2 ** 18 }), hash), flush(path)]);
    const key = `${hash.digest('hex')}.${extension}`;
    await before?.(key);
    // `remove` goes by this time to tell that the same bytes have been stored again.
    await Promise.all([utimes(path, new Date(), new Date()), mkdir(dirname(locate(key)), { recursive: true })]);
    await rename(path, locate(key));
    await flush(dirname(locate(key)));
    return key;
  };

  async function* markersUnder(folder: string, foldersAtOnce = 1): AsyncGenerator<string> {
    const entries = (await readdir(join(root, folder), { withFileTypes: true }).catch(unlessMissing)) ?? [];
    const namesIn = (entry: Dirent) => {
      const name = `${folder}/${entry.name}`;
      if (!entry.isDirectory()) return [name];
      return foldersAtOnce > 1 ? Readable.from(markersUnder(name)).toArray() : markersUnder(name);
    };
    const sorted = Readable.from(entries.sort((a, b) => (a.name < b.name ? -1 : 1)));
    for await (const names of sorted.map(namesIn, { concurrency: foldersAtOnce })) yield* names;
  }

  return {
    withScratch,
    keep,
    has: async (key) => Boolean(await stat(locate(key)).catch(unlessMissing)),
    async clearOldScratch() {
      await clearAbandoned(scratch, /^job-/);
      await clearAbandoned(root, TEMPORARY_MARKER);
    },
    async writeMarker(name, text) {
      const temporary = join(root, `.${randomUUID()}`);
      await mkdir(dirname(join(root, name)), { recursive: true });
      await writeFile(temporary, text);
      await rename(temporary, join(root, name));
    },
    readMarker: (name) => readFile(join(root, name), 'utf8').catch(unlessMissing),
    removeMarker: (name) => rm(join(root, name), { force: true }),
    markersUnder,
    removeMarkersUnder: (folder) => rm(join(root, folder), { recursive: true, force: true }),
    async putNamed(name, path) {
      await mkdir(dirname(join(root, name)), { recursive: true });
      await link(path, join(root, name));
    },
    fetchNamed: async (name, path) => (await link(join(root, name), path).then(() => true, unlessMissing)) ?? false,
    cacheFolder: join(root, 'cache'),
    addressOf: locate,
    async remove(key, unlessSince) {
      const stored = await stat(locate(key)).catch(() => undefined);
      if (stored && stored.mtime > unlessSince) return false;
      await rm(locate(key), { force: true });
      return true;
    },
    pathOf: async (key) => locate(key),
    bytesToFetch: async () => 0,
    readRange: (key, start, length) => buffer(createReadStream(locate(key), { start, end: start + length - 1 })),
    put: (path, extension, before) =>
      withScratch(async (folder) => {
        // The copy is what gets hashed, so a source that changes meanwhile cannot be stored under a wrong key.
        const copy = join(folder, 'copy');
        await copyFile(path, copy, constants.COPYFILE_FICLONE);
        return keep(copy, extension, before);
      }),
  };
}
