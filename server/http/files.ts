import { createHmac, timingSafeEqual } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { basename, dirname } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import send from 'send';
import { z } from 'zod';
import { decodeText } from '../../adapters/files/text-file.ts';
import { Refusal } from '../../domain/errors.ts';
import { parseInput } from '../../domain/input.ts';
import { LIMITS } from '../../domain/limits.ts';
import type { Caller } from '../../operations/operation.ts';
import { arrivalPath } from '../../operations/projects/download.ts';
import { importNamed, isSubtitles, transcribeAsset } from '../../operations/projects/library.ts';
import { assetId, textEncoding } from '../../operations/schemas.ts';
import { admit } from './auth.ts';
import { type App, type Call, originOf } from './context.ts';
import { bodyWithin } from './input.ts';

const HOUR_SECONDS = 3600;

const signatureOf = (c: Call, file: string, expires: string) =>
  createHmac('sha256', c.var.site.secret).update(`${file} ${expires}`).digest('base64url');

/** Good for one to two hours. It stays the same for an hour, so that a player is not reloaded by each poll. */
function signedUrl(c: Call, file: string): string {
  const expires = `${(Math.floor(Date.now() / 1000 / HOUR_SECONDS) + 2) * HOUR_SECONDS}`;
  return `${originOf(c)}/v1/files/${file}?expires=${expires}&signature=${signatureOf(c, file, expires)}`;
}

/** ffmpeg and the file system name the server's folders in their errors. */
export function withoutPaths(c: Call, text: string): string {
  const root = JSON.stringify(c.var.site.storageFolder).slice(1, -1);
  return ['media', 'copies', 'scratch', 'cache'].reduce(
    (rest, folder) => rest.replaceAll(`${root}/${folder}/`, ''),
    text,
  );
}

/**
 * A caller, and a way to write what it is told as JSON. Each `path` that storage gave out for this caller becomes a
 * signed `url`; one that only looks like it, such as a user's metadata, does not.
 */
export function withSignedUrls(c: Call, admitted: Caller) {
  const { storage } = admitted;
  const given = new Map<unknown, string>();
  const noted = (file: string, path: string) => given.set(path, file) && path;
  const caller: Caller = {
    ...admitted,
    storage: {
      ...storage,
      addressOf: (file) => noted(file, storage.addressOf(file)),
      pathOf: async (file) => noted(file, await storage.pathOf(file)),
    },
  };
  function replace(_field: string, value: { path?: unknown } | null) {
    const file = given.get(value?.path) ?? given.get(value);
    if (!file) return value;
    return typeof value === 'string' ? signedUrl(c, file) : { ...value, path: undefined, url: signedUrl(c, file) };
  }
  return { caller, toJson: (value: unknown) => withoutPaths(c, JSON.stringify(value ?? null, replace)) };
}

const fileName = z.string().min(1).max(1000);

export const textQuery = z.strictObject({ name: fileName.optional(), encoding: textEncoding });

export const uploadQuery = z.strictObject({
  name: fileName,
  encoding: textEncoding,
  /** For a .srt or .vtt file: the asset that it is the transcript of. */
  transcribes: assetId.optional(),
  /** A spoken request, which is left out of the library. */
  as: z.literal('speech').optional(),
});

async function upload(c: Call): Promise<Response> {
  const { caller, toJson } = withSignedUrls(c, await admit(c, 'uploadAsset', { role: 'editor' }));
  const { name, encoding, transcribes, as } = parseInput(uploadQuery, c.req.query());
  if (isSubtitles(name) !== Boolean(transcribes))
    throw new Refusal('bad_input', 'A .srt or .vtt file, and no other, names the asset that it `transcribes`.');
  if (c.req.header('content-type')?.startsWith('multipart/'))
    throw new Refusal('bad_input', "Send the file's own bytes as the body, not a form: curl --data-binary @FILE");

  const asset = await caller.storage.withScratch(async (folder) => {
    const path = arrivalPath(folder, name);
    await pipeline(bodyWithin(c, transcribes ? LIMITS.documentBytes : LIMITS.mediaBytes), createWriteStream(path));
    return transcribes
      ? transcribeAsset(caller, transcribes, { path, name, encoding })
      : (await importNamed(caller, [{ path, name, speech: as === 'speech' }]))[0];
  });
  return c.body(toJson(asset), 201, { 'Content-Type': 'application/json' });
}

async function decode(c: Call): Promise<Response> {
  await admit(c, 'decodeText', { role: 'editor' });
  const options = parseInput(textQuery, c.req.query());
  return c.json({ text: decodeText(await buffer(bodyWithin(c, LIMITS.documentBytes)), options) });
}

async function download(c: Call): Promise<Response> {
  c.set('operation', 'downloadFile');
  const { file = '' } = c.req.param();
  const { expires = '', signature = '' } = c.req.query();
  const [given, expected] = [Buffer.from(signature), Buffer.from(signatureOf(c, file, expires))];
  if (given.length !== expected.length || !timingSafeEqual(given, expected) || Number(expires) * 1000 < Date.now())
    throw new Refusal('forbidden', 'This address has expired, or was changed. Read the run or the asset again.');

  const { incoming, outgoing } = c.env;
  const path = await c.var.site.backend.storage.pathOf(file);
  await new Promise((sent, failed) => {
    outgoing.once('close', sent);
    send(incoming, basename(path), { root: dirname(path), cacheControl: false })
      .on('headers', () => {
        outgoing.setHeader('Cache-Control', `private, max-age=${HOUR_SECONDS}, immutable`);
        // Users chose these bytes, so nothing in them may run as this origin.
        outgoing.setHeader(
          'Content-Security-Policy',
          "default-src 'none'; media-src 'self'; sandbox allow-same-origin",
        );
        outgoing.setHeader('X-Content-Type-Options', 'nosniff');
      })
      .on('error', ({ status, headers }) => {
        if (status === 404) failed(new Refusal('not_found', 'The file has been erased.'));
        else if (outgoing.headersSent) outgoing.destroy();
        else outgoing.writeHead(status, { ...headers, 'Content-Length': 0 }).end();
      })
      .pipe(outgoing);
  });
  return RESPONSE_ALREADY_SENT;
}

export function addFiles(app: App): void {
  app.post('/v1/assets', upload);
  app.post('/v1/text', decode);
  app.get('/v1/files/:file', download);
}
