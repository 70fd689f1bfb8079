import { createHash, randomUUID } from 'node:crypto';
import { constants, createReadStream } from 'node:fs';
import {
  copyFile,
  mkdir,
  mkdtemp,
  open,
  readdir,
  readFile,
  rename,
  rm,
  stat,
  utimes,
  writeFile,
} from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';

/** Bytes, addressed by their content. A stored file never changes. */
export interface Storage {
  /** Stores a copy of a file, and resolves to its key once it would survive a power cut. */
  put(path: string, extension: string): Promise<string>;
  /** The same for a file in a scratch folder, which is moved and not copied. */
  keep(path: string, extension: string): Promise<string>;
  /** Where programs on this machine can read a stored file. */
  pathOf(key: string): Promise<string>;
  /** Where a stored file is kept, for showing to people. It fetches nothing. */
  addressOf(key: string): string;
  /** Deletes a file, unless it was stored again after that time. Resolves to whether it is gone. */
  remove(key: string, unlessSince: Date): Promise<boolean>;
  /** A short text under a fixed name, which unlike a file can be replaced. */
  writeMarker(name: string, text: string): Promise<void>;
  readMarker(name: string): Promise<string | undefined>;
  /** Lends an empty folder, and deletes it afterwards. */
  withScratch<T>(work: (folder: string) => Promise<T>): Promise<T>;
  /** Deletes the folders that killed processes left behind. */
  clearOldScratch(): Promise<void>;
  /** For what can be made again, such as rendered segments. */
  cacheFolder: string;
}

const SCRATCH_LIFE_MS = 48 * 3600 * 1000;

async function flush(path: string): Promise<void> {
  const handle = await open(path);
  await handle.sync().finally(() => handle.close());
}

export function openFolderStorage(root: string, subfolder = 'media'): Storage {
  const scratch = join(root, 'scratch');
  const locate = (key: string) => join(root, subfolder, key.slice(0, 2), key);

  const withScratch: Storage['withScratch'] = async (work) => {
    await mkdir(scratch, { recursive: true });
    const folder = await mkdtemp(join(scratch, 'job-'));
    try {
      return await work(folder);
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  };

  const keep: Storage['keep'] = async (path, extension) => {
    const hash = createHash('sha256');
    await Promise.all([pipeline(createReadStream(path, { highWaterMark: 2 ** 18 }), hash), flush(path)]);
    const key = `${hash.digest('hex')}.${extension}`;
    // `remove` goes by this time to tell that the same bytes have been stored again.
    await Promise.all([utimes(path, new Date(), new Date()), mkdir(dirname(locate(key)), { recursive: true })]);
    await rename(path, locate(key));
    await flush(dirname(locate(key)));
    return key;
  };

  return {
    withScratch,
    keep,
    async clearOldScratch() {
      for (const name of await readdir(scratch).catch(() => [])) {
        const { mtimeMs } = await stat(join(scratch, name)).catch(() => ({ mtimeMs: Infinity }));
        if (Date.now() - mtimeMs > SCRATCH_LIFE_MS) await rm(join(scratch, name), { recursive: true, force: true });
      }
    },
    async writeMarker(name, text) {
      const temporary = join(root, `.${randomUUID()}`);
      await mkdir(root, { recursive: true });
      await writeFile(temporary, text);
      await rename(temporary, join(root, name));
    },
    readMarker: (name) =>
      readFile(join(root, name), 'utf8').catch((error) =>
        error.code === 'ENOENT' ? undefined : Promise.reject(error),
      ),
    cacheFolder: join(root, 'cache'),
    addressOf: locate,
    async remove(key, unlessSince) {
      const stored = await stat(locate(key)).catch(() => undefined);
      if (stored && stored.mtime > unlessSince) return false;
      await rm(locate(key), { force: true });
      return true;
    },
    pathOf: async (key) => locate(key),
    put: (path, extension) =>
      withScratch(async (folder) => {
        // The copy is what gets hashed, so a source that changes meanwhile cannot be stored under a wrong key.
        const copy = join(folder, 'copy');
        await copyFile(path, copy, constants.COPYFILE_FICLONE);
        return keep(copy, extension);
      }),
  };
}
