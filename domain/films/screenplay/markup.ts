/** A line that is not blank, without its markup. */
export interface SourceLine {
  text: string;
  indent: number;
  afterBlank: boolean;
  /** The level of a Markdown heading or a Fountain section, or 0. */
  heading: number;
  bullet: boolean;
  /** It starts in bold. */
  bold: boolean;
  /** All of it is in italics, which is how Markdown often sets action apart. */
  italic: boolean;
}

/** Stands where a comment was, so that a line which held nothing else does not count as a blank one. */
const COMMENT = '\0';

/** Takes out what lies between each pair of marks. A mark that is never closed is ordinary text. */
function withoutSpans(text: string, opener: string, closer: string): string {
  const kept: string[] = [];
  let from = 0;
  for (;;) {
    const start = text.indexOf(opener, from);
    const end = start < 0 ? -1 : text.indexOf(closer, start + opener.length);
    if (end < 0) return [...kept, text.slice(from)].join(COMMENT);
    kept.push(text.slice(from, start));
    from = end + closer.length;
  }
}

/** A script's lines, without Fountain's boneyard and notes. */
export function rawLinesOf(script: string): string[] {
  const plain = script.replace(/[\uFEFF\u200B\u00AD]/g, '').replace(/\p{Zs}/gu, ' ');
  const lines = withoutSpans(withoutSpans(plain, '/*', '*/'), '[[', ']]').split(/\r\n|[\n\r\f\v\u2028\u2029]/);
  // In Fountain, a line of two spaces keeps a speech going over what looks like a blank line.
  const hasEmptyLines = lines.slice(0, -1).includes('');
  return lines.flatMap((line) => {
    const rest = line.replaceAll(COMMENT, '');
    return (rest !== line && !rest.trim()) || (hasEmptyLines && line === '  ') ? [] : rest;
  });
}

const BOLD = /\*\*(?=[^\s*])([^*]+)\*\*(?<!\p{L}\*\*(?=\p{L}))/gu;
const ITALIC = /(?<![\p{L}\p{N}])\*(?=[^\s*])([^*]+)(?<=\S)\*(?![\p{L}\p{N}])/gu;
const UNDERLINED = /(?<![\p{L}\p{N}_])_{1,2}(?=[^\s_])([^_]+)(?<=\S)_{1,2}(?![\p{L}\p{N}_])/gu;
const ACTED =
  /(?<![*\p{L}(])\*((?:laugh|sigh|gasp|pause|chuckle|smile|whisper|groan|shrug|nod|grin|cough)s|beat)\*(?!\*)/giu;
const TAG = /<\/?(?:b|i|u|em|strong|center|p|div|span)>/gi;
/** Escaped marks wait in the private use area while emphasis is taken out. */
const PRIVATE_USE = 0xf8000;

function withoutEmphasis(text: string): string {
  return text
    .replace(/\\([*_#[\]().!|>~-])/g, (_, mark: string) => String.fromCodePoint(PRIVATE_USE + mark.charCodeAt(0)))
    .replace(TAG, '')
    .replace(ACTED, '($1)')
    .replace(BOLD, '$1')
    .replace(ITALIC, '$1')
    .replace(BOLD, '$1')
    .replace(UNDERLINED, '$1')
    .replace(/[\u{F8020}-\u{F807E}]/gu, (held) => String.fromCharCode((held.codePointAt(0) ?? 0) - PRIVATE_USE));
}

export const plainText = (text: string): string => withoutEmphasis(text.replace(/\s+/g, ' ').trim()).trim();

/** Page numbers, and what a screenwriting program prints where a page ends. */
const PAGE_FURNITURE =
  /^(?:\d{1,3}\.|page \d{1,4}(?: of \d{1,4})?|\(MORE\)|(?:\d{1,4} )?\(?CONTINUED\)?:?(?: \(\d+\))?(?: \d{1,4})?)$/i;
/** Rules, page breaks, code fences and Fountain's synopses. */
const NOT_CONTENT = /^(?:[-–—_*=~ ]{3,}$|```|=)/;
const MARKERS = /^(#{1,6}(?= |\p{L}) ?)?([-*+•◦▪–] )?(?:\p{Extended_Pictographic}[\uFE0F\u200D]? ?){0,4}/u;

export function sourceLinesOf(raw: readonly string[]): SourceLine[] {
  const lines: SourceLine[] = [];
  let afterBlank = true;
  for (const line of raw.flatMap((each) => each.split(/<br ?\/?>/i))) {
    const spaced = line.replace(/\s+/g, ' ').trim();
    // A number straight under a name or a parenthetical is their answer.
    const above = lines.at(-1)?.text ?? '';
    const isAnswer = !afterBlank && /^\d+\.$/.test(spaced) && (isCapitals(above) || /^\([^()]*\)$/.test(above));
    if (PAGE_FURNITURE.test(spaced) && !isAnswer) continue;
    const [markers = '', hashes = '', bullet] = MARKERS.exec(spaced) ?? [];
    const marked = spaced.slice(markers.length);
    const text = NOT_CONTENT.test(spaced) ? '' : withoutEmphasis(marked).replace(MARKERS, '').trim();
    if (text) {
      const indent = line.slice(0, line.length - line.trimStart().length).replaceAll('\t', '    ').length;
      const style = { bold: /^(\*\*|__)/.test(marked), italic: /^(\*[^*]+\*|_[^_]+_)$/.test(marked) };
      lines.push({ text, indent, afterBlank, heading: hashes.trim().length, bullet: Boolean(bullet), ...style });
    }
    afterBlank = !text;
  }
  return lines;
}

const QUOTED = /^(?:"([^"]*)"|[“„]([^“”]*)[”“]|«([^«»]*)»|‘([^‘]*)’|'((?:[^']|'(?=\p{L}))*)')([.,]?)$/u;

export const isQuoted = (text: string): boolean => QUOTED.test(text);

/** Without the quotation marks, if they enclose all of it. */
export function unquoted(text: string): string {
  const [, ...groups] = QUOTED.exec(text) ?? [];
  const stop = groups.pop();
  const inside = groups.find((group) => group !== undefined)?.trim();
  if (inside === undefined) return text;
  return stop === '.' && !isFinished(inside) ? `${inside}.` : inside;
}

/** Whether text ends as a sentence does, or breaks off as speech may. */
export const isFinished = (text: string): boolean => /(?:[.!?…。！？—]|--)["”'’»)\]]{0,2}$/.test(text.slice(-5));

export const isCapitals = (text: string): boolean => /\p{Lu}/u.test(text) && !/\p{Ll}/u.test(text);
