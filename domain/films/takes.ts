import type { Fault } from '../runs/run.ts';
import { type Shot, secondsToSay } from './board.ts';
import { withTranslations } from './languages.ts';
import type { PlannedPiece } from './pieces.ts';
import { indexOfPart, kindOfPart, languageOfPart, type Piece } from './progress.ts';

/** Out of 10. A take that scores less is made again, if the film can afford it. */
export const PASS_MARK = 6;

export interface TakeVerdict {
  /** What the output checks found. A take with any is never used. */
  problems: string[];
  /** From the vision critic, if there is one. */
  score?: number;
  notes?: string;
  /** Why nothing was delivered. */
  fault?: Fault;
  /** A person chose not to buy it again after its outcome was lost. */
  skipped?: boolean;
}

export interface Take extends Piece {
  take: number;
  need: PlannedPiece | null;
  credits: number;
  /** `forgone` marks the last take of a piece that the film goes on without. A person had a `replaced` one redone. */
  state: 'open' | 'judged' | 'kept' | 'forgone' | 'replaced';
  asset: string | null;
  verdict: TakeVerdict | null;
}

export const isSettled = ({ state }: Take): boolean => state === 'kept' || state === 'forgone';

export const isUsable = ({ asset, verdict }: Take): boolean => Boolean(asset) && verdict?.problems.length === 0;
const scoreOf = ({ verdict }: Take): number => verdict?.score ?? PASS_MARK;

type TakeDecision = { is: 'keep'; take: Take } | { is: 'retake' } | { is: 'skip' } | { is: 'ask' };

/**
 * Decides what follows once all of a piece's takes are judged. `spare` is the budget left after setting aside the price
 * of everything not yet made. Only a take that was delivered is retaken without asking.
 */
export function decideTake(
  takes: readonly Take[],
  last: Take,
  retakes: number,
  price: number,
  spare: number,
): TakeDecision {
  const poor = Boolean(last.asset) && (!isUsable(last) || scoreOf(last) < PASS_MARK);
  const delivered = takes.filter(({ asset }) => asset).length;
  if (poor && delivered <= retakes && price <= spare) return { is: 'retake' };
  // On a tie the later take wins, since it was made with the critic's notes.
  const [best] = takes.filter(isUsable).sort((a, b) => scoreOf(b) - scoreOf(a) || b.take - a.take);
  if (best) return { is: 'keep', take: best };
  return { is: last.verdict?.skipped ? 'skip' : 'ask' };
}

/** Adds the critic's notes to the prompt, if it is a paid picture's. A voice would say them, and a draft would print them. */
export function withNotes(need: PlannedPiece, { problems, notes }: TakeVerdict): PlannedPiece {
  const { order, model } = need;
  if ((order.skill !== 'image' && order.skill !== 'video') || order.hints) return need;
  const advice = problems.length ? 'Make it well lit, with clear and continuous movement.' : notes;
  if (!advice || (problems.length && order.skill !== 'video')) return need;
  const prompt = `${order.prompt} ${advice}`.slice(0, model.promptCharacters).toWellFormed();
  return { ...need, order: { ...order, prompt } };
}

/** A shot with a person's new words for one of its pieces. */
export function rewordedShot(shot: Shot, { part }: Piece, words: string): Shot {
  const isIt = (index: number) => index === indexOfPart(part);
  switch (kindOfPart(part)) {
    case 'voice': {
      const [language, said = ''] = [languageOfPart(part), shot.lines[indexOfPart(part)]?.text];
      if (language) return withTranslations(shot, language, { [said]: words });
      // The line keeps its translations, which are already ordered.
      const translated = Object.entries(shot.translations ?? {}).reduce(
        (each, [code, known]) => withTranslations(each, code, { [words]: known[said] ?? words }),
        shot,
      );
      const lines = shot.lines.map((line, index) => (isIt(index) ? { ...line, text: words } : line));
      return { ...translated, lines, seconds: Math.max(shot.seconds, secondsToSay(lines)) };
    }
    case 'sound':
      return {
        ...shot,
        sounds: shot.sounds?.map((sound, index) => (isIt(index) ? { ...sound, prompt: words } : sound)),
      };
    case 'end':
      return { ...shot, endFrame: { prompt: words } };
    default:
      return part === 'clip' && shot.motion ? { ...shot, motion: words } : { ...shot, prompt: words };
  }
}

type Choice = { is: 'retry' } | { is: 'skip' } | { is: 'reword'; words: string };

/** Parses a person's answer about a failed piece. A very short one is not taken for a new prompt, which costs. */
export function parseChoice({ text, value }: { text: string; value?: string }): Choice | undefined {
  const said = value ?? text.trim();
  if (/^(retry|(try )?(it )?again)\W*$/i.test(said)) return { is: 'retry' };
  if (/^(drop|skip)( it| (the|this|that) shot| shot \d+)?\W*$/i.test(said)) return { is: 'skip' };
  const words = said.replace(/^reword\b\W*/i, '');
  return words.length >= 12 && words.length <= 1000 ? { is: 'reword', words } : undefined;
}
