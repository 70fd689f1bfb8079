import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '../../../domain/errors.ts';
import { download } from '../../http/transfer.ts';
import type { Api } from '../api.ts';
import { HOST } from './api.ts';
import type { Content } from './interaction.ts';

/** Gemini sends raw samples with no header: 16 bits, low byte first, and 24 kHz mono unless it says otherwise. */
function asWav(samples: Buffer, { mime_type = '', sample_rate, channels = 1 }: Content): Buffer {
  const rate = sample_rate ?? Number(/rate=(\d+)/.exec(mime_type)?.[1] ?? 24_000);
  const header = Buffer.alloc(44);
  header.write('RIFF');
  header.writeUInt32LE(36 + samples.length, 4);
  header.write('WAVEfmt ', 8);
  header.writeUInt32LE(16, 16);
  header.writeUInt16LE(1, 20);
  header.writeUInt16LE(channels, 22);
  header.writeUInt32LE(rate, 24);
  header.writeUInt32LE(rate * channels * 2, 28);
  header.writeUInt16LE(channels * 2, 32);
  header.writeUInt16LE(16, 34);
  header.write('data', 36);
  header.writeUInt32LE(samples.length, 40);
  return Buffer.concat([header, samples]);
}

function decoded(content: Content): Buffer {
  const bytes = Buffer.from(content.data ?? '', 'base64');
  const isRaw = /^audio\/(l16|pcm)/i.test(content.mime_type ?? '') && bytes.toString('latin1', 0, 4) !== 'RIFF';
  return isRaw ? asWav(bytes, content) : bytes;
}

/** Only the file's id is taken from the address that a reply named, so the key can go to no other host. */
function filePathOf(uri: string): string | undefined {
  const [, id] = /(?:^|\/v1\w*\/)files\/([\w-]+)(?::download)?(?:\?|$)/.exec(uri) ?? [];
  return id && `/v1beta/files/${id}`;
}

/** A clip's file may not be ready when its interaction has ended. */
export async function isBeingProcessed(api: Api, { data, uri = '' }: Content): Promise<boolean> {
  const file = !data && filePathOf(uri);
  return Boolean(file && ((await api.call(file)).body as { state?: unknown } | undefined)?.state === 'PROCESSING');
}

async function downloadResult(api: Api, uri: string, path: string, signal?: AbortSignal): Promise<unknown> {
  const withoutKey = (address: string) => download(address, path, { trustedOrigin: api.trustedOrigin, signal });
  const file = filePathOf(uri);
  if (!file) return withoutKey(uri);
  const deadline = AbortSignal.any([AbortSignal.timeout(300_000), ...(signal ? [signal] : [])]);
  let reply = await api.call(`${file}:download?alt=media`, { signal: deadline });
  const location = reply.status < 400 && reply.headers.get('location');
  if (location) {
    // Gemini sends a download on to another path of its own, which needs the key too.
    const { origin, pathname, search, href } = new URL(location, api.trustedOrigin ?? HOST);
    if (origin !== HOST && origin !== api.trustedOrigin) return withoutKey(href);
    reply = await api.call(pathname + search, { signal: deadline });
  }
  if (reply.status !== 200) throw api.unexpected('hand over a file', reply);
  if (!reply.bytes) throw new Error('The download from Gemini broke off.');
  await writeFile(path, reply.bytes);
}

/** Resolves to the path of a result, which came in its reply or is fetched from where the reply says. */
export async function saveResult(api: Api, content: Content | undefined, folder: string, signal?: AbortSignal) {
  const path = join(folder, 'result');
  if (content?.data) await writeFile(path, decoded(content));
  else if (content?.uri) await downloadResult(api, content.uri, path, signal);
  else throw new Refusal('bad_input', "Gemini's reply holds no result.");
  return path;
}
