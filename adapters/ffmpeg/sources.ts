// Lets ffmpeg read a large file in a bucket by ranges, so that a worker fetches only what it uses. ffmpeg asks a server on
// this machine and not the bucket: it then sees no keys, blocks are cached, and an outage is known for one.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join } from 'node:path';
import { openLocalCache } from '../../store/media/local-cache.ts';
import type { MediaServices } from '../media-services.ts';
import { IMAGE_DEMUXERS, type Source } from './ffmpeg.ts';

const BLOCK_BYTES = 2 * 2 ** 20;
/** A smaller file is fetched whole. */
const LARGE_BYTES = 32 * 2 ** 20;

type Reader = Pick<MediaServices, 'storage' | 'env'>;

/** By cache and block, so that programs which need the same block at the same moment fetch it once. */
const fetching = new Map<string, Promise<Buffer>>();

function readBlock({ storage, env }: Reader, file: string, start: number, size: number): Promise<Buffer> {
  const name = `${file}.${start}`;
  const read = async (folder: string) => {
    const [cache, path] = [openLocalCache(storage, env.GREENLIGHT_RENDER_CACHE_MB), join(folder, name)];
    if (await cache.restore(name, path)) return readFile(path);
    const bytes = await storage.readRange(file, start, Math.min(BLOCK_BYTES, size - start));
    await writeFile(path, bytes);
    await cache.add(name, path);
    await cache.trim();
    return bytes;
  };
  const key = join(storage.cacheFolder, name);
  const block = fetching.get(key) ?? storage.withScratch(read).finally(() => fetching.delete(key));
  fetching.set(key, block);
  return block;
}

/** ffmpeg asks for everything from an offset on, and hangs up when it has enough. */
async function sendFrom(reader: Reader, file: string, size: number, request: IncomingMessage, reply: ServerResponse) {
  let at = Number(/^bytes=(\d+)-/.exec(request.headers.range ?? '')?.[1] ?? 0);
  if (at >= size) return void reply.writeHead(416, { 'Content-Range': `bytes */${size}` }).end();
  reply.writeHead(206, { 'Content-Range': `bytes ${at}-${size - 1}/${size}`, 'Content-Length': size - at });
  const closed = new Promise((resolve) => reply.once('close', resolve));
  while (at < size && !reply.destroyed) {
    const start = at - (at % BLOCK_BYTES);
    const bytes = (await readBlock(reader, file, start, size)).subarray(at - start);
    await Promise.race([closed, new Promise((written) => reply.write(bytes, written))]);
    at = start + BLOCK_BYTES;
  }
  reply.end();
}

/** Does some work with what ffmpeg should open for each stored file. The work fails if any read for it did. */
export async function withSources<T>(
  reader: Reader,
  files: string[],
  work: (sourceOf: (file: string) => Source) => Promise<T>,
): Promise<T> {
  const { storage } = reader;
  const [paths, sizes] = [new Map<string, string>(), new Map<string, number>()];
  await Promise.all(
    [...new Set(files)].map(async (file) => {
      const size = IMAGE_DEMUXERS[extname(file).slice(1)] ? 0 : await storage.bytesToFetch(file);
      if (size < LARGE_BYTES) paths.set(file, await storage.pathOf(file));
      else sizes.set(file, size);
    }),
  );
  if (sizes.size === 0) return work((file) => paths.get(file) ?? '');

  // Other users of this machine can reach the port, and cannot guess this.
  const secret = randomUUID();
  const failures: unknown[] = [];
  const server = createServer((request, reply) => {
    const [, given, file = ''] = (request.url ?? '').split('/');
    const size = given === secret && sizes.get(file);
    if (!size) return void reply.writeHead(404).end();
    sendFrom(reader, file, size, request, reply).catch((error) => {
      failures.push(error);
      reply.destroy();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const base = `http://127.0.0.1:${(server.address() as AddressInfo).port}/${secret}/`;
  const sourceOf = (file: string) => paths.get(file) ?? new URL(file, base);
  try {
    // ffmpeg takes a failed read for the end of the file, and may succeed with a picture that stands still.
    return await work(sourceOf).finally(() => failures.length > 0 && Promise.reject(failures[0]));
  } finally {
    server.close().closeAllConnections();
  }
}

/** The same, for work on one file. */
export const withSource = <T>(reader: Reader, file: string, work: (source: Source) => Promise<T>): Promise<T> =>
  withSources(reader, [file], (sourceOf) => work(sourceOf(file)));
