import type { Reference } from '../planning/references.ts';
import { type Aside, asideIn, isCure } from './asides.ts';
import { banIn, isNegated, sparedBy } from './bans.ts';
import { Clause, type Meaning } from './clause.ts';
import { isVerb } from './free-text.ts';
import { asOrder } from './paraphrases.ts';
import { type ParseContext, phrase } from './phrase.ts';
import { statementIn } from './statements.ts';
import { type Token, tokenise, wordsOf } from './tokens.ts';

/** The words between two joints, such as "and" or a comma. Several pieces may make up one clause. */
interface Piece {
  joint: Token[];
  tokens: Token[];
}

/** What a stretch of the request turned out to be. */
export type Utterance = { words: string } /** It `continues` a sentence whose last clause was an order too. */ & (
  | { is: 'order'; meaning: Meaning; continues: boolean }
  /** "Don't mute it": what must not be done. */
  | { is: 'ban'; meaning: Meaning }
  /** "Leave the first clip alone". Null is everything else. */
  | { is: 'hands off'; target: Reference | null }
  /** "The intro is too long", beside a clause that says what to do about "it". */
  | ({ is: 'aside' } & Aside)
  | { is: 'unread' }
);

const STOPS = /^[.;!?\n]$/;
const JOINTS = /^(,|and|then|but|plus|so|because|since|cos|coz|cuz|bc|&|\+|—|–)$/;
const OPENS_TEXT = /^(saying|says|reading|reads|called|titled|of|for|about|showing|featuring|depicting)$/;
const MOST_PIECES_IN_A_CLAUSE = 8;

const THINGS = phrase('{target:items}', () => true);

function sentencesOf(tokens: Token[]): Piece[][] {
  const sentences: Piece[][] = [[]];
  let joint: Token[] = [];
  for (const [index, token] of tokens.entries()) {
    const word = token.quoted ? '' : token.word;
    const sentence = sentences.at(-1) as Piece[];
    const listMark = /^\d+$/.test(word) && sentence.length === 0 && /^[.)]$/.test(tokens[index + 1]?.word ?? '');
    const dash = word === '-' && !/\d/.test(tokens[index + 1]?.word ?? '');
    const reason = /^as (it 's|there 's|theyre|im)\b/.test(wordsOf(tokens.slice(index, index + 3)));
    if (STOPS.test(word)) {
      sentences.push([]);
      joint = [];
    } else if (listMark || (word === ')' && sentence.length === 0)) continue;
    else if ((JOINTS.test(word) && wordsOf(tokens.slice(index, index + 2)) !== 'so much') || dash || reason)
      joint.push(token);
    else if (joint.length === 0 && sentence.length > 0 && !startsBan(tokens, index))
      sentence.at(-1)?.tokens.push(token);
    else {
      sentence.push({ joint, tokens: [token] });
      joint = [];
    }
  }
  return sentences.filter((sentence) => sentence.length > 0);
}

const startsBan = (tokens: Token[], at: number) =>
  wordsOf(tokens.slice(at, at + 1)) === 'without' && tokens[at - 1]?.word !== 'do';

const joined = (pieces: Piece[]) =>
  pieces.flatMap(({ joint, tokens }, index) => (index ? [...joint, ...tokens] : tokens));

/** Reads a request clause by clause. `hear` is called afresh for each, since each changes what "it" means. */
export function* utterancesIn(text: string, hear: () => ParseContext): Generator<Utterance> {
  const sentences = sentencesOf(tokenise(text));
  let remark: Aside | undefined;
  let last: string | undefined;
  for (const [index, sentence] of sentences.entries()) {
    let previous: { body: Token[]; utterance: Utterance } | undefined;
    for (let at = 0; at < sentence.length; ) {
      const context = hear();
      const clause = (tokens: Token[]) => new Clause(text, tokens, context);
      const rest = sentence.slice(at, at + MOST_PIECES_IN_A_CLAUSE);
      if (clause(joined(rest.slice(0, 1))).isPoliteness) {
        at++;
        continue;
      }
      const next = sentence[at + rest.length] ?? sentences[index + 1]?.[0];
      const { used, read, utterance } = firstClause(rest, { clause, previous, next, hearing: context, remark, last });
      yield utterance;
      previous = { body: read.body, utterance };
      remark = utterance.is === 'aside' ? utterance : undefined;
      if (utterance.is === 'order') last = utterance.meaning.tool;
      at += used;
    }
  }
}

interface Around {
  clause(tokens: Token[]): Clause;
  /** The clause before, in the same sentence. */
  previous?: { body: Token[]; utterance: Utterance };
  hearing: ParseContext;
  /** The clause before, if it was a remark. */
  remark?: Aside;
  /** The tool of the latest order. */
  last?: string;
  next?: Piece;
}

/** The longest run of pieces that reads as one clause, so that "black and white" stays whole. */
function firstClause(pieces: Piece[], around: Around): { used: number; read: Clause; utterance: Utterance } {
  const joint = wordsOf(pieces[0]?.joint ?? []);
  for (let used = pieces.length; used > 0; used--) {
    const some = pieces.slice(0, used);
    if (some.slice(1).some((piece) => /then/.test(wordsOf(piece.joint)))) continue;
    const found = understand(around.clause(joined(some)), joint, used === 1 ? pieces[1] : undefined, {
      ...around,
      next: pieces[used] ?? around.next,
    });
    if (found) return { used, ...found };
  }
  const ends = pieces.findIndex((piece, index) => index > 0 && !describesOn(piece, around));
  const used = ends < 0 ? pieces.length : ends;
  const read = around.clause(joined(pieces.slice(0, used)));
  const next = pieces[used] ?? around.next;
  const aside = statementIn(read, joint, next ? wordsOf([...next.joint, ...next.tokens]) : '', around.hearing);
  if (aside) return { used, read, utterance: { is: 'aside', words: read.words, ...aside } };
  const first = around.clause(joined(pieces.slice(0, 1)));
  return { used: 1, read: first, utterance: { is: 'unread', words: first.words } };
}

/** The "so slowly" of "I talk so slowly", or the "and dull" of "it is dark and dull". */
function describesOn({ joint, tokens }: Piece, { clause }: Around): boolean {
  const isWord = /^(so \w+( lol| haha| here)?|and \w+)$/.test(wordsOf([...joint, ...tokens]));
  return isWord && !isVerb(tokens[0]?.word.replace(/^slow$/, '') ?? '') && !clause(tokens).meaning();
}

function understand(
  given: Clause,
  joint: string,
  following: Piece | undefined,
  around: Around,
): { read: Clause; utterance: Utterance } | undefined {
  const { previous, next, hearing: context, remark } = around;
  const { words } = given;
  const not = (utterance: Utterance) => ({ read: given, utterance });

  const aside = asideIn(given, wordsOf(next?.tokens ?? []), context.step > 1);
  if (aside) return not({ is: 'aside', words, ...aside });
  const spared = sparedBy(given);
  if (spared !== undefined) return not({ is: 'hands off', words, target: spared });
  const ban = banIn(given);
  if (ban) return not({ is: 'ban', words, meaning: ban });
  // In "don't mute it and delete it", nobody can say how far the "don't" reaches.
  if (isNegated(given) || (previous?.utterance.is === 'ban' && joint === 'and')) return undefined;

  const plain = remark?.cure && isCure(given) ? given.reworded(remark.cure) : withoutContrast(given, around);
  const continues = previous?.utterance.is === 'order';
  const verbless = continues && !isVerb(plain.body[0]?.word ?? '') && /^(,|and|, and|&|\+|plus)$/.test(joint);
  const attempts = [
    ...withSharedObject(plain, following, around),
    ...(verbless ? withSharedVerb(plain, joint, previous.body, around) : [plain]),
    ...withOpeningMoved(plain, around),
    // "Would you mind muting the intro and fading it in?"
    ...(continues && previous.body.some(({ word }) => word.endsWith('ing'))
      ? asOrder(plain.words).map((order) => plain.reworded(order))
      : []),
  ];
  for (const read of attempts) {
    const meaning = read.meaning();
    if (remark?.aboutPart && meaning?.tool === 'timeline.delete') return undefined;
    if (remark?.aboutPart && remark.reason && !remark.target && meaning?.tool === 'timeline.mute') return undefined;
    if (meaning) return { read, utterance: { is: 'order', words: read.words, meaning, continues } };
  }
  return undefined;
}

/** "Instead" may take an earlier order back. It is ignored only where there is none, or it fills what that removed. */
function withoutContrast(given: Clause, { clause, previous, hearing: context, last }: Around): Clause {
  const afterBan = previous?.utterance.is === 'ban' || previous?.utterance.is === 'hands off';
  const refills =
    /^(generate\.|timeline\.delete$)/.test(last ?? '') &&
    /^(add|put|lay|use|generate|make some|create|compose)\b/.test(given.said);
  const idle = ({ word, quoted }: Token, index: number) =>
    !quoted &&
    (word === 'instead' || (word === 'actually' && !refills) || (afterBan && index === 0 && /^(only|do)$/.test(word)));
  return (afterBan || refills || context.step === 1) && given.tokens.some(idle)
    ? clause(given.tokens.filter((token, index) => !idle(token, index)))
    : given;
}

/** "Normalise and denoise the first clip": the first verb takes the second's object. */
function withSharedObject(given: Clause, following: Piece | undefined, { clause }: Around): Clause[] {
  if (
    !following ||
    !/^\w+( (up|down|in|out))?$/.test(wordsOf(given.body)) ||
    /then|but|so/.test(wordsOf(following.joint))
  )
    return [];
  const { tokens } = following;
  if (wordsOf(following.joint) === ',' && !/^(normali[sz]e|denoise)$/.test(tokens[0]?.word ?? '')) return [];
  // A fade stands well enough alone, and nobody adjusts a clip in order to delete it.
  if (
    (given.body[0]?.word === 'fade') !== (tokens[0]?.word === 'fade') ||
    /^(delete|remove|drop|lose|cut|get|add|put|export)$/.test(tokens[0]?.word ?? '')
  )
    return [];
  const objects = [1, 2].flatMap((from) => tokens.slice(from).map((_, cut) => tokens.slice(from, tokens.length - cut)));
  const object = objects.find((some) => clause(some).as(THINGS));
  return object && isVerb(given.body[0]?.word ?? '') ? [clause([...given.body, ...object])] : [];
}

/** "Add a title and some music": the second part takes the first's verb. */
function withSharedVerb(given: Clause, joint: string, before: Token[], { clause }: Around): Clause[] {
  const adding = /^(add|make|create|generate|give|put|set|turn|insert|i|id|we)$/.test(before[0]?.word ?? '');
  // After a comma, "the long one" may only describe what came before.
  if (joint === ',' && !adding && clause(given.tokens).as(THINGS)) return [];
  // Any words at all would pass for the text of "add a title saying", so only a quotation or an item may follow that.
  const isObject = given.body[0]?.quoted || clause(given.tokens).as(THINGS);
  const shared = [1, 2, 3, 4]
    .filter((length) => length < before.length && (isObject || !OPENS_TEXT.test(before[length - 1]?.word ?? '')))
    .map((length) => clause([...before.slice(0, length), ...given.body]));
  if (adding) return [...shared, given];
  // Alone, "captions" asks for them; after "remove the title and", it does not.
  const startsWithVerb = !/^(the|a|an|some|all|any|my|\d.*|captions?|subtitles?|subs|music|titles?)$/.test(
    given.body[0]?.word ?? '',
  );
  const isRemark = given.body.some(({ word }) => /^(is|are|should|needs)$/.test(word));
  if (joint === ',')
    return shared.some((each) => each.meaning()) && given.meaning() && !startsWithVerb ? [] : [given, ...shared];
  return startsWithVerb || isRemark ? [given, ...shared] : shared;
}

/** "At the end, add a title" is "add a title at the end". */
function withOpeningMoved({ body }: Clause, { clause }: Around): Clause[] {
  if (!/^(at|on|in|for|from|over|after|before|between|during)$/.test(body[0]?.word ?? '')) return [];
  const verb = body.findIndex(({ word, quoted }) => !quoted && isVerb(word));
  return verb < 2 ? [] : [clause([...body.slice(verb), ...body.slice(0, verb).filter(({ word }) => word !== ',')])];
}
