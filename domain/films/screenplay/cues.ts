import { ANNOUNCER, NARRATOR, type Speech } from './elements.ts';
import { isShotHeading, labelOf } from './labels.ts';
import { isCapitals, isFinished, isQuoted, unquoted } from './markup.ts';

/** A name or a label, with what stands in brackets after it, and the text that it introduces on the same line. */
export interface Cue {
  name: string;
  notes: string[];
  text: string;
}

const NAME = String.raw`[\p{L}\p{N}][\p{L}\p{M}\p{N} .'’#&/+-]{0,39}?`;
const NOTES = String.raw`(?: ?(?:\([^()]{0,200}\)|\[[^[\]]{0,200}\])){0,3}`;
const WITH_COLON = new RegExp(
  String.raw`^\[?(${NAME})\]?(${NOTES})(?:, ([^:,.]{1,30}))? ?[:：](?!//|(?<=\d:)\d) ?(.*)$`,
  'u',
);
const WITH_DASH = new RegExp(`^(${NAME})(${NOTES})(?: (?:--?|–) | ?— ?)(.+)$`, 'u');
const WITH_NOTE = new RegExp(`^(${NAME})(${NOTES}) (?<=[)\\]] )(.+)$`, 'u');
const ALONE = new RegExp(String.raw`^(${NAME})(${NOTES}) ?\^?$`, 'u');
const FORCED = new RegExp(String.raw`^@([^()[\]:]{1,60}?)(${NOTES}) ?\^?$`, 'u');

const notesIn = (text = ''): string[] =>
  [...text.matchAll(/[([]([^()[\]]*)[)\]]/g)].map(([, note = '']) => note.trim());

const UNSEEN =
  /\b(?:v[./]? ?o|o\.? ?[sc]|voice[- ]?over|off(?:[- ]?(?:screen|camera|stage))|narrating|filtered|pre-?lap|(?:on|over|through|via|from) (?:the )?(?:phone|radio|intercom|speaker|tv))\b\.?|^off$/i;
const CONTINUED = /\b(?:cont['’]?d|cont|continued|continuing|on[- ](?:camera|screen))\b\.?/i;

export function colonCue(line: string): Cue | undefined {
  const [, name, notes, manner, text = ''] = WITH_COLON.exec(line) ?? [];
  if (!name || !/\p{L}/u.test(name) || (line.startsWith('[') && !/^[^:]*\]/.test(line))) return undefined;
  if (manner && !isCapitals(name)) return undefined;
  const [, who = name, verb = ''] = /^(.+) (says|asks|replies|shouts|whispers)$/.exec(name) ?? [];
  return { name: who.trim(), notes: [...notesIn(notes), manner ?? '', /^(sh|wh)/.test(verb) ? verb : ''], text };
}

/** `MAYA - line`, or `MAYA (V.O.) line`. Action is written like that too, so there has to be a further sign of speech. */
export function looseCue(line: string, isSpeaker: (name: string) => boolean): Cue | undefined {
  const dashed = WITH_DASH.exec(line);
  const [, name, notes = '', text = ''] = dashed ?? WITH_NOTE.exec(line) ?? [];
  if (!name || !isNameLike(name)) return undefined;
  const label = labelOf(name);
  const isLabel = label ? label !== 'framing' && isCapitals(name) : isSpeaker(name) && /^\P{Ll}/u.test(text);
  const speaks = (dashed && isLabel) || (!label && isQuoted(text)) || (UNSEEN.test(notes) && /^\P{Ll}/u.test(text));
  return speaks ? { name, notes: notesIn(notes), text } : undefined;
}

/** The name before a dash, if the line could be a speech in that style. */
export function dashedName(line: string): string | undefined {
  const [, name = '', , text = ''] = WITH_DASH.exec(line) ?? [];
  return isCapitals(name) && isNameLike(name) && isFinished(text) && !isCapitals(text) ? name : undefined;
}

/** A name on a line of its own, as in Fountain. */
export function loneCue(line: string): Cue | undefined {
  const [, name, notes] = ALONE.exec(line) ?? [];
  return name && /\p{L}/u.test(name) ? { name: name.trim(), notes: notesIn(notes), text: '' } : undefined;
}

/** After Fountain's `@`, a name may hold any character. */
export function forcedCue(line: string): Cue | undefined {
  const [, name, notes] = FORCED.exec(line) ?? [];
  return name ? { name: name.trim(), notes: notesIn(notes), text: '' } : undefined;
}

export const isNameLike = (name: string): boolean =>
  name.split(' ').length <= 5 && !isShotHeading(name) && !/(?<!\b(?:[js]r|\p{L}))\.$|\.\.| - /iu.test(name);

export const isUnseen = ({ notes }: Cue): boolean => notes.some((note) => UNSEEN.test(note));

/** "MAYA", "Maya" and "The Maya" are one speaker. */
export const nameKey = (name: string): string =>
  name
    .toLowerCase()
    .replace(/[.'’#]/g, '')
    .replace(/^the /, '')
    .replace(/\s+/g, ' ')
    .trim();

/** "DR. O'BRIEN" as "Dr. O'Brien". A name that is not all in one case stays as it was typed. */
export function displayName(name: string): string {
  if (/\p{Lu}/u.test(name) && /\p{Ll}/u.test(name)) return name;
  return name.replace(/[\p{L}\p{M}\p{N}]+/gu, (word: string, at: number) => {
    if (/\d/.test(word) || /^(AI|CEO|DJ|TV|PA|GPS|MC)$/.test(word)) return word;
    const lower = word.toLowerCase();
    return lower === 's' && at > 0 ? lower : lower.replace(/^./u, (first) => first.toUpperCase());
  });
}

/** Speakers who are no one person to be drawn. */
export const HAS_NO_FACE = /^(?:all|both|everyone|crowd|together|radio|tv|phone|announcer)$|\bvoices?\b|[&/]| and /i;

/** A speech with no words yet. */
export function speechFor({ name, notes }: Cue): Speech {
  const [, bare = name, suffix] = /^(.+?) (V\.?O\.?|O\.[SC]\.?|voice-?over|CONT['’]D)$/i.exec(name) ?? [];
  const all = suffix ? [suffix, ...notes] : notes;
  const announces = /^(?:announcer|anncr)\b/i.test(bare) && labelOf(bare) === 'narration';
  const narrates = ['narration', 'dialogue', 'audio'].includes(labelOf(nameKey(bare)) ?? '');
  const directions = all.flatMap((note) => note.split(/[,;] /)).filter((note) => !CONTINUED.test(note));
  return {
    kind: 'speech',
    speaker: announces ? ANNOUNCER : narrates ? NARRATOR : displayName(bare.replace(/^the /i, '')),
    text: '',
    direction: directions.filter((note) => note && !UNSEEN.test(note)).join(', '),
    offScreen: narrates || HAS_NO_FACE.test(bare) || all.some((note) => UNSEEN.test(note)),
  };
}

const ASIDE = /(\([^()]{1,200}\)|\[[^[\]]{1,1000}\])/;
const MANNER =
  /^(?:a |long |short )?(?:beat|pause|then|aside|to \p{L}+|(?:laugh|sigh|gasp|pause|chuckle|smile|whisper|shout|groan|shrug|nod|grin|cough|wink)s?|\p{L}+(?:ing|ly))\.?$/iu;

/**
 * Adds words to a speech, and takes out its directions. Round brackets inside a sentence are the speaker's own, unless
 * they say how to speak. Gives any whole sentences in brackets, which are action or labelled.
 */
export function addWords(speech: Speech, words: string): string[] {
  const asides: string[] = [];
  const spoken: string[] = [];
  let joinsLast = false;
  for (const [index, part] of unquoted(words).split(ASIDE).entries()) {
    const before = spoken.at(-1)?.trimEnd() ?? '';
    const inside = part.slice(1, -1).trim();
    const standsApart = !before || isFinished(before) || part.startsWith('[');
    const isAction = /^(?:she|he|they|we see|cut to)\b/i.test(inside) || (part.startsWith('[') && isFinished(inside));
    const isSaid =
      !MANNER.test(inside) && (!standsApart || (before && /^\(.*[.!?]\)$|^\(\d+\)$/.test(part) && !isAction));
    if (index % 2 === 0 || (isSaid && !labelOf(inside.split(':')[0] ?? ''))) {
      if (joinsLast || index % 2) spoken.push((spoken.pop() ?? '') + part);
      else if (part.trim()) spoken.push(part);
      joinsLast ||= index % 2 === 1;
      continue;
    }
    joinsLast = false;
    if ((isAction && before) || colonCue(inside)) asides.push(inside);
    else if (UNSEEN.test(inside) && inside.length < 20) speech.offScreen = true;
    else if (!CONTINUED.test(inside) && !/^(?:a )?(?:beat|pause)\.?$/i.test(inside))
      speech.direction += `${speech.direction && ', '}${inside}`;
  }
  for (const piece of spoken.map((each) => unquoted(each.trim()))) {
    if (piece) speech.text += `${speech.text && !/^[,.!?;](?!\.)/.test(piece) ? ' ' : ''}${piece}`;
  }
  return asides;
}
