import { nameKey } from './cues.ts';

export interface Mention {
  name: string;
  start: number;
  end: number;
}

const WORD = /[\p{L}\p{M}\p{N}]+(?:['’](?!s\b)\p{L}+)?/gu;
const MAX_NAME_WORDS = 6;
const DETERMINER = /^(?:the|an?|our|my|his|her|their|young|old|little)$/i;
const HONORIFIC = /^(?:dr|mr|mrs|ms|miss|sir|prof|professor|officer|captain|detective|chef|aunt|uncle) /;

const keyWords = (name: string) => (name.match(WORD) ?? []).map(nameKey).join(' ');

/** Finds names in text. One in lower case counts only after a word such as "the", so "will" is not Will. */
export function mentionFinder(names: readonly string[]): (text: string) => Mention[] {
  const keys = names.map((name) => [keyWords(name.replace(/^the /i, '')), name] as const);
  const surnames = keys.map(([key, name]) => [key.replace(HONORIFIC, ''), name] as const);
  const known = new Map([...surnames, ...keys]);
  const firstWords = new Set([...known.keys()].map((key) => key.split(' ')[0]));
  return (text) => {
    const words = [...text.matchAll(WORD)];
    const found: Mention[] = [];
    for (let at = 0; at < words.length; at++) {
      const { 0: first = '', index: start = 0 } = words[at] ?? {};
      if (!firstWords.has(nameKey(first))) continue;
      if (/^\p{Ll}/u.test(first) && ![words[at - 1], words[at - 2]].some((word) => DETERMINER.test(word?.[0] ?? '')))
        continue;
      for (let length = Math.min(MAX_NAME_WORDS, words.length - at); length > 0; length--) {
        const some = words.slice(at, at + length);
        const name = known.get(some.map(([word]) => nameKey(word)).join(' '));
        const last = some.at(-1);
        if (!name || !last) continue;
        found.push({ name, start, end: last.index + last[0].length });
        at += length - 1;
        break;
      }
    }
    return found;
  };
}
