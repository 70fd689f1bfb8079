import { colonCue, displayName, isNameLike, loneCue, nameKey } from './cues.ts';
import type { Screenplay } from './elements.ts';
import { headingIn } from './headings.ts';
import { isCredit, labelOf } from './labels.ts';
import { isCapitals, isFinished, isQuoted, type SourceLine, unquoted } from './markup.ts';

// What a script says about itself: its title page, its list of characters, notes, and a chat model's own remarks.

export const GREETING =
  /^(?:(?:sure|certainly|absolutely|of course|great|okay|got it)\b.{0,40})?\b(?:here(?:['’]s| is| are)|below is)\b.{0,200}\b(?:script|screenplay|draft|version|storyboard)\b/i;
const SIGN_OFF =
  /^(?:let me know if|would you like me to|would you like an?|want me to|feel free to (?:adjust|tweak|modify)|i hope (?:this|that) (?:helps|works)|if you(?:['’]d| would) like, i|i can also|this script)\b/i;
const BYLINE = /^(?:(?:written|screenplay|a \w+ film) )?by\b.{0,60}$/i;
const ENTRY = /^(.{1,40}?)(?: ?(\(.*)|(:| [-–—]{1,2}|—|,) ?(.*))?$/;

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

/** The label of a line that is only a label, such as "## Characters" or "Notes:". */
function labelIn({ text }: SourceLine, atTop = true) {
  const { name, text: value } = colonCue(text) ?? { name: text, text: '' };
  const label =
    labelOf(name) ??
    (atTop && name !== text && isCredit(name) && !/[?!]|\p{Ll}{4}\.$/u.test(value) ? 'note' : undefined);
  return { label, value, hasColon: name !== text };
}

/** Takes what a script says about itself out of its lines. */
export function readFrontMatter(lines: readonly SourceLine[]): Omit<Screenplay, 'elements'> & { body: SourceLine[] } {
  const about: Omit<Screenplay, 'elements'> = { cast: [], skipped: [] };
  const body: SourceLine[] = [];
  const listed = new Set<string>();
  let at = 0;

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
    const atTop = body.length === 0;
    const { label, value, hasColon } = labelIn(line, atTop);
    const above = body.at(-1)?.text ?? '';
    const isSpoken =
      !line.afterBlank &&
      (/^\([^()]{1,40}\)$/.test(above) || (isCapitals(loneCue(above)?.name ?? '') && !headingIn(above)));
    const isSection = !value && (hasColon || line.heading > 0 || line.bold || isCapitals(text));
    const takeValue = () =>
      [
        value,
        ...take((each) => !each.afterBlank && (each.indent > indent || (each.bullet && !value))).map(
          (each) => each.text,
        ),
      ]
        .join(' ')
        .trim();
    if (isSpoken) body.push(line);
    else if (label === 'cast' && isSection) take(isMoreCast);
    else if (label === 'cast' && value) {
      for (const entry of value.match(/(?:[^,;()]|\([^()]*\))+/g) ?? [])
        addToCast(entry.trim().replace(/^and |\.$/g, ''));
    } else if (label === 'title' && hasColon && atTop && !about.title && !isSpeechOrPicture(lines[at]))
      about.title = titleFrom(takeValue());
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
    else if (!atTop && line.afterBlank && at > lines.length - 3 && SIGN_OFF.test(text) && !isCue(lines[at - 2]))
      about.skipped.push(text);
    else if (atTop && about.title && BYLINE.test(text))
      take((each, taken) => /by$/i.test(text) && taken.length === 0 && !isFinished(each.text));
    else if (atTop && isTitle(line)) about.title = titleFrom(text);
    else if (!(atTop && isSection && /^(the )?(script|screenplay)\b/i.test(text))) body.push(line);
  }
  return { ...about, body };
}

const isCue = (line?: SourceLine): boolean =>
  Boolean(line && (line.text.endsWith(':') || (isCapitals(line.text) && !/END|FADE|BLACK|:/.test(line.text))));
