import type { Fault } from '../runs/run.ts';
import type { Need } from './pieces.ts';
import type { Piece } from './progress.ts';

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
  need: Need | null;
  credits: number;
  /** The last take of a piece that the film does without is `forgone`. */
  state: 'open' | 'judged' | 'kept' | 'forgone';
  asset: string | null;
  verdict: TakeVerdict | null;
}

const isUsable = ({ asset, verdict }: Take): boolean => Boolean(asset) && verdict?.problems.length === 0;
const scoreOf = ({ verdict }: Take): number => verdict?.score ?? PASS_MARK;

export type Ruling = { is: 'keep'; take: Take } | { is: 'retake' } | { is: 'forgo' } | { is: 'ask' };

/**
 * What to do about a piece whose takes have all been judged. `spare` is what is left of the budget once everything
 * unmade is provided for. Only a take that was delivered is made again unasked.
 */
export function ruleOn(takes: readonly Take[], last: Take, retakes: number, price: number, spare: number): Ruling {
  const poor = Boolean(last.asset) && (!isUsable(last) || scoreOf(last) < PASS_MARK);
  const delivered = takes.filter(({ asset }) => asset).length;
  if (poor && delivered <= retakes && price <= spare) return { is: 'retake' };
  // Of two that score the same, the later had the benefit of the notes.
  const [best] = takes.filter(isUsable).sort((a, b) => scoreOf(b) - scoreOf(a) || b.take - a.take);
  if (best) return { is: 'keep', take: best };
  return { is: last.verdict?.skipped ? 'forgo' : 'ask' };
}

/** The same need, with what was wrong last time. A voice's prompt is its words, and a draft would print the notes. */
export function withNotes(need: Need, { problems, notes }: TakeVerdict): Need {
  const { order, model } = need;
  if (order.skill === 'voice' || order.hints) return need;
  const advice = problems.length ? 'Make it well lit, with clear and continuous movement.' : notes;
  if (!advice || (problems.length && order.skill !== 'video')) return need;
  const prompt = `${order.prompt} ${advice}`.slice(0, model.promptCharacters).toWellFormed();
  return { ...need, order: { ...order, prompt } };
}

export type Choice = { is: 'retry' } | { is: 'forgo' } | { is: 'reword'; words: string };

/** A word or two is more likely a decision than a new prompt, so it is not spent on unless it is a clear one. */
export function choiceIn({ text, value }: { text: string; value?: string }): Choice | undefined {
  const said = value ?? text.trim();
  if (/^(retry|(try )?(it )?again)\W*$/i.test(said)) return { is: 'retry' };
  if (/^(drop|skip)( it| (the|this|that) shot| shot \d+)?\W*$/i.test(said)) return { is: 'forgo' };
  const words = said.replace(/^reword\b\W*/i, '');
  return words.length >= 12 && words.length <= 1000 ? { is: 'reword', words } : undefined;
}
