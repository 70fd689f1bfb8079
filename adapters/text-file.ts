import { isUtf8 } from 'node:buffer';
import { readFile, stat } from 'node:fs/promises';
import { stripVTControlCharacters } from 'node:util';
import { detect } from 'chardet';
import iconv from 'iconv-lite';
import { Refusal } from '../domain/errors.ts';
import { LIMITS, requireWithin } from '../domain/limits.ts';

/** A person's text file, however it was saved, with plain line ends and no control characters. */
export async function readText(path: string, name: string): Promise<string> {
  const file = await stat(path).catch(() => undefined);
  if (!file?.isFile()) throw new Refusal('bad_input', `There is no file ${name}.`);
  requireWithin(file.size, LIMITS.documentBytes, `Bytes in ${name}`);
  return decodeText(await readFile(path));
}

export function decodeText(bytes: Buffer): string {
  const text = iconv.decode(bytes, isUtf8(bytes) ? 'utf8' : (detect(bytes) ?? 'utf8'));
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]/gu, '')
    .normalize()
    .trim();
}
