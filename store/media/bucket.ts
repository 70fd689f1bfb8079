import { createWriteStream } from 'node:fs';
import { readdir, rm, stat, utimes } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type { Bucket } from '../../config/settings.ts';
import { Refusal } from '../../domain/errors.ts';
import { openBucketClient } from './bucket-client.ts';
import { type BucketError, isMissing } from './bucket-errors.ts';
import { abortUploads, uploadFile } from './bucket-upload.ts';
import type { Storage } from './storage.ts';

const COPY_LIFE_MS = 24 * 3600 * 1000;
const TRIM_EVERY_MS = 3600 * 1000;

const unlessMissing = (error: BucketError): undefined => {
  if (!isMissing(error)) throw error;
};

export async function checkBucket(bucket: Bucket): Promise<string> {
  if (await openBucketClient(bucket)((client) => client.bucketExists(bucket.name))) return `s3://${bucket.name}`;
  throw new Refusal('configuration', `The bucket ${bucket.name} in GREENLIGHT_STORAGE_URL does not exist.`);
}

/** The bucket holds the files. `local` holds this machine's copies for programs to read, each until it goes unused for a day. */
export function openBucketStorage(bucket: Bucket, local: Storage, copiesFolder: string): Storage {
  const ask = openBucketClient(bucket);
  const objectOf = (key: string) => `${bucket.prefix}${key}`;
  const fetching = new Map<string, Promise<void>>();
  let trimmedAt = 0;

  async function trim(): Promise<void> {
    if (Date.now() - trimmedAt < TRIM_EVERY_MS) return;
    trimmedAt = Date.now();
    for (const name of await readdir(copiesFolder, { recursive: true }).catch(() => [])) {
      const copy = await stat(join(copiesFolder, name)).catch(() => undefined);
      if (copy?.isFile() && Date.now() - copy.atimeMs > COPY_LIFE_MS)
        await rm(join(copiesFolder, name), { force: true });
    }
  }
  // With a bucket, a server may be on a machine that has no worker to clear its scratch folders.
  setInterval(() => Promise.allSettled([trim(), local.clearOldScratch()]), TRIM_EVERY_MS).unref();

  const statOf = (key: string) => ask((client) => client.statObject(bucket.name, objectOf(key)).catch(unlessMissing));

  const putNamed = (name: string, path: string) =>
    ask((client) => uploadFile(client, bucket.name, objectOf(name), path));

  async function upload(key: string): Promise<string> {
    await putNamed(key, local.addressOf(key));
    await trim();
    return key;
  }

  const removeMarker = (name: string) => ask((client) => client.removeObject(bucket.name, objectOf(name)));

  async function* markersUnder(folder: string): AsyncGenerator<string> {
    for (let token = '', hasMore = true; hasMore; ) {
      const page = await ask((client) =>
        client.listObjectsV2Query(bucket.name, objectOf(`${folder}/`), token, '', 1000, ''),
      );
      for (const { name = '' } of page.objects) yield name.slice(bucket.prefix.length);
      [token, hasMore] = [page.nextContinuationToken, page.isTruncated];
    }
  }

  const fetchCopy = (key: string) =>
    local.withScratch(async (folder) => {
      const path = join(folder, key);
      await ask(async (client) =>
        pipeline(await client.getObject(bucket.name, objectOf(key)), createWriteStream(path)),
      );
      if ((await local.keep(path, extname(key).slice(1))) !== key)
        throw new Error(`${key} came back from storage changed.`);
    });

  return {
    ...local,
    addressOf: (key) => `s3://${bucket.name}/${objectOf(key)}`,
    put: (...file) => local.put(...file).then(upload),
    keep: (...file) => local.keep(...file).then(upload),
    has: async (key) => Boolean(await statOf(key)),
    writeMarker: async (name, marker) =>
      void (await ask((client) => client.putObject(bucket.name, objectOf(name), marker))),
    readMarker: (name) => ask((client) => client.getObject(bucket.name, objectOf(name)).then(text, unlessMissing)),
    removeMarker,
    markersUnder,
    async removeMarkersUnder(folder) {
      for await (const name of markersUnder(folder)) await removeMarker(name);
    },
    putNamed,
    fetchNamed: (name, path) =>
      ask(async (client) => {
        const body = await client.getObject(bucket.name, objectOf(name)).catch(unlessMissing);
        if (body) await pipeline(body, createWriteStream(path));
        return Boolean(body);
      }),
    bytesToFetch: async (key) => ((await local.has(key)) ? 0 : ((await statOf(key))?.size ?? 0)),
    async readRange(key, start, length) {
      const bytes = await ask((client) =>
        client.getPartialObject(bucket.name, objectOf(key), start, length).then(buffer),
      );
      if (bytes.length !== length) throw new Error(`${key} came back from storage changed.`);
      return bytes;
    },
    async pathOf(key) {
      const path = local.addressOf(key);
      // A fixed modification time gives the file the same ETag on every machine, so a download can resume on another.
      const markUsed = () => utimes(path, new Date(), 0);
      await markUsed().catch(async () => {
        const fetched = fetching.get(key) ?? fetchCopy(key).finally(() => fetching.delete(key));
        fetching.set(key, fetched);
        await fetched.then(markUsed);
      });
      return path;
    },
    async remove(key, unlessSince) {
      const stored = await statOf(key);
      if (stored && stored.lastModified > unlessSince) return false;
      await ask((client) => client.removeObject(bucket.name, objectOf(key)));
      await ask((client) => abortUploads(client, bucket.name, objectOf(key))).catch((error) => {
        // Keys that may not list uploads leave them to the bucket's lifecycle rule.
        if (!(error instanceof Refusal)) throw error;
      });
      return local.remove(key, new Date());
    },
  };
}
