export interface Token {
  /** Lower case, without apostrophes. For quoted text, exactly what stood between the quotes. */
  word: string;
  quoted: boolean;
  /** Where it stands in the request. */
  start: number;
  end: number;
}

const LETTER = String.raw`[\p{L}\p{M}\p{N}]`;

/** Inside single quotes: the one in "don't", or the one in "kids' table" when another closes the quote soon after. */
const APOSTROPHE = `['’](?=${LETTER})(?<=${LETTER}.)|(?<=s)['’](?= [^'‘’\\n]{1,80}[^s ]['’](?!${LETTER}))`;
const MEDIA = [
  'mp4|mov|mkv|webm|m4[av]|avi|m2?ts|mpe?g|flv|wmv|mxf|dv|mp3|wav|flac|ogg|opus|aac|aiff?|caf',
  'a?png|jpe?g|jfif|webp|gif|avif|hei[cf]|svg|bmp|tiff?|srt|vtt|ass|ssa|fountain|txt|md|json',
].join('|');

const TOKEN = new RegExp(
  [
    '["“„](?<double>[^"“”]+)["”“]',
    '[«「`](?<angled>[^«»「」`]+)[»」`]',
    `(?<!${LETTER})['‘](?<single>(?:[^'‘’\\n]|${APOSTROPHE})+)['’](?!${LETTER})`,
    String.raw`[\p{L}\p{N}_][\p{L}\p{N}_-]{0,100}\.(?:${MEDIA})\b`,
    String.raw`\bfilm_[0-9a-f]{20}\b`,
    String.raw`#[0-9a-f]{6}\b|\bb[&/]w\b`,
    String.raw`\d+(?:st|nd|rd|th)\b`,
    String.raw`\d+(?::\d+)*(?:\.\d+)?|(?<!${LETTER})\.\d+`,
    String.raw`(?<=${LETTER})['’]s\b`,
    // Digits may follow letters, but for the "x" of 1920x1080 and the "m" of 1m10s.
    String.raw`\p{L}(?:(?<!\d[xm])\p{N}|[\p{L}\p{M}])*(?:['’](?!s\b)\p{L}+)?`,
    // A hyphen that joins words ("20-second", "fade-in") is only a space.
    String.raw`(?<=\ds?)-(?=\d)|(?<!${LETTER})-|[^\s-]|\n`,
  ].join('|'),
  'giu',
);

export function tokenise(text: string): Token[] {
  return [...text.matchAll(TOKEN)].map(({ 0: raw, index, groups }) => {
    const inside = groups?.double ?? groups?.angled ?? groups?.single;
    const plain = raw.toLowerCase().replace('’', "'").replace('@', 'at');
    const word = inside ?? (plain === "'s" ? plain : plain.replace(/(?<=.)'/, ''));
    return { word, quoted: inside !== undefined, start: index, end: index + raw.length };
  });
}

/** The tokens' words with a space between them. Quoted text becomes a lone `"`. */
export const wordsOf = (tokens: Token[]): string => tokens.map(({ word, quoted }) => (quoted ? '"' : word)).join(' ');

/** The tokens as they were typed, with these corrections made. */
export function sourceText(text: string, tokens: Token[], corrections: [string, string][] = []): string {
  const fixed = new Map(corrections);
  return tokens
    .map((token, index) => {
      const previous = tokens[index - 1];
      const between = previous && previous.end <= token.start ? text.slice(previous.end, token.start) : ' ';
      const space = /^-?$/.test(between) ? between : ' ';
      return (previous ? space : '') + ((!token.quoted && fixed.get(token.word)) || text.slice(token.start, token.end));
    })
    .join('');
}

const KEY_ROWS = ['qwertyuiop', 'asdfghjkl', 'zxcvbnm'];
const neighbours = (one = '', other = '') =>
  KEY_ROWS.some((row) => row.includes(one + other) || row.includes(other + one));

/**
 * Allows one error: two letters swapped, or one missed, extra or wrong. Short words get less leeway, since one letter
 * away from them is usually another real word.
 */
export function isTypoOf(typed: string, word: string): boolean {
  if (Math.abs(typed.length - word.length) > 1 || typed === word) return false;
  let at = 0;
  while (typed[at] === word[at]) at++;
  const sameFrom = (inTyped: number, inWord: number) => typed.slice(at + inTyped) === word.slice(at + inWord);
  if (typed[at] === word[at + 1] && typed[at + 1] === word[at] && sameFrom(2, 2)) return word.length >= 3;
  if (at === 0 || word.length < 4) return false;
  if (sameFrom(0, 1)) return word.length >= 5 || at < 3;
  // "Muted" and "deletes" are other words, not typos.
  if (sameFrom(1, 0)) return typed[at] === typed[at - 1] || (word.length >= 5 && at < word.length);
  const vowels = /[aeiou]{2}/.test(`${typed[at]}${word[at]}`);
  return sameFrom(1, 1) && word.length >= 6 && at < word.length - 1 && (vowels || neighbours(typed[at], word[at]));
}
