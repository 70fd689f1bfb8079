import { refuse } from '../errors.ts';
import { oneLine } from '../input.ts';
import { count, quoted } from '../words.ts';
import {
  type Board,
  board as boardShape,
  describeShot,
  fitDurations,
  narrated,
  type Shot,
  secondsOf,
} from './board.ts';
import { type FilmBrief, requireConsistent } from './brief.ts';
import { castBoard } from './casting.ts';
import { requireTranslatable } from './languages.ts';
import { requireAffordable } from './pricing.ts';
import { requireSayable } from './sound-pieces.ts';

export const AGREES = /^(yes|ok(ay)?|approved?|go( ahead| on)?|continue|looks good|lgtm)\W*$/i;

const SHOWN_SHOTS = 12;
const HOW_TO_EDIT =
  'Say "shot 2 shows ...", "shot 2 says ...", "shot 2 is titled ...", "shot 2 lasts 4 s" or "drop shot 2", or send the board as JSON.';

export function reviewText({ title, shots }: Board, remark?: string | null): string {
  const lines = shots.slice(0, SHOWN_SHOTS).map((shot, index) => describeShot(shot, index + 1));
  const rest = shots.length > SHOWN_SHOTS ? [`… and ${count(shots.length - SHOWN_SHOTS, 'more shot')}.`] : [];
  const ask = `Is the board for ${quoted(title)} right? It has ${count(shots.length, 'shot')} and lasts ${secondsOf(shots)} s.`;
  return [...(remark ? [remark] : []), ask, ...lines, ...rest, HOW_TO_EDIT].join('\n');
}

/** Whoever wrote a board, it has to make sense, leave time for its narration and stay within what was approved. */
export function acceptBoard(candidate: unknown, brief: FilmBrief, totalSeconds?: number): Board {
  const parsed = boardShape.safeParse(candidate);
  if (!parsed.success) refuse(`The board is not valid at ${oneLine(parsed.error)}.`);
  const { board } = castBoard({ ...parsed.data, shots: fitDurations(parsed.data.shots, totalSeconds) }, brief);
  requireConsistent(board, brief);
  requireSayable(brief, board.shots);
  requireTranslatable(brief, board.shots);
  requireAffordable(brief, board);
  return board;
}

const DROP = /^(?:drop|remove|delete|cut) shot (\d+)\.?$/i;
const CHANGE = /^shot (\d+)\s*(shows|says|is titled|lasts|:)\s*(.*)$/is;

/** New words for a shot, said by whoever spoke first in it. */
const saying = ({ lines: [first] }: Shot, text: string) => narrated(text).map((line) => ({ ...line, ...first, text }));

function editShot(shot: Shot, verb: string, words: string): Shot | undefined {
  const text = words.replace(/^["“'](.*)["”']\.?$/s, '$1');
  if (verb === 'says') return { ...shot, lines: saying(shot, /^nothing\.?$/i.test(words) ? '' : text) };
  if (verb === 'is titled') return { ...shot, title: text };
  if (verb !== 'lasts') return { ...shot, prompt: text, asset: undefined };
  const [, seconds] = /^(\d+(?:\.\d+)?) ?(?:s|secs?|seconds?)?\.?$/i.exec(text) ?? [];
  return seconds ? { ...shot, seconds: Number(seconds) } : undefined;
}

/** In a shot, `narration` is short for one line of the narrator's. */
function withNarrationAsLine(_key: string, value: { narration?: unknown; lines?: unknown } | null) {
  if (typeof value?.narration !== 'string') return value;
  return { ...value, lines: [...narrated(value.narration.trim()), ...[value.lines ?? []].flat()] };
}

/** The board that a reviewer's answer describes, or undefined if its wording takes a model to follow. */
export function editBoard(board: Board, answer: string): unknown {
  if (answer.trimStart().startsWith('{')) {
    try {
      return JSON.parse(answer, withNarrationAsLine);
    } catch (error) {
      refuse(`The board is not valid JSON: ${(error as Error).message}.`);
    }
  }
  const shots: (Shot | undefined)[] = [...board.shots];
  const edits = answer.split(/(?:[\n;,]|(?<=[.!?"”]) | and )\s*(?:and )?(?=(?:(?:drop|remove|delete|cut) )?shot \d)/i);
  for (const edit of edits.map((each) => each.trim())) {
    const [, number, verb, words = ''] = DROP.exec(edit) ?? CHANGE.exec(edit) ?? [];
    if (!number) return undefined;
    const shot = shots[Number(number) - 1];
    if (!shot) refuse(`The board has no shot ${number}.`);
    const next = verb ? editShot(shot, verb.toLowerCase(), words) : undefined;
    if (verb && !next) return undefined;
    shots[Number(number) - 1] = next;
  }
  return { ...board, shots: shots.filter(Boolean) };
}
