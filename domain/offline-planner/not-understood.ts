import type { Blocker } from '../planning/blocker.ts';
import { TOOLS } from '../tools/table.ts';
import { quoted } from '../words.ts';
import { isTypoOf, tokenise } from './tokens.ts';

const GENERAL = ['cut the silences', 'make it vertical', 'make a 20-second trailer for our bakery'];
const COMMON = new Set(
  'a an the it to of and at in on for my this that is with make add clip first last i you can please'.split(' '),
);

const BY_MEANING =
  /\b(?:(?:when|where|while) (?:he|she|they|i|we) (?:names?|mentions?|talks?|explains?|describes?|introduces?)|(?:part|bit|section) about)\b[^"'“‘]*$/i;

const keyWords = (text: string) =>
  tokenise(text).flatMap(({ word, quoted: isQuoted }) =>
    isQuoted || COMMON.has(word) || !/^\p{L}/u.test(word) ? [] : word,
  );

/** Names a clause that was not understood, and offers the nearest wordings that would be. */
export function notUnderstood(words: string): Blocker {
  const typed = keyWords(words.slice(0, 500));
  if (typed.some((word) => /^(if|unless|otherwise|whenever|whichever|or|either)$/.test(word))) {
    return {
      code: 'unsupported',
      text: `${quoted(words)} has a condition or a choice, which the offline planner cannot weigh. Say outright what to do, such as "delete the last clip".`,
    };
  }
  if (typed[0] === 'undo' || typed[0] === 'revert')
    return { code: 'unsupported', text: `${quoted(words)} is a command of its own: \`greenlight undo RUN\`.` };
  if (BY_MEANING.test(words))
    return {
      code: 'not_understood',
      text: `${quoted(words)} names a moment by its meaning, which takes a language model. Quote what is said, as in "when she says 'rye', zoom in" or "cut from 'Our supplier' to 'next week'".`,
    };
  const shared = (example: string) =>
    keyWords(example).filter((word) => typed.some((each) => each === word || isTypoOf(each, word))).length;
  const nearest = [...TOOLS.values()]
    .flatMap(({ examples }) => examples.map((example) => ({ example, score: shared(example) })))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ example }) => example);
  if (nearest.includes(words.toLowerCase()))
    return {
      code: 'not_understood',
      text: `${quoted(words)} does not fit with the rest of the request. Ask for it by itself.`,
    };
  const offers = (nearest.length ? nearest.slice(0, 2) : GENERAL).map((example) => `"${example}"`);
  return {
    code: 'not_understood',
    text: `${quoted(words)} was not understood. Try wording such as ${offers.join(' or ')}.`,
  };
}
