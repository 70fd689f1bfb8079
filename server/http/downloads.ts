import { createHmac, timingSafeEqual } from 'node:crypto';
import { basename, dirname } from 'node:path';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import send from 'send';
import { Refusal } from '../../domain/errors.ts';
import type { Caller } from '../../operations/operation.ts';
import { type App, originOf, type RequestContext } from './context.ts';

const HOUR_SECONDS = 3600;

const signatureOf = (c: RequestContext, file: string, expires: string) =>
  createHmac('sha256', c.var.server.secret).update(`${file} ${expires}`).digest('base64url');

/** Good for one to two hours. It stays the same for an hour, so that a player is not reloaded by each poll. */
function signedUrl(c: RequestContext, file: string): string {
  const expires = `${(Math.floor(Date.now() / 1000 / HOUR_SECONDS) + 2) * HOUR_SECONDS}`;
  return `${originOf(c)}/v1/files/${file}?expires=${expires}&signature=${signatureOf(c, file, expires)}`;
}

/** Hides the server's storage folder, which errors from ffmpeg and the file system mention. */
export function withoutPaths(c: RequestContext, text: string): string {
  const root = JSON.stringify(c.var.server.storageFolder).slice(1, -1);
  return ['media', 'copies', 'scratch', 'cache'].reduce(
    (rest, folder) => rest.replaceAll(`${root}/${folder}/`, ''),
    text,
  );
}

/**
 * Wraps a caller so that `toJson` can turn each `path` that storage gave out during the call into a signed `url`.
 * Text that only looks like a path, such as a user's metadata, is never signed.
 */
export function withSignedUrls(c: RequestContext, authorized: Caller) {
  const { storage } = authorized;
  const given = new Map<unknown, string>();
  const remember = (file: string, path: string) => given.set(path, file) && path;
  const caller: Caller = {
    ...authorized,
    storage: {
      ...storage,
      addressOf: (file) => remember(file, storage.addressOf(file)),
      pathOf: async (file) => remember(file, await storage.pathOf(file)),
    },
  };
  function replace(_field: string, value: { path?: unknown } | null) {
    const file = given.get(value?.path) ?? given.get(value);
    if (!file) return value;
    return typeof value === 'string' ? signedUrl(c, file) : { ...value, path: undefined, url: signedUrl(c, file) };
  }
  return { caller, toJson: (value: unknown) => withoutPaths(c, JSON.stringify(value ?? null, replace)) };
}

async function download(c: RequestContext): Promise<Response> {
  c.set('operation', 'downloadFile');
  const { file = '' } = c.req.param();
  const { expires = '', signature = '' } = c.req.query();
  const [given, expected] = [Buffer.from(signature), Buffer.from(signatureOf(c, file, expires))];
  if (given.length !== expected.length || !timingSafeEqual(given, expected) || Number(expires) * 1000 < Date.now())
    throw new Refusal('forbidden', 'This address has expired, or was changed. Read the run or the asset again.');

  const { incoming, outgoing } = c.env;
  const path = await c.var.server.backend.storage.pathOf(file);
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

export const addDownloads = (app: App): void => void app.get('/v1/files/:file', download);
