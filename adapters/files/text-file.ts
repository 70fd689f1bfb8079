import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { stripVTControlCharacters } from 'node:util';
// Node 20's own TextDecoder reads windows-1252 as Latin-1, which loses the euro sign and curly quotes.
import { getBOMEncoding, labelToName, normalizeEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { Refusal } from '../../domain/errors.ts';
import { LIMITS, requireWithin } from '../../domain/limits.ts';
import { quoted } from '../../domain/words.ts';

export interface TextOptions {
  /** The file's name, for messages. */
  name?: string;
  /** A label of the WHATWG Encoding standard. The default is UTF-8, and a byte-order mark overrides either. */
  encoding?: string;
}

const ADVICE =
  'Save it as UTF-8, or name its encoding, such as windows-1252, shift_jis or utf-16le ' +
  '(--encoding on the command line, "encoding" in the API).';

/** UTF-16 is often valid in other encodings too, where it has a NUL beside each Latin letter. */
const SCATTERED_NULS = /\0[^\0]+\0/;
/** The standard maps the bytes that a code page leaves undefined to these control characters. */
const UNDEFINED_BYTES = /[\x80-\x9f]/;

/** The bytes of a file or a pipe, within the limit on a document. */
export async function readDocument(path: string, name = basename(path)): Promise<Buffer> {
  const file = await stat(path).catch(() => undefined);
  if (!file?.isFile() && !file?.isFIFO()) throw new Refusal('bad_input', `There is no file ${quoted(name)}.`);
  // A pipe has no size, so reading stops one byte past the limit.
  const bytes = await buffer(createReadStream(path, { end: LIMITS.documentBytes }));
  requireWithin(Math.max(file.size, bytes.length), LIMITS.documentBytes, `Bytes in ${quoted(name)}`);
  return bytes;
}

export const readText = async (path: string, { name = basename(path), encoding }: TextOptions = {}): Promise<string> =>
  decodeText(await readDocument(path, name), { name, encoding });

/** Undefined if the bytes are not text in that encoding. */
function decodeStrictly(bytes: Uint8Array, encoding: string): string | undefined {
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    return SCATTERED_NULS.test(text) || (!encoding.startsWith('utf') && UNDEFINED_BYTES.test(text)) ? undefined : text;
  } catch {
    return undefined;
  }
}

/** Text with plain line ends and no control characters. The encoding is never guessed: that could turn £4 into Ł4. */
export function decodeText(bytes: Uint8Array, { name, encoding: label = 'utf-8' }: TextOptions = {}): string {
  const encoding = getBOMEncoding(bytes) ?? normalizeEncoding(label);
  const text = encoding ? decodeStrictly(bytes, encoding) : undefined;
  if (text === undefined) {
    const cause = encoding ? `it is not valid ${labelToName(encoding)}` : `no encoding is called ${quoted(label)}`;
    throw new Refusal('bad_input', `${name ? quoted(name) : 'The text'} cannot be read: ${cause}. ${ADVICE}`);
  }
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]/gu, '')
    .normalize()
    .trim();
}
