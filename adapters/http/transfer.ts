import { lookup } from 'node:dns/promises';
import { writeFile } from 'node:fs/promises';
import { Agent, fetch, type Headers, type RequestInit, type Response } from 'undici';
import { messageOf, Refusal } from '../../domain/errors.ts';
import { LIMITS, requireWithin } from '../../domain/limits.ts';
import { classifyUrl, publicOnly } from './addresses.ts';

const MAX_REDIRECTS = 5;
const TIMEOUTS = { headersTimeout: 120_000, bodyTimeout: 60_000 };

const agents = {
  trusted: new Agent(TIMEOUTS),
  public: new Agent({ ...TIMEOUTS, connect: { lookup: publicOnly((hostname) => lookup(hostname, { all: true })) } }),
};

/** `fetch` says only "fetch failed", and keeps the reason in the cause. */
export function reasonOf(error: unknown): string {
  const cause = (error as Error).cause ?? error;
  return messageOf(cause) || String((cause as NodeJS.ErrnoException).code);
}

/** One request to an address that someone else chose. It follows no redirect. */
export async function fetchGuarded(address: string, trustedOrigin: string | undefined, init: RequestInit) {
  const dispatcher = agents[classifyUrl(address, trustedOrigin)];
  return fetch(address, { ...init, dispatcher, redirect: 'manual' }).catch((error) => {
    init.signal?.throwIfAborted();
    if (error.cause instanceof Refusal) throw error.cause;
    throw new Error(`${new URL(address).host} could not be reached: ${reasonOf(error)}`);
  });
}

interface DownloadOptions {
  trustedOrigin?: string;
  signal?: AbortSignal;
  mostBytes?: number;
  /** Conditions, such as If-None-Match. With any, the answer may be 304. */
  headers?: Record<string, string>;
}

export class DownloadStatus extends Error {
  readonly status: number;

  constructor(address: string, status: number) {
    super(`The download from ${new URL(address).host} failed with status ${status}.`);
    this.status = status;
  }
}

export async function openDownload(
  start: string,
  { trustedOrigin, signal, headers }: DownloadOptions,
): Promise<Response> {
  // Beside a condition `fetch` would send `no-cache`, at which Express and others never answer 304.
  const asked = headers && { ...headers, 'cache-control': 'max-age=0' };
  let address = start;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await fetchGuarded(address, trustedOrigin, { signal, headers: asked });
    if (response.status === 200 || (headers && response.status === 304)) return response;
    await response.body?.cancel();
    // Headers are read as Latin-1, and some servers send an address in UTF-8 with no escapes.
    const location = Buffer.from(response.headers.get('location') ?? '', 'latin1').toString();
    if (!location || response.status >= 400 || !URL.canParse(location, address)) {
      throw new DownloadStatus(address, response.status);
    }
    address = new URL(location, address).href;
  }
  throw new Refusal('refused', `The download was redirected more than ${MAX_REDIRECTS} times.`);
}

/**
 * Streams a file to disk, sending no credentials, and resolves to its headers, or to nothing if it has not changed.
 * After a `Refusal`, trying again would not help.
 */
export async function download(
  address: string,
  path: string,
  options: DownloadOptions = {},
): Promise<Headers | undefined> {
  const { mostBytes = LIMITS.downloadBytes, signal } = options;
  const { status, headers, body, url } = await openDownload(address, options);
  if (status === 304) return undefined;
  async function* limited() {
    let bytes = 0;
    for await (const chunk of body ?? []) {
      bytes += chunk.length;
      requireWithin(Math.max(bytes, Number(headers.get('content-length'))), mostBytes, 'Bytes in a download');
      yield chunk;
    }
  }
  // A failed `pipeline` can return before its file is opened, which then appears after the caller has cleaned up.
  await writeFile(path, limited()).catch((error) => {
    signal?.throwIfAborted();
    if (error instanceof Refusal) throw error;
    throw new Error(`The download from ${new URL(url).host} broke off: ${reasonOf(error)}`);
  });
  return headers;
}
