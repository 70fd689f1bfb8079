import { type Fields, match, type Reader, type Reading } from './pattern.ts';
import type { Hearing, Phrase } from './phrase.ts';
import { QUANTITIES, SHAPES } from './quantities.ts';
import { TARGETS } from './targets.ts';
import type { Token } from './tokens.ts';
import { FILLERS } from './vocabulary.ts';

export const SLOT_PHRASES: Record<string, Phrase<unknown>[] | undefined> = { ...QUANTITIES, ...TARGETS };

const sure = (end: number, value?: unknown): Reading => ({ end, value, doubt: 0, fixes: [] });

/** Reads one clause: its tokens, cut from `text`. */
export class ClauseReader implements Reader {
  private readonly text: string;
  private readonly tokens: Token[];
  private readonly hearing: Hearing;
  private readonly slots = new Map<string, Reading[]>();

  constructor(text: string, tokens: Token[], hearing: Hearing) {
    this.text = text;
    this.tokens = tokens;
    this.hearing = hearing;
  }

  /** The ways that a phrase accounts for every word of the clause. */
  whole({ pattern }: Phrase<unknown>): Reading<Fields>[] {
    const readings = match(pattern, this, { end: 0, value: {}, doubt: 0, fixes: [] });
    return readings.filter(({ end }) => this.pastFillers(end) === this.tokens.length);
  }

  word(word: string, from: number): Reading[] {
    const at = this.tokens[from]?.word === word ? from : this.pastFillers(from);
    const token = this.tokens[at];
    if (!token || token.quoted) return [];
    if (token.word === word) return [sure(at + 1)];
    return token.slips?.includes(word) ? [{ ...sure(at + 1), doubt: 1.5, fixes: [[token.word, word]] }] : [];
  }

  slot(kind: string, from: number): Reading[] {
    const at = this.pastFillers(from);
    const key = `${kind} ${at}`;
    const readings = this.slots.get(key) ?? this.readSlot(kind, at);
    this.slots.set(key, readings);
    return readings;
  }

  private readSlot(kind: string, at: number): Reading[] {
    const token = this.tokens[at];
    if (!token) return [];
    if (token.quoted && (kind === 'text' || kind === 'words')) return [sure(at + 1, token.word)];
    if (kind === 'words') return this.freeText(at);
    const shaped = token.quoted ? undefined : SHAPES[kind]?.(token.word);
    const phrased = (SLOT_PHRASES[kind] ?? []).flatMap(({ pattern, read }) =>
      match(pattern, this, { end: at, value: {}, doubt: 0, fixes: [] }).map((reading) => ({
        ...reading,
        value: read(reading.value, this.hearing),
      })),
    );
    return [sure(at + 1, shaped), ...phrased].filter(({ value }) => value !== undefined);
  }

  private freeText(at: number): Reading[] {
    const start = this.tokens[at]?.start;
    return this.tokens
      .slice(at)
      .map((last, index) => ({ ...sure(at + index + 1, this.text.slice(start, last.end)), doubt: index + 1 }));
  }

  private pastFillers(from: number): number {
    let at = from;
    while (FILLERS.has(this.tokens[at]?.word ?? '') && !this.tokens[at]?.quoted) at++;
    return at;
  }
}
