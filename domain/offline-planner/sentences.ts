import { type Token, wordsOf } from './tokens.ts';

/** The words between two connectives, such as "and" or a comma. Several fragments may make up one clause. */
export interface Fragment {
  connective: Token[];
  tokens: Token[];
}

const STOPS = /^[.;!?\n]$/;

const CONNECTIVES = /^(,|and|then|but|plus|so|because|since|cos|coz|cuz|bc|&|\+|—|–)$/;

export function splitSentences(tokens: Token[]): Fragment[][] {
  const sentences: Fragment[][] = [[]];
  let connective: Token[] = [];
  for (const [index, token] of tokens.entries()) {
    const word = token.quoted ? '' : token.word;
    const sentence = sentences.at(-1) as Fragment[];
    const listMark = /^\d+$/.test(word) && sentence.length === 0 && /^[.)]$/.test(tokens[index + 1]?.word ?? '');
    const dash = word === '-' && !/\d/.test(tokens[index + 1]?.word ?? '');
    const reason = /^as (it 's|there 's|theyre|im)\b/.test(wordsOf(tokens.slice(index, index + 3)));
    if (STOPS.test(word)) {
      sentences.push([]);
      connective = [];
    } else if (listMark || (word === ')' && sentence.length === 0)) continue;
    else if ((CONNECTIVES.test(word) && wordsOf(tokens.slice(index, index + 2)) !== 'so much') || dash || reason)
      connective.push(token);
    else if (connective.length === 0 && sentence.length > 0 && !startsProhibition(tokens, index))
      sentence.at(-1)?.tokens.push(token);
    else {
      sentence.push({ connective, tokens: [token] });
      connective = [];
    }
  }
  return sentences.filter((sentence) => sentence.length > 0);
}

const startsProhibition = (tokens: Token[], at: number) =>
  wordsOf(tokens.slice(at, at + 1)) === 'without' && tokens[at - 1]?.word !== 'do';

/** The tokens of consecutive fragments, with the connectives between them. */
export const joined = (fragments: Fragment[]) =>
  fragments.flatMap(({ connective, tokens }, index) => (index ? [...connective, ...tokens] : tokens));
