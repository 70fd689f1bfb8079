import { colonCue, displayName, isNameLike, loneCue, nameKey } from './cues.ts';
import type { Screenplay } from './elements.ts';
import { headingIn, isSlugline, transitionIn } from './headings.ts';
import { isCredit, labelOf } from './labels.ts';
import { GREETING, withoutLetter } from './letter.ts';
import { isCapitals, isFinished, isQuoted, type SourceLine, unquoted } from './markup.ts';

// What a script says about itself: its title page, its list of characters, and notes.

const BYLINE = /^(?:(?:written|screenplay|a \w+ film) )?by\b.{0,60}$/i;
const ENTRY = /^(.{1,40}?)(?: ?(\(.*)|(:| [-–—]{1,2}|—|,) ?(.*))?$/;

/** "a warm female voiceover", among the cast. */
const NARRATES = /^[^()]*\b(?:voice[- ]?over|narrator|v\.?o)\b/i;
/** "Voiceover: warm, female" casts the narrator, and is not said. */
const DESCRIBES_VOICE = /^(?=.*\b(?:(?:fe)?male|accent)\b)[^.!?"“]{1,60}$/i;

const titleFrom = (text: string): string => {
  const title = unquoted(text.replace(/^(?:title|script|screenplay): /i, ''));
  return isCapitals(title) ? displayName(title) : title;
};

function castEntry(text: string) {
  const [, name = '', bracketed = '', separator = '(', rest = ''] = ENTRY.exec(text.replace(/^\d{1,2}[.)] /, '')) ?? [];
  const description = (bracketed.replace(/^\(([^()]*)\)(?: ?[:,–—-]+)? ?/, '$1, ') || rest).replace(/[, ]{1,2}$/, '');
  const isName = /^\P{Ll}/u.test(name) && isNameLike(name) && !/[[\]]/.test(name);
  return isName ? { name: displayName(name.replace(/^the /i, '')), description, separator } : undefined;
}

/** The entries of a list on one line: "Jess (mum, 30s) and Theo, plus a warm female voiceover". */
function castIn(list: string): string[] {
  const entries = list.replace(/(\([^()]*\))| (?:and|plus|[&+]) /g, (_, bracket) => bracket ?? ',');
  return (entries.match(/(?:[^,;()]|\([^()]*\))+/g) ?? [])
    .map((entry) => entry.trim().replace(/\.$/, ''))
    .map((entry) => (NARRATES.test(entry) ? `Narrator: ${entry}` : entry));
}

/** The label of a line that is only a label, such as "## Characters" or "Notes:". */
function labelIn({ text }: SourceLine, atTop = true) {
  const { name, text: value } = colonCue(text) ?? { name: text, text: '' };
  const label =
    labelOf(name) ??
    (atTop && name !== text && isCredit(name) && !/[?!]|\p{Ll}{4}\.$/u.test(value) ? 'note' : undefined);
  return { label, value, hasColon: name !== text };
}

/** A Fountain title page may have any key, such as "Episode:" or "Font:". Those that mean nothing here are left out. */
function withoutOwnKeys(lines: readonly SourceLine[]): readonly SourceLine[] {
  const end = lines.findIndex(({ afterBlank }, index) => index > 0 && afterBlank);
  const [page, script] = [lines.slice(0, end), lines.slice(end)];
  const [first] = script;
  const opensScript = first && (first.heading > 0 || isSlugline(first.text) || transitionIn(first.text));
  if (end < 0 || !opensScript || !page.some((line) => labelIn(line).label === 'title')) return lines;
  const speakers = new Set(script.map(({ text }) => nameKey((colonCue(text) ?? loneCue(text))?.name ?? '')));
  let isOwn = false;
  const kept = page.filter((line) => {
    const { name = '', notes = [], text = '' } = colonCue(line.text) ?? {};
    const maySpeak = isCapitals(name) || speakers.has(nameKey(name)) || notes.some(Boolean) || isFinished(text);
    // A key's further lines are indented.
    if (line.indent <= (page[0]?.indent ?? 0)) isOwn = Boolean(name) && !labelIn(line).label && !maySpeak;
    return !isOwn;
  });
  return [...kept, ...script];
}

/** Takes what a script says about itself out of its lines. */
export function readFrontMatter(all: readonly SourceLine[]): Omit<Screenplay, 'elements'> & { body: SourceLine[] } {
  const { script: lines, skipped } = withoutLetter(withoutOwnKeys(all));
  const about: Omit<Screenplay, 'elements'> = { cast: [], skipped };
  const body: SourceLine[] = [];
  const listed = new Set<string>();
  let at = 0;
  let atTop = true;

  /** The lines that follow, for as long as they pass. */
  function take(passes: (line: SourceLine, taken: SourceLine[]) => unknown): SourceLine[] {
    const taken: SourceLine[] = [];
    for (
      let line = lines[at];
      line && !line.heading && !headingIn(line.text.replace(/^\d{1,2}[.)] (?!INT|EXT)/, '')) && passes(line, taken);
      line = lines[++at]
    )
      taken.push(line);
    return taken;
  }

  function addToCast(text: string): boolean {
    const entry = castEntry(text);
    if (!entry || listed.has(nameKey(entry.name)) || (labelOf(entry.name) ?? 'narration') !== 'narration') return false;
    listed.add(nameKey(entry.name));
    about.cast.push({ name: entry.name, description: entry.description });
    return true;
  }

  /** After a blank line, the list goes on only in the same form. Anything else is the script's first speech. */
  function isMoreCast(line: SourceLine, [first, second]: SourceLine[]): boolean {
    const formOf = ({ bullet, text }: SourceLine) => `${bullet} ${castEntry(text)?.separator}`;
    const ended = first && line.afterBlank && (second?.afterBlank === false || formOf(line) !== formOf(first));
    return !ended && addToCast(line.text);
  }

  /** A first line that is set apart, and is no sentence, is the title. */
  function isTitle({ text, heading, bold }: SourceLine): boolean {
    const next = lines[at];
    if (about.title || text.length > 100 || headingIn(text) || /^(act|part|sequence) \w+|^[[(>!@]/i.test(text))
      return false;
    if (heading)
      return heading === 1 || lines.slice(at, at + 12).some((line) => line.heading > heading || headingIn(line.text));
    if (!next || colonCue(text) || /^(fade|over black|black)/i.test(text)) return false;
    const opensScript =
      BYLINE.test(next.text) || /^fade in/i.test(next.text) || labelIn(next).label || headingIn(next.text);
    return Boolean(
      opensScript && (bold || isQuoted(text) || !isFinished(text)) && (next.afterBlank || BYLINE.test(next.text)),
    );
  }

  const isSpeechOrPicture = (line?: SourceLine) =>
    ['narration', 'picture', 'audio'].includes((line && !line.afterBlank && labelIn(line).label) || '');

  for (let line = lines[at++]; line; line = lines[at++]) {
    const { text, indent } = line;
    const { label, value, hasColon } = labelIn(line, atTop);
    const above = body.at(-1)?.text ?? '';
    const isSpoken =
      !line.afterBlank &&
      (/^\([^()]{1,40}\)$/.test(above) || (isCapitals(loneCue(above)?.name ?? '') && !headingIn(above)));
    const isSection = !value && (hasColon || line.heading > 0 || line.bold || isCapitals(text));
    const takeLines = () => {
      const below = take((each) => !each.afterBlank && (each.indent > indent || (each.bullet && !value)));
      return [value, ...below.map((each) => each.text)].filter(Boolean);
    };
    const takeValue = () => takeLines().join(' ');
    if (isSpoken) body.push(line);
    else if (label === 'cast' && isSection) take(isMoreCast);
    else if (label === 'cast' && value) for (const entry of castIn(value)) addToCast(entry);
    else if (label === 'title' && hasColon && atTop && !about.title && !isSpeechOrPicture(lines[at]))
      about.title = takeLines().map(titleFrom).join(': ').replaceAll('::', ':');
    else if (label === 'narration' && atTop && DESCRIBES_VOICE.test(value)) addToCast(`Narrator: ${value}`);
    else if (label === 'style' && hasColon)
      about.style = [about.style, takeValue()].filter(Boolean).join('. ').slice(0, 1000);
    else if (label === 'length' && hasColon && atTop) takeValue();
    else if (label === 'note' && isSection && !atTop) {
      about.skipped.push(text);
      take((each, taken) => taken.length === 0 || each.bullet || !each.afterBlank);
    } else if (label === 'note' && (isSection || (hasColon && (atTop || /notes?|^nb/i.test(text.slice(0, 25)))))) {
      if (!takeValue() && isSection) take((each, taken) => taken.length === 0 || !each.afterBlank);
      if (!atTop) about.skipped.push(text);
    } else if (atTop && GREETING.test(text.slice(0, 400))) about.skipped.push(text);
    else if (atTop && about.title && BYLINE.test(text))
      take((each, taken) => /by$/i.test(text) && taken.length === 0 && !isFinished(each.text));
    else if (atTop && isTitle(line)) about.title = titleFrom(text);
    else if (!(atTop && isSection && /^(the )?(script|screenplay)\b/i.test(text))) body.push(line);
    // The film's music may be named among the rest.
    atTop &&= body.at(-1) !== line || (label === 'music' && value !== '');
  }
  return { ...about, body };
}
