import type { Clause } from './clause.ts';
import { isVerb } from './free-text.ts';
import { phrase } from './phrase.ts';
import type { Fragment } from './sentences.ts';
import { type Token, wordsOf } from './tokens.ts';

/** Rewrites that complete a clause from its neighbours. Each gives the candidates to try, the likeliest first. */

type ToClause = (tokens: Token[]) => Clause;

const OPENS_TEXT = /^(saying|says|reading|reads|called|titled|of|for|about|showing|featuring|depicting)$/;

const ITEMS = phrase('{target:items}', () => true);

/** "Normalise and denoise the first clip": the first verb takes the second's object. */
export function withSharedObject(given: Clause, following: Fragment | undefined, clause: ToClause): Clause[] {
  const isBareVerb = /^\w+( (up|down|in|out))?$/.test(wordsOf(given.body));
  if (!following || !isBareVerb || /then|but|so/.test(wordsOf(following.connective))) return [];
  const { tokens } = following;
  if (wordsOf(following.connective) === ',' && !/^(normali[sz]e|denoise)$/.test(tokens[0]?.word ?? '')) return [];
  // A fade stands well enough alone, and nobody adjusts a clip in order to delete it.
  if ((given.body[0]?.word === 'fade') !== (tokens[0]?.word === 'fade')) return [];
  if (/^(delete|remove|drop|lose|cut|get|add|put|export)$/.test(tokens[0]?.word ?? '')) return [];
  const objects = [1, 2].flatMap((from) => tokens.slice(from).map((_, cut) => tokens.slice(from, tokens.length - cut)));
  const object = objects.find((some) => clause(some).parse(ITEMS));
  return object && isVerb(given.body[0]?.word ?? '') ? [clause([...given.body, ...object])] : [];
}

/** "Add a title and some music": the second part takes the first's verb. */
export function withSharedVerb(given: Clause, connective: string, before: Token[], clause: ToClause): Clause[] {
  const adding = /^(add|make|create|generate|give|put|set|turn|insert|i|id|we)$/.test(before[0]?.word ?? '');
  // After a comma, "the long one" may only describe what came before.
  if (connective === ',' && !adding && clause(given.tokens).parse(ITEMS)) return [];
  // Any words at all would pass for the text of "add a title saying", so only a quotation or an item may follow that.
  const isObject = given.body[0]?.quoted || clause(given.tokens).parse(ITEMS);
  const shared = [1, 2, 3, 4]
    .filter((length) => length < before.length && (isObject || !OPENS_TEXT.test(before[length - 1]?.word ?? '')))
    .map((length) => clause([...before.slice(0, length), ...given.body]));
  if (adding) return [...shared, given];
  // Alone, "captions" asks for them; after "remove the title and", it does not.
  const startsWithVerb = !/^(the|a|an|some|all|any|my|\d.*|captions?|subtitles?|subs|music|titles?)$/.test(
    given.body[0]?.word ?? '',
  );
  const isStatement = given.body.some(({ word }) => /^(is|are|should|needs)$/.test(word));
  if (connective === ',')
    return shared.some((each) => each.interpret()) && given.interpret() && !startsWithVerb ? [] : [given, ...shared];
  return startsWithVerb || isStatement ? [given, ...shared] : shared;
}

/** "At the end, add a title" is "add a title at the end". */
export function withOpeningMoved({ body }: Clause, clause: ToClause): Clause[] {
  if (!/^(at|on|in|for|from|over|after|before|between|during)$/.test(body[0]?.word ?? '')) return [];
  const verb = body.findIndex(({ word, quoted }) => !quoted && isVerb(word));
  return verb < 2 ? [] : [clause([...body.slice(verb), ...body.slice(0, verb).filter(({ word }) => word !== ',')])];
}

const OPENS_WITH_SPEECH = /^(when|whenever|where|wherever|while|as|(every|each) time) (\w+ ){1,3}(says?|mentions?)\b/;
/** In "when she says 'damn', bleep it", "it" is those words, and not the video. */
const ACTS_ON_WORDS = /^(bleep|beep|censor|remove|delete|cut) (it|that|them)( out)?$/;

/** Parts "when she says 'rye', zoom in" into its time and its order. Undefined for a clause that opens otherwise. */
export function splitSpokenTime({ body, normalised }: Clause): { time: Token[]; order: Token[] } | undefined {
  if (!OPENS_WITH_SPEECH.test(normalised)) return undefined;
  const last = body.findIndex(({ quoted }, index) => quoted || wordsOf(body.slice(index + 1, index + 2)) === ',');
  const rest = body.slice(last + 1);
  const order = wordsOf(rest.slice(0, 1)) === ',' ? rest.slice(1) : rest;
  return last < 0 || order.length === 0 ? undefined : { time: body.slice(0, last + 1), order };
}

/** The time goes last, where phrases take it. One that opened an earlier clause of the sentence holds for this one too. */
export function withSpokenTimeLast(given: Clause, earlier: Token[] | undefined, clause: ToClause): Clause[] {
  const { time = earlier, order = given.body } = splitSpokenTime(given) ?? {};
  return time ? [clause([...(ACTS_ON_WORDS.test(wordsOf(order)) ? order.slice(0, 1) : order), ...time])] : [];
}
