import { readFileSync } from 'node:fs';
import svgpath from 'svgpath';
import { vendorFile } from '../../files/vendor.ts';

interface Icon {
  name: string;
  categories: string[];
  tags: string[];
  /** SVG paths: its outline, and the tinted shapes behind it. */
  paths: { path: string; tint: boolean }[];
}

const icons: Icon[] = JSON.parse(readFileSync(vendorFile('icons/icons.json'), 'utf8'));

const PICTORIAL = new Set(['commerce', 'games', 'health & wellness', 'maps & travel', 'nature', 'objects', 'weather']);

/** Words that the catalogue lacks or files under something odd, by the icon that shows them. */
const PREFERRED: Record<string, string> = {
  storefront: 'shop store opening market boutique',
  bread: 'sourdough croissant loaf loaves pastry pastries baker bakeries',
  coffee: 'cafe espresso latte',
  waves: 'lake sea river ocean swim',
  island: 'beach holiday',
  mountains: 'mountain hiking hike trail valley',
  'tree-evergreen': 'forest woods',
  'sun-horizon': 'dawn sunrise sunset dusk morning',
  'moon-stars': 'night midnight',
  snowflake: 'frozen winter ice snow',
  'paw-print': 'fox wolf bear animal wildlife',
  planet: 'space mars orbit galaxy',
  'rocket-launch': 'rocket launch astronaut crew',
  'device-mobile': 'app phone',
  laptop: 'software website computer',
  'shield-check': 'security secure safe privacy',
  'lock-key': 'password encryption',
  'envelope-simple': 'email phishing inbox',
  sneaker: 'shoe trainer',
  'calendar-dots': 'monday tuesday wednesday thursday friday saturday sunday weekend',
  'map-pin': 'street road avenue visit',
  'users-three': 'people team family friends community customer',
  'magnifying-glass': 'detail',
  'music-notes': 'music concert band festival song',
  'chart-line-up': 'growth revenue sales results',
  heart: 'wedding love',
  package: 'product delivery',
  'book-open': 'book story novel',
  'fork-knife': 'restaurant dinner lunch food',
};

/** Words of a shot's direction, and others too vague to draw. */
const VAGUE = new Set(
  `the and our your with for new shot wide close medium view angle first last one two three four five six eight look
  open back down over out off free full high low long big small set make take see use end top side point line part
  day time start stop play second minute place frame scene light moving move final hero action manager`.split(/\s+/),
);

const ICON_FOR = new Map<string, string>();
const pictorial = icons.filter(({ categories }) => categories.some((each) => PICTORIAL.has(each)));
const plain = pictorial.filter(({ name }) => !/logo|slash/.test(name)).sort((a, b) => b.name.length - a.name.length);
// Later entries win: a tag, then an icon's own name, then our preference.
for (const { name, tags } of plain) for (const tag of tags) ICON_FOR.set(tag, name);
for (const { name } of plain) ICON_FOR.set(name, name);
for (const [name, words] of Object.entries(PREFERRED))
  for (const word of words.split(' ')) ICON_FOR.set(word, name).set(`${word}s`, name);

/** Icons for the things that a text names, in the order it names them. */
export function iconsFor(text: string): string[] {
  const words = (text.toLowerCase().match(/[a-z]{3,}/g) ?? []).filter((word) => !VAGUE.has(word));
  return [...new Set(words.flatMap((word) => ICON_FOR.get(word) ?? ICON_FOR.get(word.replace(/s$/, '')) ?? []))];
}

/** An SVG path as an ASS drawing, which knows only lines and cubic curves. */
export function toDrawing(path: string, scale = 1, left = 0, top = 0): string {
  const parts: (string | number)[] = [];
  const outline = svgpath(path).abs().unshort().unarc().scale(scale).translate(left, top).round(1);
  outline.iterate(([command, ...values], _index, x, y) => {
    const [a = 0, b = 0, c = 0, d = 0] = values;
    if (command === 'M' || command === 'L') parts.push(command.toLowerCase(), a, b);
    else if (command === 'H') parts.push('l', a, y);
    else if (command === 'V') parts.push('l', x, a);
    else if (command === 'C') parts.push('b', ...values);
    else if (command === 'Q') parts.push('b', (x + 2 * a) / 3, (y + 2 * b) / 3, (c + 2 * a) / 3, (d + 2 * b) / 3, c, d);
  });
  return parts.map((part) => (typeof part === 'number' ? part.toFixed(1) : part)).join(' ');
}

export const ICON_SIDE = 256;

export const pathsOf = (icon: string): Icon['paths'] => icons.find(({ name }) => name === icon)?.paths ?? [];
