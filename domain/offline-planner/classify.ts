import type { Reference } from '../planning/references.ts';
import { Clause, type Interpretation } from './clause.ts';
import { asksForRemedy, type Commentary, parseCommentary } from './commentary.ts';
import { splitSpokenTime, withOpeningMoved, withSharedObject, withSharedVerb, withSpokenTimeLast } from './ellipsis.ts';
import { isVerb } from './free-text.ts';
import { toImperatives } from './paraphrases.ts';
import type { ParseContext } from './phrase.ts';
import { isNegated, parseLeaveAlone, parseProhibition } from './prohibitions.ts';
import { parseReason } from './reasons.ts';
import { type Fragment, joined, splitSentences } from './sentences.ts';
import { type Token, tokenise, wordsOf } from './tokens.ts';

export type ClassifiedClause = {
  words: string;
} /** `continues` is set when the clause before it, in the same sentence, was an instruction too. */ & (
  | { kind: 'instruction'; interpretation: Interpretation; continues: boolean }
  /** "Don't mute it": what must not be done. */
  | { kind: 'prohibition'; interpretation: Interpretation }
  /** "Leave the first clip alone". A null target is "everything else". */
  | { kind: 'leave_alone'; target: Reference | null }
  /** "The intro is too long", beside a clause that says what to do about "it". */
  | ({ kind: 'commentary' } & Commentary)
  | { kind: 'unparsed' }
);

const MOST_FRAGMENTS_IN_A_CLAUSE = 8;

/**
 * Yields a request clause by clause. The context is asked for afresh each time, since a clause changes what "it" means.
 */
export function* classifyClauses(text: string, contextNow: () => ParseContext): Generator<ClassifiedClause> {
  const sentences = splitSentences(tokenise(text));
  let lastCommentary: Commentary | undefined;
  let lastTool: string | undefined;
  for (const [index, sentence] of sentences.entries()) {
    let previous: { body: Token[]; classified: ClassifiedClause } | undefined;
    let spokenTime: Token[] | undefined;
    for (let at = 0; at < sentence.length; ) {
      const context = contextNow();
      const clause = (tokens: Token[]) => new Clause(text, context, tokens);
      const rest = sentence.slice(at, at + MOST_FRAGMENTS_IN_A_CLAUSE);
      if (clause(joined(rest.slice(0, 1))).isPoliteness) {
        at++;
        continue;
      }
      const next = sentence[at + rest.length] ?? sentences[index + 1]?.[0];
      const around = { clause, previous, next, context, lastCommentary, lastTool, spokenTime };
      const { used, read, classified } = firstClause(rest, around);
      yield classified;
      spokenTime = splitSpokenTime(clause(joined(rest.slice(0, used))))?.time ?? spokenTime;
      previous = { body: read.body, classified };
      lastCommentary = classified.kind === 'commentary' ? classified : undefined;
      if (classified.kind === 'instruction') lastTool = classified.interpretation.tool;
      at += used;
    }
  }
}

/** `read` is the clause as it was parsed, with any words that it borrowed from its neighbours. */
type Parsed = { read: Clause; classified: ClassifiedClause };

interface Surroundings {
  clause(tokens: Token[]): Clause;
  /** The clause before, in the same sentence. */
  previous?: { body: Token[]; classified: ClassifiedClause };
  context: ParseContext;
  /** The clause before, if it was commentary. */
  lastCommentary?: Commentary;
  /** The tool of the latest instruction. */
  lastTool?: string;
  /** The "when she says 'rye'" that opened an earlier clause of the sentence. */
  spokenTime?: Token[];
  next?: Fragment;
}

/** The longest run of fragments that parses as one clause, so that "black and white" stays whole. */
function firstClause(fragments: Fragment[], around: Surroundings): Parsed & { used: number } {
  const connective = wordsOf(fragments[0]?.connective ?? []);
  for (let used = fragments.length; used > 0; used--) {
    const some = fragments.slice(0, used);
    if (some.slice(1).some((fragment) => /then/.test(wordsOf(fragment.connective)))) continue;
    const found = classify(around.clause(joined(some)), connective, used === 1 ? fragments[1] : undefined, {
      ...around,
      next: fragments[used] ?? around.next,
    });
    if (found) return { used, ...found };
  }
  const ends = fragments.findIndex((fragment, index) => index > 0 && !continuesDescription(fragment, around));
  const used = ends < 0 ? fragments.length : ends;
  const read = around.clause(joined(fragments.slice(0, used)));
  const next = fragments[used] ?? around.next;
  const following = next ? wordsOf([...next.connective, ...next.tokens]) : '';
  const commentary = parseReason(read, connective, following, around.context);
  if (commentary) return { used, read, classified: { kind: 'commentary', words: read.words, ...commentary } };
  const first = around.clause(joined(fragments.slice(0, 1)));
  return { used: 1, read: first, classified: { kind: 'unparsed', words: first.words } };
}

/** The "so slowly" of "I talk so slowly", or the "and dull" of "it is dark and dull". */
function continuesDescription({ connective, tokens }: Fragment, { clause }: Surroundings): boolean {
  const isWord = /^(so \w+( lol| haha| here)?|and \w+)$/.test(wordsOf([...connective, ...tokens]));
  return isWord && !isVerb(tokens[0]?.word.replace(/^slow$/, '') ?? '') && !clause(tokens).interpret();
}

function classify(
  given: Clause,
  connective: string,
  following: Fragment | undefined,
  around: Surroundings,
): Parsed | undefined {
  const { clause, previous, next, context, lastCommentary } = around;
  const { words } = given;
  const result = (classified: ClassifiedClause) => ({ read: given, classified });

  const commentary = parseCommentary(given, wordsOf(next?.tokens ?? []), context.step > 1);
  if (commentary) return result({ kind: 'commentary', words, ...commentary });
  const spared = parseLeaveAlone(given);
  if (spared !== undefined) return result({ kind: 'leave_alone', words, target: spared });
  const prohibition = parseProhibition(given);
  if (prohibition) return result({ kind: 'prohibition', words, interpretation: prohibition });
  // In "don't mute it and delete it", nobody can say how far the "don't" reaches.
  if (isNegated(given) || (previous?.classified.kind === 'prohibition' && connective === 'and')) return undefined;

  const plain =
    lastCommentary?.remedy && asksForRemedy(given)
      ? given.reworded(lastCommentary.remedy)
      : withoutInstead(given, around);
  const continues = previous?.classified.kind === 'instruction';
  const verbless = continues && !isVerb(plain.body[0]?.word ?? '') && /^(,|and|, and|&|\+|plus)$/.test(connective);
  const attempts = [
    ...withSpokenTimeLast(plain, around.spokenTime, clause),
    ...withSharedObject(plain, following, clause),
    ...(verbless ? withSharedVerb(plain, connective, previous.body, clause) : [plain]),
    ...withOpeningMoved(plain, clause),
    // "Would you mind muting the intro and fading it in?"
    ...(continues && previous.body.some(({ word }) => word.endsWith('ing'))
      ? toImperatives(plain.words).map((instruction) => plain.reworded(instruction))
      : []),
  ];
  const { aboutPart, reason, target } = lastCommentary ?? {};
  for (const read of attempts) {
    const interpretation = read.interpret();
    if (!interpretation) continue;
    // After "there is a hum in the intro", "get rid of it" means the hum, and must not delete or mute the clip.
    if (aboutPart && interpretation.tool === 'timeline.delete') return undefined;
    if (aboutPart && reason && !target && interpretation.tool === 'timeline.mute') return undefined;
    return { read, classified: { kind: 'instruction', words: read.words, interpretation, continues } };
  }
  return undefined;
}

/**
 * Drops "instead" and "actually" where they cannot be retracting an earlier instruction: in the first clause, after a
 * prohibition, or when the clause replaces what was just removed.
 */
function withoutInstead(given: Clause, { clause, previous, context, lastTool }: Surroundings): Clause {
  const afterProhibition = previous?.classified.kind === 'prohibition' || previous?.classified.kind === 'leave_alone';
  const replacesRemoved =
    /^(generate\.|timeline\.delete$)/.test(lastTool ?? '') &&
    /^(add|put|lay|use|generate|make some|create|compose)\b/.test(given.normalised);
  const ignorable = ({ word, quoted }: Token, index: number) =>
    !quoted &&
    (word === 'instead' ||
      (word === 'actually' && !replacesRemoved) ||
      (afterProhibition && index === 0 && /^(only|do)$/.test(word)));
  return (afterProhibition || replacesRemoved || context.step === 1) && given.tokens.some(ignorable)
    ? clause(given.tokens.filter((token, index) => !ignorable(token, index)))
    : given;
}
