import type { Word } from '../projects/analysis.ts';
import { endsSentence } from '../projects/transcript.ts';
import { toTicks } from '../time.ts';
import { type Passage, passageOf, type Voice } from './passages.ts';
import { termsOf } from './search.ts';

const HESITATION = /^(?:u+h+m*|umm+|e+h*r+m+|hm+|äh+m*|öh+m*|euh+|ehm+|えー+と?)$/;
/** These are real words in German, Dutch and Portuguese. */
const ENGLISH_HESITATION = /^(?:um|er|ah+)$/;
const ENGLISH = /^(?:the|and|you|it|that|this|of|to|we|they|with|are|have|i'm|it's)$/;
const MIN_ENGLISH_SHARE = 0.06;
/** These mean something too, so they go only where commas set them off. */
const HEDGES = ['you know', 'i mean', 'like', 'basically'];
/** "Had had", "that that" and "very very" may be meant, so only these count as a stammer. */
const STAMMERED = /^(?:i|a|an|the|and|but|we|they|he|she|my|our|of|if|i'm|it's|we're)$/;
const APOLOGY =
  /^(?:(?:oh|no|sorry|wait|oops|okay|again|hang on|one more time|let me (?:try|say|do|start)(?: that| it| over)?)(?: |$))+$/;
const BROKEN_OFF = /[-–—]$/;
const MOST_TAKE_WORDS = 60;
const MOST_APOLOGY_WORDS = 8;
const LONGEST_RETAKE_PAUSE = toTicks(10);

function keysOf(voice: Voice): string[] {
  const keys = new Map([...new Set(voice.map(({ text }) => text))].map((text) => [text, termsOf(text).join(' ')]));
  return voice.map(({ text }) => keys.get(text) as string);
}

const startsSentence = (voice: Voice, at: number) => at === 0 || endsSentence(voice[at - 1] as Word, voice[at]);

/** The ums and uhs of a voice, and its hedges such as ", you know,". */
export function findFillers<W extends Word>(voice: Voice<W>): Passage<W>[] {
  const keys = keysOf(voice);
  const isEnglish = keys.filter((key) => ENGLISH.test(key)).length >= MIN_ENGLISH_SHARE * keys.length;
  const hasComma = (at: number) => /(?:,|…|\.\.\.)$/.test(voice[at]?.text ?? '');
  const isSetOff = (from: number, to: number) =>
    hasComma(to - 1) && (hasComma(from - 1) || startsSentence(voice, from));
  const found: Passage<W>[] = [];
  keys.forEach((key, at) => {
    // "The ER" is a place, and "uh oh" says something.
    if (voice[at]?.text.startsWith('ER') || /^(?:oh|huh)$/.test(keys[at + 1] ?? '')) return;
    const hesitates = HESITATION.test(key) || (ENGLISH_HESITATION.test(key) && (isEnglish || isSetOff(at, at + 1)));
    const hedge = HEDGES.find((words) => words === key || words === `${key} ${keys[at + 1]}`);
    const to = at + (hedge?.split(' ').length ?? 1);
    if (hesitates || (hedge && isSetOff(at, to))) found.push(passageOf(voice, at, to));
  });
  return found;
}

/** What is said and then said again at once, word for word: false starts, stammers and retakes. The last take stays. */
export function findRetakes<W extends Word>(voice: Voice<W>): Passage<W>[] {
  const fillers = new Set(findFillers(voice).flatMap(({ from, to }) => [from, to - 1]));
  const all = keysOf(voice);
  const places = all.flatMap((key, at) => (key && !fillers.has(at) ? at : []));
  const keys = places.map((at) => all[at] as string);
  const wordAt = (index: number) => voice[places[index] as number] as W;

  function isRetaken(first: number, again: number): boolean {
    let same = 0;
    while (first + same < again && keys[first + same] === keys[again + same]) same++;
    const brokenOff = first + same < again && BROKEN_OFF.test(wordAt(first + same).text);
    const between = keys.slice(first + same + Number(brokenOff), again);
    if (between.length > MOST_APOLOGY_WORDS || (between.length > 0 && !APOLOGY.test(between.join(' ')))) return false;
    if (wordAt(again).start - wordAt(again - 1).end > LONGEST_RETAKE_PAUSE) return false;
    // "This is what we bake. We bake bread." repeats nothing.
    if (
      startsSentence(voice, places[again] as number) &&
      !startsSentence(voice, places[first] as number) &&
      !brokenOff
    ) {
      if (!fillers.has((places[first] as number) - 1)) return false;
    }
    const isNumber = keys.slice(first, first + same).every((key) => /^[\d ]+$/.test(key));
    return same === 1 ? STAMMERED.test(keys[first] as string) && between.length === 0 : !isNumber;
  }

  const found: Passage<W>[] = [];
  for (let first = 0; first < keys.length; first++) {
    const last = Math.min(keys.length - 1, first + MOST_TAKE_WORDS);
    for (let again = first + 1; again <= last; again++) {
      if (keys[again] !== keys[first] || !isRetaken(first, again)) continue;
      found.push(passageOf(voice, places[first] as number, places[again] as number));
      first = again - 1;
      break;
    }
  }
  return found;
}
