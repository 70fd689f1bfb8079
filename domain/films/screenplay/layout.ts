import { rollup } from 'd3-array';
import { type Cue, colonCue, dashedName, forcedCue, isNameLike, isUnseen, loneCue, looseCue, nameKey } from './cues.ts';
import { headingIn, isSlugline, transitionIn } from './headings.ts';
import { labelOf, leadsIntoProse } from './labels.ts';
import { isCapitals, isFinished, isQuoted, type SourceLine } from './markup.ts';

/** What the whole script shows about how to read any one line of it. */
export interface Layout {
  /** The cue that opens a line, if it names a speaker or is a label. */
  cueIn(text: string): Cue | undefined;
  /** By line: a speaker's name that stands alone, above their words. */
  loneCues: Map<SourceLine, Cue>;
  isSpeaker(name: string): boolean;
  /** Text with no name or label is narration, since the script has no other speech. */
  isProse: boolean;
  /** Someone speaks besides the narrator. */
  hasSpeakers: boolean;
  /** Action is always in brackets, in italics or labelled, so plain text under a speech is more of it. */
  marksAction: boolean;
  /** No blank line ends a speech. */
  isUnspaced: boolean;
  /** Scenes have headings of their own, so Markdown's headings are not those. */
  hasScenes: boolean;
}

export const isBracketed = (text: string): boolean => /^(?:\[[^[\]]*\]|\((?:[^()]|\([^()]*\))*\))\.?$/.test(text);

const tally = (names: string[]) => rollup(names, ({ length }) => length, nameKey);
const isTitleCase = (name: string) => /^\P{Ll}/u.test(name) && !/ (?!(?:the|of|de|van|von|and) )\p{Ll}/u.test(name);
const isSpeechLabel = (name: string) => ['narration', 'dialogue', 'audio'].includes(labelOf(name) ?? '');

/** "Look: it is gone" is something that people say. */
function startsWithLabel(text: string): boolean {
  const { name = '' } = colonCue(text) ?? {};
  const label = labelOf(name);
  return label !== undefined && (isCapitals(name) || !['style', 'note', 'length', 'framing'].includes(label));
}

/** The names that stand above speeches. Fountain's are in capitals, with a blank line above and none below. */
function findLoneCues(lines: readonly SourceLine[]): Map<SourceLine, Cue> {
  const withColons = lines.filter(({ text }) => {
    const { name = '', text: words } = colonCue(text) ?? {};
    return words && isTitleCase(name) && name.split(' ').length <= 2 && (labelOf(name) ?? 'narration') === 'narration';
  }).length;
  const candidates = lines.flatMap((line, index) => {
    const [previous, next] = [lines[index - 1], lines[index + 1]];
    const forced = line.text.startsWith('@');
    const cue = loneCue(line.text.slice(forced ? 1 : 0)) ?? (next?.afterBlank ? undefined : forcedCue(line.text));
    if (!cue || !next) return [];
    const isOther =
      headingIn(line.text) || transitionIn(line.text) || (labelOf(cue.name) ?? 'narration') !== 'narration';
    const opens = line.afterBlank || !previous || isFinished(previous.text) || headingIn(previous.text);
    const nextIsOther = next.heading || isSlugline(next.text) || (next.afterBlank && transitionIn(next.text));
    if (!forced && (isOther || !opens || nextIsOther || !isNameLike(cue.name) || line.heading === 1)) return [];
    const signalled = isUnseen(cue) || isQuoted(next.text) || isSpeechLabel(cue.name) || /^> ?[^<]*$/.test(next.text);
    const isTight = !next.afterBlank && !line.heading && !startsWithLabel(next.text);
    const named = isCapitals(cue.name) || (line.bold && isTitleCase(cue.name));
    return { line, next, cue, isTight, sure: forced || (named && isTight) || (signalled && isTitleCase(cue.name)) };
  });
  const [all, sure] = [candidates, candidates.filter((each) => each.sure)].map((some) =>
    tally(some.map(({ cue }) => cue.name)),
  );
  // A word processor may put a blank line after every paragraph, names included.
  const doubleSpaced =
    lines.every(({ afterBlank }) => afterBlank) &&
    !lines.some(
      ({ text }) =>
        isCapitals(colonCue(text)?.name ?? '') && !labelOf(colonCue(text)?.name ?? '') && !transitionIn(text),
    );
  const colonNames = new Set(lines.map(({ text }) => nameKey(colonCue(text)?.name ?? '')));
  const found = candidates.filter(({ line, next, cue, isTight, sure: isSure }) => {
    const key = nameKey(cue.name);
    // Where speeches follow colons, a lone word in capitals is more likely a place.
    if (
      withColons > candidates.length &&
      !(isUnseen(cue) || isQuoted(next.text) || colonNames.has(key) || line.text.startsWith('@'))
    )
      return false;
    if (isSure) return true;
    if (
      !isTitleCase(cue.name) ||
      line.heading ||
      loneCue(next.text)?.name === next.text.toUpperCase().replace(/[.!?]$/, '')
    )
      return false;
    const recurs = (all?.get(key) ?? 0) > 1;
    if (isTight)
      return recurs || sure?.has(key) || ((all?.size ?? 0) > 1 && line.afterBlank && !cue.name.includes(' '));
    return (doubleSpaced && line !== lines[0] && (isCapitals(cue.name) || recurs)) || (line.bold && recurs);
  });
  return new Map(found.map(({ line, cue }) => [line, cue]));
}

/** `cast` are the names that the script lists as its characters. */
export function layoutOf(lines: readonly SourceLine[], cast: string[] = []): Layout {
  const loneCues = findLoneCues(lines);
  const headings = lines.map(({ text }) => headingIn(text));
  const texts = lines.map(({ text }, index) => headings[index]?.rest ?? text);
  // A speaker may follow a label, as in "Audio: Maya: Hello".
  const cues = texts.flatMap((text) => {
    const cue = colonCue(text.replace(/^(?:> ?|\[[^[\]]*\] (?=\S))/, ''));
    const inner = cue && isSpeechLabel(cue.name) && labelOf(cue.name) !== 'narration' && colonCue(cue.text);
    return cue ? [cue, ...(inner ? [inner] : [])] : [];
  });
  const named = cues.filter(({ name }) => !labelOf(name) && isNameLike(name) && !leadsIntoProse(name));
  const times = tally(named.map(({ name }) => name));
  const hasScenes = headings.some((heading) => heading?.element.kind === 'scene');
  const isSure = ({ name, notes, text }: Cue) =>
    isCapitals(name) ||
    (isTitleCase(name) && (notes.some(Boolean) || isQuoted(text))) ||
    ((times.get(nameKey(name)) ?? 0) > 1 && name.split(' ').length <= 3);
  const isScript =
    hasScenes ||
    named.some(isSure) ||
    cues.some(({ name }) => isSpeechLabel(name)) ||
    (named.length > 1 && named.length * 2 >= lines.length);
  const isLikely = ({ name }: Cue) =>
    isScript && loneCues.size === 0 && (isTitleCase(name) || /^(?!an? )\S+(?: \S+(?<!s))?$/i.test(name));
  const dashed = named.length + loneCues.size ? [] : texts.flatMap((text) => dashedName(text) ?? []);
  const speakers = new Set(
    [
      ...named
        .filter((cue) => (isSure(cue) && !(loneCues.size && !isTitleCase(cue.name))) || isLikely(cue))
        .map(({ name }) => name),
      ...[...loneCues.values()].map(({ name }) => name),
      ...(dashed.length > 1 ? dashed : []),
      ...cast,
    ].map(nameKey),
  );
  const isSpeaker = (name: string) => speakers.has(nameKey(name));

  function cueIn(text: string): Cue | undefined {
    const cue = colonCue(text);
    return cue && (labelOf(cue.name) || isSpeaker(cue.name)) ? cue : looseCue(text, isSpeaker);
  }

  const isSpeech = (cue?: Cue) => Boolean(cue && (!labelOf(cue.name) || isSpeechLabel(cue.name)));
  const isMarked = (line: SourceLine) =>
    line.italic || isBracketed(line.text) || labelOf(colonCue(line.text)?.name ?? '') === 'picture';
  const isPlainAction = (line: SourceLine, index: number) =>
    (line.afterBlank || headings[index - 1]) &&
    isFinished(line.text) &&
    !(headings[index] || isMarked(line) || cueIn(line.text) || transitionIn(line.text));
  return {
    cueIn,
    loneCues,
    isSpeaker,
    hasScenes,
    hasSpeakers: [...speakers].some((name) => !labelOf(name)),
    isProse:
      speakers.size === 0 &&
      !texts.some((text) => isSpeech(cueIn(text)) || labelsSpeechWithin(text)) &&
      !lines.some(({ text }) => isSlugline(text)),
    marksAction: lines.some(isMarked) && !lines.some(isPlainAction),
    isUnspaced: [...loneCues.keys()].filter(({ afterBlank }) => !afterBlank).length * 2 > loneCues.size,
  };
}

const labelsSpeechWithin = (text: string): boolean =>
  /[.|\]] (?:VO|V\.O\.|NARRATOR|Narrat(?:or|ion)|Voice-?over):/.test(text);
