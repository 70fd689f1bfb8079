import { splitAfter } from '../lists.ts';
import { endsClause, endsSentence, joinWords, splitWords } from '../projects/transcript.ts';

export interface Beat {
  picture: string;
  narration: string;
  title: string;
}

const NUMBERING =
  /^(?:#+\s*|[-*•]\s+)?(?:\**(?:shot|scene)\s*\d+\**\s*(?:\([^)]*\))?\s*[:.\-–—]?\**|\d+[.)](?=\s))\s*/i;
const SLUGLINE = /^(?:INT|EXT)[./ ]/;
const LABEL =
  /(?:^|(?<=[\s|]))\**(narrator|narration|voice[- ]?over|v\.?o\.?|audio|visuals?|video|picture|title|text|on[- ]screen(?: text)?|super)\**\s*:\**/i;
const SPEAKER = /^\p{Lu}[\p{Lu} .'-]{1,24}(?:\([^)]*\))?:\s*/u;
/** About ten seconds of speech. */
const MAX_LINE = 140;

const tidy = (text: string): string => text.replace(/\s+/g, ' ').replace(/^[\s|]*["“]?|["”]?[\s|]*$/g, '');

function fieldFor(label: string): keyof Beat {
  if (/^(visual|video|picture)/i.test(label)) return 'picture';
  return /^(title|text|on|super)/i.test(label) ? 'title' : 'narration';
}

/** A line's parts, in order. Unlabelled words are spoken, except in a heading of a script that labels its speech. */
function partsOf(line: string, headingsArePictures: boolean): [keyof Beat, string][] {
  const heading = NUMBERING.test(line);
  const [lead = '', ...labelled] = line.replace(NUMBERING, '').split(LABEL);
  const parts: [keyof Beat, string][] = [];
  const bare = lead.replace(/^(#+|[-*•])\s+/, '').trim();
  if (SLUGLINE.test(bare)) parts.push(['picture', bare]);
  else if (SPEAKER.test(bare)) parts.push(['narration', bare.replace(SPEAKER, '')]);
  else if (/^\(.*\)$/.test(bare)) parts.push(['picture', bare.slice(1, -1)]);
  else {
    const plain = headingsArePictures || (heading && /^\W*(shot|scene)/i.test(line)) ? 'picture' : 'narration';
    for (const [index, text] of bare.split(/\[([^\]]*)\]/).entries()) parts.push([index % 2 ? 'picture' : plain, text]);
  }
  for (let at = 0; at < labelled.length; at += 2) parts.push([fieldFor(labelled[at] ?? ''), labelled[at + 1] ?? '']);
  return parts.map(([field, text]): [keyof Beat, string] => [field, tidy(text)]).filter(([, text]) => text);
}

export const sentencesOf = (text: string): string[] => splitAfter(splitWords(text), endsSentence).map(joinWords);

/** Splits narration into a sentence for each shot. A long one breaks at a comma, or else between words. */
function linesOf(narration: string): string[] {
  let length = 0;
  const lines = splitAfter(splitWords(narration), (word, next) => {
    length += word.text.length + 1;
    const ends = endsSentence(word, next) || length > (endsClause(word) ? MAX_LINE / 2 : MAX_LINE);
    if (ends) length = 0;
    return ends;
  });
  return lines.map(joinWords);
}

/** Reads plain prose, a numbered shot list, or a script with [directions] and labels such as "VO:". */
export function readScript(script: string): Beat[] {
  const lines = script.split(/\r\n|[\r\n]/).map((line) => line.trim());
  const labelsSpeech = lines.some((line) => fieldFor(LABEL.exec(line)?.[1] ?? 'title') === 'narration');
  const beats: Beat[] = [];
  let open: Beat | undefined;
  for (const line of lines) {
    if (NUMBERING.test(line) || SLUGLINE.test(line) || (!line && open?.narration)) open = undefined;
    for (const [field, text] of partsOf(line, labelsSpeech)) {
      if (!open || (field === 'picture' && open.narration && open.picture)) {
        open = { picture: '', narration: '', title: '' };
        beats.push(open);
      }
      open[field] = `${open[field]} ${text}`.trim();
    }
  }
  return beats.flatMap((beat) => {
    if (!beat.narration || (beat.picture && beat.narration.length <= MAX_LINE)) return beat;
    return linesOf(beat.narration).map((narration, index) => ({ ...beat, narration, title: index ? '' : beat.title }));
  });
}

/** Joins the shortest neighbours until at most `most` beats are left. */
export function mergeBeats(beats: readonly Beat[], most: number): Beat[] {
  const merged = [...beats];
  const join = (a: string, b: string) => (a === b ? a : `${a} ${b}`.trim());
  while (merged.length > most) {
    const sizes = merged.slice(1).map((beat, index) => beat.narration.length + (merged[index]?.narration.length ?? 0));
    const at = sizes.indexOf(Math.min(...sizes));
    const pair = merged.splice(at, 2);
    const joined = pair.reduce((a, b) => ({
      picture: join(a.picture, b.picture),
      narration: `${a.narration} ${b.narration}`.trim(),
      title: a.title || b.title,
    }));
    merged.splice(at, 0, joined);
  }
  return merged;
}
