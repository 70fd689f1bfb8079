import { splitAfter } from '../../lists.ts';
import { endsClause, endsSentence, joinWords, splitWords } from '../../projects/transcript.ts';
import { spokenSeconds } from '../../purchases/order.ts';

type Words = ReturnType<typeof splitWords>;

const lengthOf = (words: Words) => joinWords(words).length;

/** Joins neighbours for as long as they fit. */
function packed(runs: Words[], most: number): Words[] {
  const parts: Words[] = [];
  let length = Infinity;
  for (const run of runs) {
    length += lengthOf(run) + 1;
    if (length > most) {
      parts.push([]);
      length = lengthOf(run);
    }
    parts.at(-1)?.push(...run);
  }
  return parts;
}

function cutToFit(sentence: Words, most: number): Words[] {
  if (lengthOf(sentence) <= most) return [sentence];
  const clauses = splitAfter(sentence, endsClause).flatMap((clause) => {
    const length = lengthOf(clause);
    // Even parts, so that no shot is left with a word or two.
    const even = Math.min(most, length / Math.ceil(length / most) + 12);
    return length <= most
      ? [clause]
      : packed(
          clause.map((word) => [word]),
          even,
        );
  });
  return packed(clauses, most);
}

/** The most characters that can be said in a shot of this length, with a breath on each side. */
export const charactersIn = (seconds: number): number =>
  Math.floor(((seconds - 1) * 1000) / spokenSeconds('x'.repeat(1000)));

/** Cuts words that are too long for one shot between sentences, or else at a comma, or else between words. */
export function partsThatFit(text: string, most: number, eachSentence = false): string[] {
  if (text.length <= most && !eachSentence) return [text];
  const sentences = splitAfter(splitWords(text), endsSentence).flatMap((sentence) => cutToFit(sentence, most));
  return (eachSentence ? sentences : packed(sentences, most)).map(joinWords);
}
