import { zip } from 'd3-array';
import { z } from 'zod';
import { refuse } from '../errors.ts';
import type { Asset } from '../projects/asset.ts';
import { count, quoted } from '../words.ts';
import { type Board, MAX_SHOTS } from './board.ts';
import type { FilmBrief } from './brief.ts';
import { languageName } from './languages.ts';
import { readScript } from './script.ts';

/** Its name ends in the language's code or name: `fr.json`, `ad.fr.txt`, `ad (French).md`. */
export function isFileFor(code: string, { kind, name }: Asset): boolean {
  const stem = ` ${name.replace(/\.\w+$/, '')}`
    .toLowerCase()
    .replace(/[\s._()-]+/g, ' ')
    .trimEnd();
  const endings = [code, languageName(code) ?? code].map((each) => ` ${each.toLowerCase().replace('-', ' ')}`);
  return kind === 'script' && endings.some((ending) => stem.endsWith(ending));
}

const pairs = z.record(z.string(), z.string().trim().max(1000));

function pairsIn(text: string, file: string): Record<string, string> | undefined {
  if (!text.trimStart().startsWith('{')) return undefined;
  try {
    const { data } = pairs.safeParse(JSON.parse(text));
    return data && Object.fromEntries(Object.entries(data).filter(([, translation]) => translation));
  } catch (error) {
    refuse(`${quoted(file)} is not valid JSON: ${(error as Error).message}.`);
  }
}

const linesOf = ({ shots }: Board) => shots.flatMap(({ lines }) => lines.map(({ text }) => text));
const shownIn = ({ shots }: Board, field: 'title' | 'onScreenText') => shots.flatMap((shot) => shot[field] || []);

/** A person's own translation: JSON that pairs each text with its translation, or the script again, line for line. */
export function readTranslation(text: string, file: string, board: Board, brief: FilmBrief): Record<string, string> {
  const given = pairsIn(text, file);
  if (given) return given;
  const unsized = {
    ...brief,
    script: text,
    title: undefined,
    seconds: undefined,
    shots: { min: 1, usual: 1, max: MAX_SHOTS },
  };
  const { board: translated } = readScript(text, unsized);
  const [ours, theirs] = [linesOf(board), linesOf(translated)];
  if (ours.length !== theirs.length) {
    const problem = `${quoted(file)} has ${count(theirs.length, 'line')}, and the film has ${ours.length}.`;
    refuse(`${problem} Translate it line for line, or fill in the JSON that \`greenlight film lines RUN\` prints.`);
  }
  const shown = (['title', 'onScreenText'] as const).flatMap((field) => {
    const [ours, theirs] = [shownIn(board, field), shownIn(translated, field)];
    return ours.length === theirs.length ? zip(ours, theirs) : [];
  });
  return Object.fromEntries([...shown, ...zip(ours, theirs)]);
}
