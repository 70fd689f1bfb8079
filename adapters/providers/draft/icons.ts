import { readFileSync } from 'node:fs';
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

export const ICON_SIDE = 256;

export const pathsOf = (icon: string): Icon['paths'] => icons.find(({ name }) => name === icon)?.paths ?? [];
