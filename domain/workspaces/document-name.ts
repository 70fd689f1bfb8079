import { Refusal } from '../errors.ts';
import { quoted } from '../words.ts';

/** Any bytes decode to something, so a PDF or a workbook has to be turned away by its name. */
export function requireTextFileName(name: string): void {
  if (!/\.(md|markdown|mdx|txt|text)$|^[^.]+$/i.test(name))
    throw new Refusal('bad_input', `${quoted(name)} is not Markdown or text. Save it as .md or .txt.`);
}
