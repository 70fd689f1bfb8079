/** The kinds of speech sound that can be told apart by loudness and pitch range alone. */
export type Phone = 'vowel' | 'glide' | 'nasal' | 'hiss' | 'breath' | 'stop' | 'burst' | 'voiced' | 'any';

/** One sound of a word, and roughly how long it lasts at an ordinary pace. */
export interface Sound {
  phone: Phone;
  seconds: number;
}

const sound = (phone: Phone, seconds: number): Sound => ({ phone, seconds });
const PLOSIVE = [sound('stop', 0.055), sound('burst', 0.035)];
const SYLLABLE = [sound('any', 0.06), sound('vowel', 0.1)];

/** Spellings in the order tried. They are English first, and near enough for other alphabets. */
const SPELLINGS: [RegExp, Sound[]][] = [
  [/(?<=[aeiouy])gh|(?<=[aeiouy][^aeiouy]*[^aeiouyl]|[aeiouy]l)e$|^[kw](?=n|r)|(?<=m)b$/, []],
  [/(?<=[aeiouy].*[^aeiouytd])e(?=d$)|(?<=[aeiouy].*[^aeiouyscghxz])e(?=s$)|(?<=ou)l(?=d)/, []],
  [/t?ch|j|dg|g(?=e$)|[чц]/, [sound('stop', 0.04), sound('hiss', 0.07)]],
  [/x/, [sound('stop', 0.05), sound('hiss', 0.08)]],
  [/(?:ss?|t|c)i(?=[oa])|sc?h|ss?|zz?|c(?=[eiy])|[ßсзшщжσςζ]/, [sound('hiss', 0.095)]],
  [/^th(?=e$|e[ymnrsi]|is|at|an$|ose|ough$)|(?<=[aeiou])th(?=er)|(?<=^o)f$|v|[вβδ]/, [sound('voiced', 0.045)]],
  [/th|ph|ff?|[фхφθχ]/, [sound('breath', 0.09)]],
  [/wh|^y(?=[aeiou])|w|ll?|rr?|[лрйλρ]/, [sound('glide', 0.055)]],
  [/h/, [sound('breath', 0.05)]],
  [/ng|nn?|mm?|[мнμν]/, [sound('nasal', 0.06)]],
  [/qu/, [...PLOSIVE, sound('glide', 0.04)]],
  [/(?:ck|[ptkc])$/, [sound('stop', 0.06)]],
  [/ck|pp?|tt?|cc?|[kqпткπτκ]/, PLOSIVE],
  [/bb?|dd?|gg?|[бдгγ]/, [sound('voiced', 0.055)]],
  [/[aeiou](?:[aeiouy]+|w|(?=gh)|(?=[^aeiouy]e[sd]?$))/, [sound('vowel', 0.125)]],
  [/[aeiouyаеиоуыэюяαεηιουω]/, [sound('vowel', 0.07)]],
  [/\p{N}/u, [...SYLLABLE, sound('any', 0.14)]],
  [/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}%$€£&]/u, SYLLABLE],
  [/\p{L}/u, [sound('any', 0.08)]],
];
const SPELLING = new RegExp(SPELLINGS.map(([{ source }]) => `(${source})`).join('|'), 'gu');
const SAID_AS: Record<string, string> = { mr: 'mister', mrs: 'misiz', dr: 'doctor', i: 'ai', one: 'wun', ok: 'okay' };

/** A guess at a word's sounds from its spelling. It needs to be right only about their kinds. */
export function soundsOf(word: string): Sound[] {
  const plain = word
    .toLowerCase()
    .normalize('NFD')
    .replace(/[\u0300-\u036f'’]|\p{P}+$|^\p{P}+/gu, '')
    .normalize('NFC');
  const letters = Object.hasOwn(SAID_AS, plain) ? (SAID_AS[plain] as string) : plain;
  const sounds = [...letters.matchAll(SPELLING)].flatMap(
    (match) => SPELLINGS[match.findIndex((group, index) => index > 0 && group !== undefined) - 1]?.[1] ?? [],
  );
  return sounds.length ? sounds : [sound('any', 0.03)];
}
