import { isUtf8 } from 'node:buffer';
import { readFile, stat } from 'node:fs/promises';
import { stripVTControlCharacters } from 'node:util';
import { analyse } from 'chardet';
import iconv from 'iconv-lite';
import { Refusal } from '../../domain/errors.ts';
import { LIMITS, requireWithin } from '../../domain/limits.ts';

/** A person's text file, however it was saved, with plain line ends and no control characters. */
export async function readText(path: string, name: string): Promise<string> {
  const file = await stat(path).catch(() => undefined);
  if (!file?.isFile()) throw new Refusal('bad_input', `There is no file ${name}.`);
  requireWithin(file.size, LIMITS.documentBytes, `Bytes in ${name}`);
  return decodeText(await readFile(path), name);
}

/** An older encoding can only be guessed, and a wrong guess would turn £4 into Ł4. So a close call is refused. */
function decodeLegacy(bytes: Buffer, name: string): string {
  const guesses = analyse(bytes).filter((guess) => iconv.encodingExists(guess.name));
  const best = guesses[0]?.confidence ?? 0;
  const rivals = guesses.filter(({ confidence }) => confidence > (best * 2) / 3);
  const [text, other] = new Set(rivals.map((guess) => iconv.decode(bytes, guess.name)));
  if (best >= 50 && text !== undefined && other === undefined) return text;
  throw new Refusal('bad_input', `${name} is not UTF-8, and its encoding cannot be told for sure. Save it as UTF-8.`);
}

export function decodeText(bytes: Buffer, name = 'The text'): string {
  const text = isUtf8(bytes) ? iconv.decode(bytes, 'utf8') : decodeLegacy(bytes, name);
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]/gu, '')
    .normalize()
    .trim();
}
