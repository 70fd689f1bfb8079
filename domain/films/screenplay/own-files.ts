import type { FilmBrief } from '../brief.ts';
import type { Element } from './elements.ts';

type OwnFile = FilmBrief['own'][number];

const STILL = 'photo(?:graph)?|picture|pic|image|still';
const MOVING = 'clip|footage|video';
const ORDINALS = ['first', 'second', 'third', 'fourth', 'fifth', 'sixth'];
const NUMBERED = new RegExp(
  String.raw`\b(?:(?:${STILL}) #?(\d{1,2})\b|(${ORDINALS.join('|')}) (?:\w+ )?(?:${STILL})\b)`,
  'i',
);
const OWNER = `(?:our|my|your|(?:user|client|customer)['’]s|attached|supplied|provided|uploaded|reference)`;
/** Words that can only mean a file that came with the script. */
const SURE = {
  image: new RegExp(
    String.raw`\b(?:(?:${OWNER}|product|hero|insert:?(?: -)?)(?: \w+)? (?:${STILL})s?|(?:product|pack) ?shot|(?:${STILL}) of (?:the product|our))\b|^(?:${STILL})\b`,
    'i',
  ),
  video: new RegExp(String.raw`\b${OWNER}(?: \w+)? (?:${MOVING})\b`, 'i'),
};
/** Words that may mean one, or a prop in the story. */
const LIKELY = {
  image: /(?<!\b(?:takes?|taking|snaps?) (?:\w+ )?)\b(?:photo(?:graph)?|the (?:picture|image|product))\b/i,
  video: new RegExp(String.raw`\bthe (?:\w+ )?(?:${MOVING})\b`, 'i'),
};

const spaced = (text: string) =>
  ` ${text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim()} `;

/** "Blue_Tyre.jpg" as "blue tyre". */
export const stemOf = (fileName: string): string => spaced(fileName.replace(/\.\w{1,5}$/, '')).trim();

export interface Placement {
  /** By the action that asks for it: the id of the file that is its picture. */
  shown: Map<Element, string>;
  /** An action that asks for a file, though none came with the script. */
  unmet?: string;
}

/** Finds where a script asks for the person's own photos and clips: by name, by number, or as "the product photo". */
export function placeOwnFiles(elements: readonly Element[], own: readonly OwnFile[]): Placement {
  const actions = elements.filter((each) => each.kind === 'action') as (Element & { text: string })[];
  const photos = own.filter(({ kind }) => kind === 'image');
  const names = own.map((file) => ({ file, name: spaced(file.name), stem: ` ${stemOf(file.name)} ` }));
  const shown = new Map<Element, string>();
  for (const action of own.length ? actions : []) {
    const words = spaced(action.text);
    const asks = ({ kind }: OwnFile) => SURE[kind].test(action.text) || LIKELY[kind].test(action.text);
    const [, digits, ordinal] = NUMBERED.exec(action.text) ?? [];
    const named =
      names.find(({ name }) => words.includes(name)) ??
      names.find(
        ({ file, stem }) => words.includes(stem) && !/^ (photo|image|picture|product) $/.test(stem) && asks(file),
      );
    const file = named?.file ?? photos[ordinal ? ORDINALS.indexOf(ordinal.toLowerCase()) : Number(digits) - 1];
    if (file) shown.set(action, file.id);
  }
  for (const kind of ['image', 'video'] as const) {
    const all = own.filter((file) => file.kind === kind);
    const placed = new Set(shown.values());
    const waiting = all.filter(({ id }) => !placed.has(id));
    let last = all.at(-1);
    for (const action of actions.filter((each) => !shown.has(each) && SURE[kind].test(each.text))) {
      last = waiting.shift() ?? last;
      if (last) shown.set(action, last.id);
    }
    // The last mentions are taken, since an advert ends on its product.
    const likely = waiting.length ? actions.filter((each) => !shown.has(each) && LIKELY[kind].test(each.text)) : [];
    for (const [index, action] of likely.slice(-waiting.length).entries()) shown.set(action, waiting[index]?.id ?? '');
  }
  const asksForFile = new RegExp(
    String.raw`\b(?:${OWNER}|product) (?:${STILL})\b|\w\.(?:jpe?g|png|webp|avif|hei[cf]|svg|mp4|mov)\b`,
    'i',
  );
  return { shown, unmet: actions.find((each) => !shown.has(each) && asksForFile.test(each.text))?.text };
}
