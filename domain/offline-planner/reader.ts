import { type Reference, spoken } from '../planning/references.ts';
import { itemsOf, type Timeline } from '../timeline/timeline.ts';
import { isDescription, isLiteral, isMood } from './free-text.ts';
import { compile, type Fields, match, type Pattern, type Reader, type Reading } from './pattern.ts';
import type { ParseContext, Phrase } from './phrase.ts';
import { QUANTITIES, SHAPES } from './quantities.ts';
import { TARGETS } from './targets.ts';
import { isSlipFor, spell, type Token } from './tokens.ts';
import { FILLERS, FIRST, LAST } from './vocabulary.ts';

export const SLOT_PHRASES: Record<string, Phrase<unknown>[] | undefined> = { ...QUANTITIES, ...TARGETS };

const STRETCH = compile(
  `((${FIRST}|${LAST}) {:span}|[the (part|bit|section)] [from|between] {:bound} (to|and|-) {:time}) [(of|in) {:scope}]`,
);

const SLIP_DOUBT = 1.5;
const MOST_NAME_WORDS = 6;

const reading = (end: number, value?: unknown, doubt = 0): Reading => ({ end, value, doubt, fixes: [] });

const NAMES = new WeakMap<Timeline, { whole: Set<string>; text: string }>();

/** The names on a timeline: each with and without its numbering, and all of them as one text to search. */
function namesOn(timeline: Timeline) {
  const known = NAMES.get(timeline);
  if (known) return known;
  const items = itemsOf(timeline).filter((item) => item.kind !== 'text' || item.style.role !== 'caption');
  const names = [...new Set(items.map(({ name }) => name))].map(spoken);
  const bare = names.map((name) => name.replace(/^\d+ |( (\d+|v|final|copy|take))+$/g, ''));
  const index = { whole: new Set([...names, ...bare]), text: ` ${names.join(' | ')} ` };
  NAMES.set(timeline, index);
  return index;
}

/** Reads the tokens of one clause, which were cut from `text`. */
export class ClauseReader implements Reader {
  private readonly text: string;
  private readonly tokens: Token[];
  private readonly hearing: ParseContext;
  private readonly vocabulary: Set<string>;
  private readonly spellings: Reading<string>[][] = [];
  private readonly slots = new Map<string, Reading[]>();

  constructor(text: string, tokens: Token[], context: ParseContext, vocabulary: Set<string>) {
    this.text = text;
    this.tokens = tokens;
    this.hearing = context;
    this.vocabulary = vocabulary;
  }

  from(at: number, pattern: Pattern[]): Reading<Fields>[] {
    return match(pattern, this, { end: at, value: {}, doubt: 0, fixes: [] });
  }

  isEnd(at: number): boolean {
    return this.pastFillers(at) === this.tokens.length;
  }

  words(from: number): Reading<string>[] {
    this.spellings[from] ??= [...new Set([from, this.pastFillers(from)])].flatMap((at) => this.spellingsAt(at));
    return this.spellings[from];
  }

  /** A token as it was typed; or, if it is no word of ours and names nothing, what it may be a slip for. */
  private spellingsAt(at: number): Reading<string>[] {
    const { word: typed = '', quoted = true } = this.tokens[at] ?? {};
    if (quoted) return [];
    const exact = { end: at + 1, value: typed, doubt: 0, fixes: [] };
    const slips =
      /^[a-z]+$/.test(typed) && !this.vocabulary.has(typed)
        ? [...this.vocabulary].filter((word) => isSlipFor(typed, word))
        : [];
    if (slips.length === 0 || namesOn(this.hearing.timeline).whole.has(typed)) return [exact];
    return [
      exact,
      ...slips.map(
        (word): Reading<string> => ({ end: at + 1, value: word, doubt: SLIP_DOUBT, fixes: [[typed, word]] }),
      ),
    ];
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
    if (token.quoted && ['text', 'words', 'literal', 'name'].includes(kind))
      return [reading(at + 1, token.word, kind === 'name' ? 0.25 : 0)];
    if (kind === 'words') return this.freeText(at, isDescription);
    if (kind === 'literal') return this.slot('words', at).filter(({ value }) => isLiteral(String(value)));
    if (kind === 'mood') return this.freeText(at, isMood);
    if (kind === 'name') return this.names(at);
    const said = (found: Reading) => ({
      ...found,
      value: spell(this.text, this.tokens.slice(at, found.end), found.fixes),
    });
    if (kind === 'thing') return this.slot('scope', at).map(said);
    if (kind === 'stretch') return this.from(at, STRETCH).map(said);
    if (kind === 'rest') return [said(reading(this.tokens.length))];
    if (kind === 'bound') return [...this.slot('time', at), ...this.bareBound(at)];

    const shaped = token.quoted ? undefined : SHAPES[kind]?.(token.word);
    const phrased = (SLOT_PHRASES[kind] ?? []).flatMap(({ pattern, read }) =>
      this.from(at, pattern).map((found) => {
        const value = read(found.value, this.hearing);
        return { ...found, value, doubt: found.doubt + Number(found.value.doubt ?? 0) + this.vagueness(kind, value) };
      }),
    );
    // "9:16" is a shape before it is a time, and in "a second title" no time at all.
    const all = [reading(at + 1, shaped, token.word === '9:16' ? 0.25 : 0), ...phrased];
    if (
      kind === 'seconds' &&
      /^a second (?!(off|from|of|at|in|out|and|long\w*|shorter|later|earlier|sooner)\b)\w/.test(this.wordsAt(at, 3))
    )
      return [];
    return all.filter(({ value }) => value !== undefined);
  }

  /** Where "it" or "the video" could be one item or the whole piece, the whole piece wins, unless footage was just named. */
  private vagueness(kind: string, value: unknown): number {
    if (kind !== 'item' || !value) return 0;
    const { it, peek } = this.hearing;
    if (value === it) return peek(value as Reference).every((item) => item.kind === 'video') ? 0 : 0.25;
    return ['only', 'selection', 'time'].includes((value as Reference).by) ? 0.25 : 0;
  }

  private wordsAt(at: number, length: number): string {
    return this.tokens
      .slice(at, at + length)
      .map(({ word }) => word)
      .join(' ');
  }

  private freeText(at: number, allowed: (words: string) => boolean): Reading[] {
    const found: Reading[] = [];
    for (let end = at + 1; end <= this.tokens.length; end++) {
      const [first, previous, last] = [this.tokens[at], this.tokens[Math.max(at, end - 2)], this.tokens[end - 1]];
      if (!first || !previous || !last) break;
      // Words borrowed from another clause do not run on into this one.
      if (last !== previous && (last.start < previous.end || /[^\s-]/.test(this.text.slice(previous.end, last.start))))
        break;
      if (allowed(this.wordsAt(at, end - at)))
        found.push(reading(end, this.text.slice(first.start, last.end), end - at));
    }
    return found;
  }

  /** A file name; a whole name; or, next to a word such as "clip", a part of one. */
  private names(at: number): Reading[] {
    const word = this.tokens[at]?.word ?? '';
    if (/.\.[a-z]\w+$/.test(word)) return [reading(at + 1, word)];
    const { whole, text } = namesOn(this.hearing.timeline);
    const slips =
      word.length < 4 || whole.has(word) || this.vocabulary.has(word)
        ? []
        : [...whole].filter((name) => isSlipFor(word, name));
    if (slips.length === 1)
      return slips.map((name) => ({ end: at + 1, value: name, doubt: SLIP_DOUBT, fixes: [[word, name]] }));
    const lengths = Array.from({ length: Math.min(MOST_NAME_WORDS, this.tokens.length - at) }, (_, index) => index + 1);
    return lengths.flatMap((length) => {
      const words = this.wordsAt(at, length);
      if (/[^\p{L}\p{M}\p{N} ]|^(\d+|the|a|an|it|this|that|my|all|clip|video|audio|one)$/u.test(words)) return [];
      const marked =
        /^(clip|shot|scene|video|footage|one|photo|image|picture|title|text)$/.test(this.wordsAt(at + length, 1)) ||
        /^(called|named)$/.test(this.wordsAt(at - 1, 1));
      const fits = whole.has(spoken(words)) || (marked && text.includes(` ${spoken(words)} `));
      return fits ? [reading(at + length, words, 0.6)] : [];
    });
  }

  private bareBound(at: number): Reading[] {
    return this.slot('number', at).flatMap((found) => {
      const [, unit] = /^\S+ \S+ (?:\S+ )??(s|secs?|seconds?|mins?|minutes?)\b/.exec(this.wordsAt(found.end, 4)) ?? [];
      if (!unit) return found.value === 0 ? found : [];
      return { ...found, value: Number(found.value) * (unit.startsWith('m') ? 60 : 1) };
    });
  }

  private pastFillers(from: number): number {
    let at = from;
    while (FILLERS.has(this.tokens[at]?.word ?? '') && !this.tokens[at]?.quoted) at++;
    return at;
  }
}
