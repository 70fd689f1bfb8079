import { Refusal } from '../errors.ts';
import type { Reference } from '../planning/references.ts';
import { TOOLS } from '../tools/table.ts';
import { PARAPHRASES } from './paraphrases.ts';
import { type Fields, type Reading, wordsIn } from './pattern.ts';
import { type Call, type ParseContext, type Phrase, Unclear } from './phrase.ts';
import { CLOSING, OPENING } from './politeness.ts';
import { ClauseReader, SLOT_PHRASES } from './reader.ts';
import { spell, type Token, tokenise, wordsOf } from './tokens.ts';

const MOST_TOKENS = 160;

let known: Set<string> | undefined;

/** Every word of every phrase. Only a word outside it can be a slip. */
export function vocabulary(): Set<string> {
  const phrases = () => [
    ...[...TOOLS.values()].flatMap((tool) => tool.phrases),
    ...PARAPHRASES,
    ...Object.values(SLOT_PHRASES).flatMap((some) => some ?? []),
  ];
  known ??= new Set([OPENING, CLOSING, ...phrases().map(({ pattern }) => pattern)].flatMap(wordsIn));
  return known;
}

export interface Meaning {
  /** The tool whose phrase it fits. */
  tool: string;
  /** The steps it asks for; or why it cannot be done; or what it leaves out. */
  outcome: Call[] | Refusal | Unclear;
  doubt: number;
  fixes: [string, string][];
}

/** Fields that were not heard are left out, so that a tool's defaults apply. */
const heardFields = (input: object) => Object.fromEntries(Object.entries(input).filter(([, value]) => value != null));

/** One clause, and the ways that it can be read. */
export class Clause {
  readonly tokens: Token[];
  /** Where its politeness ends. */
  readonly start: number;
  private readonly text: string;
  private readonly hearing: ParseContext;
  private readonly reader: ClauseReader;
  private readonly openings: Reading<Fields>[];

  constructor(text: string, tokens: Token[], context: ParseContext) {
    this.text = text;
    this.tokens = tokens;
    this.hearing = { ...context, words: spell(text, tokens) };
    this.reader = new ClauseReader(text, tokens, this.hearing, vocabulary());
    this.openings = tokens.length > MOST_TOKENS ? [] : this.reader.from(0, OPENING).filter(({ doubt }) => !doubt);
    let start = Math.max(0, ...this.openings.map(({ end }) => end));
    while (/^(please|pls|just|kindly|,)$/.test(tokens[start]?.word ?? '')) start++;
    this.start = start;
  }

  get words(): string {
    return this.hearing.words;
  }

  get body(): Token[] {
    return this.tokens.slice(this.start);
  }

  /** Its body in lower case, a space between tokens. */
  get said(): string {
    return wordsOf(this.body);
  }

  /** What follows the first words of its body. */
  after(words: number): Clause {
    return new Clause(this.text, this.body.slice(words), this.hearing);
  }

  /** The items that it names, other than by a pronoun, and where in its body. */
  mentions(): { target: Reference; from: number; to: number }[] {
    const found = [];
    for (let at = this.start; at < this.tokens.length; at++) {
      const exact = this.reader.slot('item', at).filter(({ fixes }) => fixes.length === 0);
      const [longest] = exact.sort((a, b) => b.end - a.end || a.doubt - b.doubt);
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

  /** The ways that a phrase accounts for every word, the least doubtful first. */
  readings(phrase: Phrase<unknown>): (Reading<Fields> & { hearing: ParseContext })[] {
    return this.openings
      .flatMap((opening) =>
        this.reader
          .from(opening.end, phrase.pattern)
          .filter(({ end }) => end > opening.end && this.closes(end))
          .map((found) => {
            const said = this.tokens
              .slice(opening.end, found.end)
              .map((token) => (token.quoted ? { ...token, end: token.start + 1 } : token));
            const words = spell(this.text, said, found.fixes).replace(
              /^(?:(?:please|pls|plz|just|kindly|simply|quickly|um|uh)\b|[\s,:])+/i,
              '',
            );
            return { ...found, hearing: { ...this.hearing, words } };
          }),
      )
      .sort((a, b) => a.doubt - b.doubt);
  }

  as<Value>(phrase: Phrase<Value>): Value | undefined {
    return this.readings(phrase)
      .map(({ value, hearing: context }) => phrase.read(value, context))
      .find((value) => value !== undefined);
  }

  /** What it asks of the tools, if any phrase fits it or a paraphrase of it. */
  meaning(): Meaning | undefined {
    const literal = this.literalMeaning();
    if (literal) return literal;
    for (const paraphrase of PARAPHRASES) {
      for (const { value, hearing: context, fixes } of this.readings(paraphrase)) {
        for (const order of paraphrase.read(value, context) ?? []) {
          const meant = this.reworded(order).literalMeaning();
          if (meant) return { ...meant, fixes: [...fixes, ...meant.fixes] };
        }
      }
    }
    return undefined;
  }

  /** Other words, heard at the same point in the request. */
  reworded(words: string): Clause {
    return new Clause(words, tokenise(words), this.hearing);
  }

  private literalMeaning(): Meaning | undefined {
    const meanings = [...TOOLS.values()].flatMap(({ name, phrases }) =>
      phrases.flatMap((phrase) =>
        this.readings(phrase).flatMap(({ value, hearing: context, doubt, fixes }) => {
          const outcome = outcomeOf(name, () => phrase.read(value, context));
          return outcome ? { tool: name, outcome, doubt, fixes } : [];
        }),
      ),
    );
    const [best, ...others] = meanings.sort((a, b) => a.doubt - b.doubt);
    // A slip that could be either of two words is not guessed at.
    const rival = (other: Meaning) =>
      other.doubt === best?.doubt &&
      String(other.fixes) !== String(best.fixes) &&
      JSON.stringify(other.outcome) !== JSON.stringify(best.outcome);
    return others.some(rival) ? undefined : best;
  }

  private closes(at: number): boolean {
    return this.reader.from(at, CLOSING).some(({ end, doubt }) => !doubt && this.reader.isEnd(end));
  }
}

function outcomeOf(tool: string, read: () => object | Call[] | undefined): Meaning['outcome'] | undefined {
  try {
    const meant = read();
    const calls: Call[] | undefined = meant && (Array.isArray(meant) ? meant : [{ tool, input: meant }]);
    return calls?.map((call) => ({ tool: call.tool, input: heardFields(call.input) }));
  } catch (error) {
    if (error instanceof Refusal || error instanceof Unclear) return error;
    throw error;
  }
}
