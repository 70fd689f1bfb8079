import { refuse } from '../errors.ts';
import { quoted } from '../words.ts';

/** Any bytes decode to something, so a PDF or a workbook has to be turned away by its name. */
export function requireTextFileName(name: string): void {
  if (!/\.(md|markdown|mdx|txt|text)$|^[^.]+$/i.test(name))
    refuse(`${quoted(name)} is not Markdown or text. Save it as .md or .txt.`);
}
