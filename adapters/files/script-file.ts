import { refuse } from '../../domain/errors.ts';
import { LIMITS, requireWithin } from '../../domain/limits.ts';
import { cleanText } from '../../domain/runs/signals.ts';
import { quoted } from '../../domain/words.ts';
import { readText, type TextOptions } from './text-file.ts';

/** A screenplay's or a storyboard's text, without any secret in it. */
export async function readScriptFile(path: string, { name = path, encoding }: TextOptions): Promise<string> {
  if (/\.(fdx|docx?|rtf|odt|pages)$/i.test(name))
    refuse(`${quoted(name)} is not plain text. Save the script as .txt or .fountain, and send that.`);
  const text = await readText(path, { name, encoding });
  requireWithin(text.length, LIMITS.scriptCharacters, `Characters in ${quoted(name)}`);
  return text ? cleanText(text) : refuse(`${quoted(name)} has no text.`);
}
