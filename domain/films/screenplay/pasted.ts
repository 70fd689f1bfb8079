import { withoutUndefined } from '../../lists.ts';
import { isVerb } from '../../offline-planner/free-text.ts';
import type { Call } from '../../offline-planner/phrase.ts';
import { colonCue, loneCue } from './cues.ts';
import { headingIn } from './headings.ts';
import { labelOf } from './labels.ts';
import { isBracketed } from './layout.ts';
import { GREETING, withoutSalutation } from './letter.ts';
import { isCapitals, isFinished, plainText } from './markup.ts';
import { readScreenplay } from './read.ts';

const SCRIPT = `(?:script|screenplay|storyboard|shot list)`;
/** "…from this script:" or "…from the screenplay below, in 9:16." and a new line. */
const ANNOUNCED = new RegExp(
  String.raw`\b(?:script|screenplay)[ \t]{0,3}[:\n]|(?<!(?:review|see|approve|check|me) )\b(?:this|the following|my|our|the) ${SCRIPT}\b[^\n]{0,200}?(?::(?=\s)|\n)`,
  'i',
);
const ASKS =
  /^(?:please|pls|can|could|would|make|create|produce|turn|generate|shoot|film|direct|render|animate|put together|i(?:['’]d| would)? (?:want|need|like)|we (?:want|need))\b/i;
const ASKS_FOR_FILM =
  /\b(?:film|video|movie|ad|advert|commercial|trailer|teaser|promo|explainer|draft|animatic|vertical|square|seconds?|voice|script|screenplay)\b/i;
const IS_ABOUT_IT =
  /^(?:please |now )?(?:(?:can|could) you )?(?:make|turn|keep|produce|shoot|film|render)\b[^\n]{0,30}\b(?:it|this|that|the above)\b/i;
/** What a request that is nothing but a screenplay asks for. */
const DEFAULT_INSTRUCTION = 'make a film from this script';
const GOES_ON_ASKING = new RegExp(
  String.raw`^(?:use|keep|no|with|without|it should|don['’]t|here|thanks)\b|\b${SCRIPT}\b`,
  'i',
);
/** A line that goes on with the request, such as "in 9:16" or "with a British voice". */
const SETTING =
  /^(?:[-*•] )?(?:in|with|without|and|no) (?:\S+ ){0,4}(?:\d+:\d+|shots|seconds|vertical|square|voice|music|captions|subtitles|narration)\.?$/i;
const MAX_OPENING_LINES = 8;
/** A first line that stops in mid-sentence: at a small word, or at a comma with no capital after it. */
const WRAPPED = /^(.*(?: (?:and|with|plus|in|into|of|an?|the)|,(?=\s+[\p{Ll}\d])))[ \t\r]*\n[ \t]*(?=\S)/u;

/** A request whose first sentence runs over several lines, with that sentence on one. */
export function unwrapped(request: string): string {
  let text = request;
  for (let line = 1; line < MAX_OPENING_LINES && ASKS.test(text); line++) text = text.replace(WRAPPED, '$1 ');
  return text;
}

function opensScript(line: string, index: number): boolean {
  const text = plainText(line.replace(/^\s*#+/, ''));
  if ((ASKS.test(text) && (index === 0 || ASKS_FOR_FILM.test(text))) || /^(?:script|screenplay):/i.test(text))
    return false;
  if (GREETING.test(text.slice(0, 400))) return !/^here/i.test(text) || (index > 0 && !/\bmy\b/i.test(text));
  if (index > 0 && text && !GOES_ON_ASKING.test(text)) return true;
  const name = colonCue(text)?.name ?? loneCue(text)?.name ?? '';
  const isHeading = /^\D/.test(text) && headingIn(text);
  const isCue = text.includes(':') ? labelOf(name) || /^\p{Lu}\S*(?: \p{Lu}\S*)?$/u.test(name) : isCapitals(name);
  return Boolean(isHeading || isCue || isBracketed(text) || /^\s*(?:[#|{]|```)/.test(line));
}

/** Lists of edits also have colons and numbers, so text that nobody called a script has to show that it is one. */
function isScreenplay(text: string): boolean {
  if (text.startsWith('{')) return /"(?:scenes|shots)"\s*:/.test(text);
  const { elements } = readScreenplay(text);
  const speeches = elements.filter((each) => each.kind === 'speech').filter(({ prose }) => !prose);
  const scenes = elements.filter(({ kind }) => kind === 'scene').length;
  if (/^[\s#*]*(?:INT|EXT)[. ]/m.test(text)) return true;
  if (scenes > 0) return speeches.length > 0;
  const isOrder = (words: string) => /^\p{Ll}/u.test(words) || isVerb(words.split(' ')[0]?.toLowerCase() ?? '');
  const said = speeches.filter((each) => isFinished(each.text) && !isOrder(each.text));
  return said.length > 1 || (said.length === 1 && text.includes('\n') && (speeches.length > 1 || /^\[/m.test(text)));
}

export interface Pasted {
  /** The request without its script. */
  instruction: string;
  script: string;
}

/** Parts a request from a script that is pasted into it, so that no planner takes a line of the script for an order. */
export function pastedScript(typed: string): Pasted | undefined {
  const request = unwrapped(typed);
  const lines = request.split('\n');
  const start = lines.slice(0, MAX_OPENING_LINES).findIndex(opensScript);
  const opening = start < 0 ? request : `${lines.slice(0, start).join('\n')}\n`;
  const announced = ANNOUNCED.exec(opening.slice(0, 2000));
  const asks =
    ASKS.test(request) || (ASKS_FOR_FILM.test(lines[0] ?? '') && /\b(?:this|please)\b|:\s*$/i.test(lines[0] ?? ''));
  const from = announced ? announced.index + announced[0].length : start > 0 && asks ? opening.length : 0;
  const rest = request.slice(from).trim().split('\n');
  const isSetting = (line = '') => SETTING.test(line.trim());
  const settings: string[] = [];
  while (from > 0 && isSetting(rest[0])) settings.push(...rest.splice(0, 1));
  // After a speaker's name, the same words would be their line.
  if (from > 0 && isSetting(rest.at(-1)) && !rest.at(-2)?.trim()) settings.push(...rest.splice(-1));
  const body = rest
    .join('\n')
    .trim()
    .replace(/^(?:```\w*|""")\s|\s(?:```|""")$/g, '')
    .trim();
  // One quoted string on the same line is for the request's own grammar to read.
  if (!body || /^["“][^"“”]*["”][^\n]*$/.test(body)) return undefined;

  const lastBreak = body.lastIndexOf('\n\n');
  const last = body.slice(lastBreak + 1).trim();
  const closes = lastBreak > 0 && !last.includes('\n') && IS_ABOUT_IT.test(last) && ASKS_FOR_FILM.test(last);
  const script = closes ? body.slice(0, lastBreak).trim() : body;
  if (!announced && ((start < 0 && !closes) || !isScreenplay(script))) return undefined;
  const parts = [
    withoutIntroduction(withoutSalutation(request.slice(0, from))),
    ...settings,
    closes ? last : '',
  ].filter(Boolean);
  const namesFilm = parts.some((part) =>
    /\b(?:into|script|screenplay|storyboard|(?<!use |with )an?)\b|^film /i.test(part),
  );
  return { instruction: [...(namesFilm ? [] : [DEFAULT_INSTRUCTION]), ...parts].join('\n'), script };
}

/** Without the words that only say that a script follows: "Here is my script." */
const withoutIntroduction = (opening: string): string =>
  opening
    .replace(
      new RegExp(
        String.raw`(?:^|(?<=[.!?\n]))\s{0,9}(?:here(?:['’]s| is) (?:\S+ ){0,4}|the |my )?${SCRIPT}(?:[.,:\n]|$)`,
        'i',
      ),
      '\n',
    )
    .trim()
    .replace(/:$/, '');

/** Beside a script, "turn this into an ad" and "make a video" are about the script, and not the timeline or one clip. */
export const namingTheScript = (instruction: string): string =>
  instruction
    .replace(/\b(turn|make|convert) (?:this|it|that|the above) into\b/i, '$1 this script into')
    .replace(
      /(?<=\b(?:an?|the) (?:\S+ ){0,4}video)(?: (?:of|from|for|out of) (?:this|it|that))?(?=[.!?]?$)/im,
      ' from this script',
    );

/** Code, and no planner, puts a pasted script into the step that films it. */
export const withScript = <Step extends Pick<Call, 'tool'> & { input: unknown }>(
  steps: Step[],
  script?: string,
): Step[] =>
  steps.map((step) =>
    step.tool === 'film.produce' ? { ...step, input: withoutUndefined({ ...(step.input as object), script }) } : step,
  );
