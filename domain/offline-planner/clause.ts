import { Refusal } from '../errors.ts';
import type { Reference } from '../planning/references.ts';
import { TOOLS } from '../tools/table.ts';
import { PARAPHRASES } from './paraphrases.ts';
import { type Fields, type Match, wordsIn } from './pattern.ts';
import { type Call, type ParseContext, type Phrase, Unclear } from './phrase.ts';
import { CLOSING, OPENING } from './politeness.ts';
import { SLOT_PHRASES, TokenMatcher } from './token-matcher.ts';
import { sourceText, type Token, tokenise, wordsOf } from './tokens.ts';

const MOST_TOKENS = 160;

let allWords: Set<string> | undefined;

/** Every word of every phrase. Only a word outside it can be a typo. */
export function vocabulary(): Set<string> {
  const phrases = () => [
    ...[...TOOLS.values()].flatMap((tool) => tool.phrases),
    ...PARAPHRASES,
    ...Object.values(SLOT_PHRASES).flatMap((some) => some ?? []),
  ];
  allWords ??= new Set([OPENING, CLOSING, ...phrases().map(({ pattern }) => pattern)].flatMap(wordsIn));
  return allWords;
}

export interface Interpretation {
  /** The tool whose phrase it fits. */
  tool: string;
  /** The steps it asks for; or why it cannot be done; or what it leaves out. */
  outcome: Call[] | Refusal | Unclear;
  penalty: number;
  corrections: [string, string][];
}

/** Fields that the clause did not fill are left out, so that a tool's defaults apply. */
const withoutNulls = (input: object) => Object.fromEntries(Object.entries(input).filter(([, value]) => value != null));

/** One clause of a request, to be matched against phrases. */
export class Clause {
  readonly tokens: Token[];
  /** The index of its first token after any opening politeness. */
  readonly start: number;
  private readonly text: string;
  private readonly context: ParseContext;
  private readonly matcher: TokenMatcher;
  private readonly openings: Match<Fields>[];

  constructor(text: string, context: ParseContext, tokens = tokenise(text)) {
    this.text = text;
    this.tokens = tokens;
    this.context = { ...context, words: sourceText(text, tokens) };
    this.matcher = new TokenMatcher(text, tokens, this.context, vocabulary());
    this.openings = tokens.length > MOST_TOKENS ? [] : this.matcher.from(0, OPENING).filter(({ penalty }) => !penalty);
    let start = Math.max(0, ...this.openings.map(({ end }) => end));
    while (/^(please|pls|just|kindly|,)$/.test(tokens[start]?.word ?? '')) start++;
    this.start = start;
  }

  get words(): string {
    return this.context.words;
  }

  /** Its tokens, less the opening politeness. */
  get body(): Token[] {
    return this.tokens.slice(this.start);
  }

  /** The body in lower case, with a space between tokens. */
  get normalised(): string {
    return wordsOf(this.body);
  }

  /** The clause that is left when this many tokens are dropped from the start of the body. */
  after(words: number): Clause {
    return new Clause(this.text, this.context, this.body.slice(words));
  }

  /** The items that it names, other than by a pronoun, and where in its body. */
  mentions(): { target: Reference; from: number; to: number }[] {
    const found = [];
    for (let at = this.start; at < this.tokens.length; at++) {
      const exact = this.matcher.slot('item', at).filter(({ corrections }) => corrections.length === 0);
      const [longest] = exact.sort((a, b) => b.end - a.end || a.penalty - b.penalty);
      const words = wordsOf(this.tokens.slice(at, longest?.end));
      if (!longest || /^(it|them|this|that|these|those|(the|my|this) video)$/.test(words)) continue;
      found.push({ target: longest.value as Reference, from: at - this.start, to: longest.end - this.start });
      at = longest.end - 1;
    }
    return found;
  }

  get isPoliteness(): boolean {
    return this.openings.some(({ end }) => this.closes(end));
  }

  /** The matches of a phrase that account for every word, the lowest penalty first. */
  matches(phrase: Phrase<unknown>): (Match<Fields> & { context: ParseContext })[] {
    return this.openings
      .flatMap((opening) =>
        this.matcher
          .from(opening.end, phrase.pattern)
          .filter(({ end }) => end > opening.end && this.closes(end))
          .map((found) => {
            const matched = this.tokens
              .slice(opening.end, found.end)
              .map((token) => (token.quoted ? { ...token, end: token.start + 1 } : token));
            const words = sourceText(this.text, matched, found.corrections).replace(
              /^(?:(?:please|pls|plz|just|kindly|simply|quickly|um|uh)\b|[\s,:])+/i,
              '',
            );
            return { ...found, context: { ...this.context, words } };
          }),
      )
      .sort((a, b) => a.penalty - b.penalty);
  }

  parse<Value>(phrase: Phrase<Value>): Value | undefined {
    return this.matches(phrase)
      .map(({ value, context }) => phrase.read(value, context))
      .find((value) => value !== undefined);
  }

  /** The tool calls that it asks for, if a tool's phrase fits it or a paraphrase of it. */
  interpret(): Interpretation | undefined {
    const literal = this.interpretLiterally();
    if (literal) return literal;
    for (const paraphrase of PARAPHRASES) {
      for (const { value, context, corrections } of this.matches(paraphrase)) {
        for (const instruction of paraphrase.read(value, context) ?? []) {
          const meant = this.reworded(instruction).interpretLiterally();
          if (meant) return { ...meant, corrections: [...corrections, ...meant.corrections] };
        }
      }
    }
    return undefined;
  }

  /** A clause of other words, in the same context. */
  reworded(words: string): Clause {
    return new Clause(words, this.context);
  }

  private interpretLiterally(): Interpretation | undefined {
    const interpretations = [...TOOLS.values()].flatMap(({ name, phrases }) =>
      phrases.flatMap((phrase) =>
        this.matches(phrase).flatMap(({ value, context, penalty, corrections }) => {
          const outcome = outcomeOf(name, () => phrase.read(value, context));
          return outcome ? { tool: name, outcome, penalty, corrections } : [];
        }),
      ),
    );
    const [best, ...others] = interpretations.sort((a, b) => a.penalty - b.penalty);
    // A typo that could be either of two words is not guessed at.
    const rival = (other: Interpretation) =>
      other.penalty === best?.penalty &&
      String(other.corrections) !== String(best.corrections) &&
      JSON.stringify(other.outcome) !== JSON.stringify(best.outcome);
    return others.some(rival) ? undefined : best;
  }

  private closes(at: number): boolean {
    return this.matcher.from(at, CLOSING).some(({ end, penalty }) => !penalty && this.matcher.isEnd(end));
  }
}

function outcomeOf(tool: string, read: () => object | Call[] | undefined): Interpretation['outcome'] | undefined {
  try {
    const meant = read();
    const calls: Call[] | undefined = meant && (Array.isArray(meant) ? meant : [{ tool, input: meant }]);
    return calls?.map((call) => ({ tool: call.tool, input: withoutNulls(call.input) }));
  } catch (error) {
    if (error instanceof Refusal || error instanceof Unclear) return error;
    throw error;
  }
}
