import { displayName } from './cues.ts';
import type { Element } from './elements.ts';
import { isCapitals, isFinished } from './markup.ts';
import { timecodeIn } from './timecodes.ts';

const SIDE = String.raw`(?:int\.? ?/ ?ext|ext\.? ?/ ?int|i/e|int|ext|est)[. ]|(?:interior|exterior)(?=[:.,]| [-–—])`;
const SLUGLINE = new RegExp(String.raw`^(?:(\d{1,4}[a-z]?)[.)]? )?(?:${SIDE}|(?=(?:IN|EX)TERIOR \P{Ll}+$))`, 'iu');
const COUNT = String.raw`(?:#?\d{1,4}[a-z]?(?:\.\d{1,3})?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[ivx]{1,5})`;
const NUMBERED = new RegExp(
  String.raw`^(?:(scene|sc\.|scène|escena|szene|(?:opening|final|closing|last) scene(?=$| ?[:(–—-]))|shot|frame|panel|slide)(?: ?${COUNT}|(?<=\w scene))(?![\p{L}\p{N}])(?: ?[:.,)|–—-]{1,2})? ?(.*)$`,
  'iu',
);
const LIST_NUMBER = /^\d{1,4}[.)] (.+)$/;

/** "Est. 1998" and "Int his way" open prose, so in lower case the shorter forms need more. */
export function isSlugline(text: string): boolean {
  if (!SLUGLINE.test(text) || text.length > 200) return false;
  return isCapitals(text.split(/[(#]/)[0] ?? '') || !/^est\b/i.test(text) || / [-–—] /.test(text);
}

/** Without its scene number: Fountain's `#12#`, or a shooting script's on both sides. */
function withoutNumbers(heading: string): string {
  const number = SLUGLINE.exec(heading)?.[1];
  const rest = heading.replace(/ ?#[\p{L}\p{N}.-]{1,12}#$/u, '');
  if (!number) return rest;
  const inner = rest.slice(rest.indexOf(' ') + 1);
  return inner.endsWith(` ${number}`) ? inner.slice(0, -number.length - 1) : inner;
}

export interface Heading {
  element: Extract<Element, { kind: 'scene' | 'shot' }>;
  /** What follows on the same line. After a bare number or a timecode it may be speech; otherwise it is a picture. */
  rest: string;
  restIsPicture: boolean;
}

export function sceneHeading(text: string): Heading {
  const { rest = text, seconds } = timecodeIn(text) ?? {};
  const heading = withoutNumbers(rest)
    .replace(/^\[(.*)\]$|^\((.*)\)$/, '$1$2')
    .replace(/:$/, '');
  // "Scene 2: She opens the door." names no place, and "Scene 2: Kitchen. She opens the door." does.
  const [, place = '', action = ''] =
    /^(.{1,80}?(?<!\b(?:int|ext|est|st|mr|mrs|dr|\p{L})))[.:] (.*\p{Ll}.* .*)$/iu.exec(heading) ?? [];
  const isAction = (words: string) => !isCapitals(words) && words.split(' ').length > (isFinished(words) ? 2 : 8);
  if (place && !isAction(`${place}`) && isAction(action))
    return { element: { kind: 'scene', heading: place, seconds }, rest: action, restIsPicture: true };
  const described = !isSlugline(heading) && isAction(heading);
  return {
    element: { kind: 'scene', heading: described ? '' : heading, seconds },
    rest: described ? heading : '',
    restIsPicture: true,
  };
}

/** A slugline, "Scene 2 - Kitchen", "Shot 3", "4." or a timecode. */
export function headingIn(line: string): Heading | undefined {
  const text = /^\[[^[\]]*\]$|^\([^()]*\)$/.test(line) ? line.slice(1, -1) : line;
  if (/^\.[\p{L}\p{N}]/u.test(text)) return sceneHeading(text.slice(1));
  if (isSlugline(text)) return sceneHeading(text);
  const [, scene, rest] = NUMBERED.exec(text) ?? [];
  if (scene) return sceneHeading(rest ?? '');
  const listed = LIST_NUMBER.exec(text)?.[1];
  const timed = timecodeIn((rest ?? listed ?? line).slice(0, 2000));
  if (rest === undefined && listed === undefined && !timed?.leads) return undefined;
  const words = rest ?? listed ?? line;
  // "(30s)" after a name is an age.
  const counts = timed && words.length <= 2000 && (timed.leads || /[)\]]\.?$/.test(words));
  const after = counts ? timed.rest : words;
  const seconds = counts ? timed.seconds : undefined;
  if (isSlugline(after) || NUMBERED.exec(after)?.[1]) {
    const inner = sceneHeading(NUMBERED.exec(after)?.[2] ?? after);
    return { ...inner, element: { ...inner.element, seconds: seconds ?? inner.element.seconds } };
  }
  return { element: { kind: 'shot', seconds }, rest: after, restIsPicture: rest !== undefined };
}

const TRANSITION =
  /^(?:(?:\p{Lu}[\p{Lu} -]{0,30} TO:)|(?:(?:smash |match |jump |hard )?cut|(?:cross[- ]?)?(?:fade|dissolve)|wipe|iris)(?: (?:in|out|up|to|from))?(?: (?:black|white))?[.:]?|(?:the )?end(?: of \w+(?: \w+)?)?\.?|fin|blackout\.?)$/iu;

export function transitionIn(line: string): Element | undefined {
  const text = line.replace(/^[[(](.*)[\])]$/, '$1');
  const mayBeProse = /to:$/.test(text) && !/^(cut|fade|dissolve)/i.test(text);
  return TRANSITION.test(text) && !mayBeProse ? transitionOf(text) : undefined;
}

export const transitionOf = (text: string): Element => ({ kind: 'transition', dissolve: /fade|dissolve/i.test(text) });

const TIME_OF_DAY =
  /^(?:(?:early|late|next|the next|that|same) )?(?:day|night|morning|afternoon|evening|dawn|dusk|sunrise|sunset|noon|midday|midnight|golden hour|daytime)$/i;
const SAME_TIME = /^(?:continuous|cont['’]d|same(?: time)?|(?:(?:a )?(?:moments?|minutes|seconds|hours) )?later)$/i;

export interface Location {
  /** "Bike Shop" */
  place: string;
  /** "morning". Empty if none is given, or the scene follows straight on. */
  time: string;
  side: 'Interior' | 'Exterior' | '';
}

export function locationOf(heading: string): Location {
  const [prefix = ''] = isSlugline(heading)
    ? (/^(?:[a-z./ ]{1,9}ext|[a-z./ ]{1,9}int|i\/e|[a-z]+)[.:, ]+/i.exec(
        heading.replace(/^(int|ext|est)([. ])(?! ?\/)/i, '$1:'),
      ) ?? [])
    : [];
  const parts = heading
    .slice(prefix.length)
    .replace(/\.$/, '')
    .split(/ (?:--?|–|—) |—|[,.] | \(|\)/);
  const named = parts
    .map((part) => part.replace(/^[-–— ]+/, '').trim())
    .filter((part) => part && !SAME_TIME.test(part));
  const time = named.length > 1 ? named.findLast((part) => TIME_OF_DAY.test(part)) : undefined;
  const place = named
    .filter((part) => part !== time)
    .join(', ')
    .replace(/\b(St|Mrs?|Dr|Mt), /gi, '$1. ');
  const side = prefix.includes('/') || !prefix ? '' : /^int/i.test(prefix) ? 'Interior' : 'Exterior';
  return { place: displayName(place), time: time?.toLowerCase() ?? '', side };
}
