import { DELIVERY_SLOTS } from '../films/delivery-phrases.ts';
import type { Reference } from '../planning/references.ts';
import { normaliseName } from '../planning/resolve.ts';
import { isCaption, itemsOf, type Timeline } from '../timeline/timeline.ts';
import { isDescription, isLiteral, isMood } from './free-text.ts';
import { compile, type Fields, type Match, type Matcher, matchPatterns, type Pattern } from './pattern.ts';
import type { ParseContext, Phrase } from './phrase.ts';
import { QUANTITY_PHRASES, TOKEN_SLOTS } from './quantity-phrases.ts';
import { RANGE_PHRASES } from './range-phrases.ts';
import { SPEECH_PHRASES } from './speech-phrases.ts';
import { TARGET_PHRASES } from './target-phrases.ts';
import { isTypoOf, sourceText, type Token } from './tokens.ts';
import { FILLERS, FIRST, LAST } from './vocabulary.ts';

export const SLOT_PHRASES: Record<string, Phrase<unknown>[] | undefined> = {
  ...QUANTITY_PHRASES,
  ...TARGET_PHRASES,
  ...RANGE_PHRASES,
  ...SPEECH_PHRASES,
  ...DELIVERY_SLOTS,
};

const STRETCH = compile(
  `((${FIRST}|${LAST}) {:span}|[the (part|bit|section)] [from|between] {:bound} (to|and|-) {:time}) [(of|in) {:scope}]`,
);

const TYPO_PENALTY = 1.5;
const MOST_NAME_WORDS = 6;

const matchTo = (end: number, value?: unknown, penalty = 0): Match => ({ end, value, penalty, corrections: [] });

function corrected(at: number, typed: string, meant: string): Match<string> {
  return { end: at + 1, value: meant, penalty: TYPO_PENALTY, corrections: [[typed, meant]] };
}

const NAMES = new WeakMap<Timeline, { whole: Set<string>; text: string }>();

/** The names on a timeline: each with and without its numbering, and all of them as one text to search. */
function namesOn(timeline: Timeline) {
  const known = NAMES.get(timeline);
  if (known) return known;
  const items = itemsOf(timeline).filter((item) => !isCaption(item));
  const names = [...new Set(items.map(({ name }) => name))].map(normaliseName);
  const bare = names.map((name) => name.replace(/^\d+ |( (\d+|v|final|copy|take))+$/g, ''));
  const index = { whole: new Set([...names, ...bare]), text: ` ${names.join(' | ')} ` };
  NAMES.set(timeline, index);
  return index;
}

/** Matches words and slots against the tokens of one clause, and remembers each result. */
export class TokenMatcher implements Matcher {
  private readonly text: string;
  private readonly tokens: Token[];
  private readonly context: ParseContext;
  private readonly vocabulary: Set<string>;
  private readonly spellings: Match<string>[][] = [];
  private readonly slots = new Map<string, Match[]>();

  constructor(text: string, tokens: Token[], context: ParseContext, vocabulary: Set<string>) {
    this.text = text;
    this.tokens = tokens;
    this.context = context;
    this.vocabulary = vocabulary;
  }

  from(at: number, pattern: Pattern[]): Match<Fields>[] {
    return matchPatterns(pattern, this, { end: at, value: {}, penalty: 0, corrections: [] });
  }

  isEnd(at: number): boolean {
    return this.pastFillers(at) === this.tokens.length;
  }

  words(from: number): Match<string>[] {
    this.spellings[from] ??= [...new Set([from, this.pastFillers(from)])].flatMap((at) => this.spellingsAt(at));
    return this.spellings[from];
  }

  /** A token as it was typed; and, if it is in no phrase and names no item, the words that it may be a typo of. */
  private spellingsAt(at: number): Match<string>[] {
    const { word: typed = '', quoted = true } = this.tokens[at] ?? {};
    if (quoted) return [];
    const exact = { end: at + 1, value: typed, penalty: 0, corrections: [] };
    const typos =
      /^[a-z]+$/.test(typed) && !this.vocabulary.has(typed)
        ? [...this.vocabulary].filter((word) => isTypoOf(typed, word))
        : [];
    if (typos.length === 0 || namesOn(this.context.timeline).whole.has(typed)) return [exact];
    return [exact, ...typos.map((word) => corrected(at, typed, word))];
  }

  slot(kind: string, from: number): Match[] {
    const at = this.pastFillers(from);
    const key = `${kind} ${at}`;
    const matches = this.slots.get(key) ?? this.readSlot(kind, at);
    this.slots.set(key, matches);
    return matches;
  }

  private readSlot(kind: string, at: number): Match[] {
    const token = this.tokens[at];
    if (!token) return [];
    if (token.quoted && ['text', 'words', 'literal', 'name'].includes(kind))
      return [matchTo(at + 1, token.word, kind === 'name' ? 0.25 : 0)];
    if (kind === 'words') return this.freeText(at, isDescription);
    if (kind === 'literal') return this.slot('words', at).filter(({ value }) => isLiteral(String(value)));
    if (kind === 'mood') return this.freeText(at, isMood);
    if (kind === 'name') return this.names(at);
    const asTyped = (found: Match) => ({
      ...found,
      value: sourceText(this.text, this.tokens.slice(at, found.end), found.corrections),
    });
    if (kind === 'thing') return this.slot('scope', at).map(asTyped);
    if (kind === 'stretch') return this.from(at, STRETCH).map(asTyped);
    if (kind === 'rest') return [asTyped(matchTo(this.tokens.length))];
    if (kind === 'bound') return [...this.slot('time', at), ...this.bareBound(at)];

    const single = token.quoted ? undefined : TOKEN_SLOTS[kind]?.(token.word);
    const phrased = (SLOT_PHRASES[kind] ?? []).flatMap(({ pattern, read }) =>
      this.from(at, pattern).map((found) => {
        const value = read(found.value, this.context);
        return {
          ...found,
          value,
          penalty: found.penalty + Number(found.value.penalty ?? 0) + this.ambiguityPenalty(kind, value),
        };
      }),
    );
    // "9:16" is an aspect ratio sooner than a time, and the "a second" of "a second title" is no time at all.
    const all = [matchTo(at + 1, single, token.word === '9:16' ? 0.25 : 0), ...phrased];
    if (
      kind === 'seconds' &&
      /^a second (?!(off|from|of|at|in|out|and|long\w*|shorter|later|earlier|sooner)\b)\w/.test(this.wordsAt(at, 3))
    )
      return [];
    return all.filter(({ value }) => value !== undefined);
  }

  /** Where "it" or "the video" could be one item or the whole piece, the whole piece wins, unless footage was just named. */
  private ambiguityPenalty(kind: string, value: unknown): number {
    if (kind !== 'item' || !value) return 0;
    const { it, findItems } = this.context;
    if (value === it) return findItems(value as Reference).every((item) => item.kind === 'video') ? 0 : 0.25;
    return ['only', 'selection', 'time'].includes((value as Reference).by) ? 0.25 : 0;
  }

  private wordsAt(at: number, length: number): string {
    return this.tokens
      .slice(at, at + length)
      .map(({ word }) => word)
      .join(' ');
  }

  private freeText(at: number, allowed: (words: string) => boolean): Match[] {
    const found: Match[] = [];
    for (let end = at + 1; end <= this.tokens.length; end++) {
      const [first, previous, last] = [this.tokens[at], this.tokens[Math.max(at, end - 2)], this.tokens[end - 1]];
      if (!first || !previous || !last) break;
      // Words borrowed from another clause do not run on into this one.
      if (last !== previous && (last.start < previous.end || /[^\s-]/.test(this.text.slice(previous.end, last.start))))
        break;
      if (allowed(this.wordsAt(at, end - at)))
        found.push(matchTo(end, this.text.slice(first.start, last.end), end - at));
    }
    return found;
  }

  /** A file name; a whole name; or, next to a word such as "clip", a part of one. */
  private names(at: number): Match[] {
    const word = this.tokens[at]?.word ?? '';
    if (/.\.[a-z]\w+$/.test(word)) return [matchTo(at + 1, word)];
    const { whole, text } = namesOn(this.context.timeline);
    const typos =
      word.length < 4 || whole.has(word) || this.vocabulary.has(word)
        ? []
        : [...whole].filter((name) => isTypoOf(word, name));
    if (typos.length === 1) return typos.map((name) => corrected(at, word, name));
    const lengths = Array.from({ length: Math.min(MOST_NAME_WORDS, this.tokens.length - at) }, (_, index) => index + 1);
    return lengths.flatMap((length) => {
      const words = this.wordsAt(at, length);
      if (/[^\p{L}\p{M}\p{N} ]|^(\d+|the|a|an|it|this|that|my|all|clip|video|audio|one)$/u.test(words)) return [];
      const marked =
        /^(clip|shot|scene|video|footage|one|photo|image|picture|title|text)$/.test(this.wordsAt(at + length, 1)) ||
        /^(called|named)$/.test(this.wordsAt(at - 1, 1));
      const fits = whole.has(normaliseName(words)) || (marked && text.includes(` ${normaliseName(words)} `));
      return fits ? [matchTo(at + length, words, 0.6)] : [];
    });
  }

  /** The "2" of "2 to 5 seconds", which takes its unit from the end of the range. */
  private bareBound(at: number): Match[] {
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
