import { refuse } from '../../errors.ts';
import { lumaOf, rgbOf } from '../../render/colour.ts';
import { toTicks } from '../../time.ts';
import type { Item, TextStyle } from '../../timeline/timeline.ts';
import { animate, restingValue } from '../editing/keyframes.ts';
import type { Motion, Overlay } from './pack.ts';

const PROPERTIES = ['opacity', 'scale', 'x', 'y'] as const;
/** Entrance and exit each keep within this share of the item, so that it always comes to rest. */
const MOST_SHARE = 0.45;

/** A preset becomes ordinary keyframes, so the project never needs the plugin again. */
export function withMotion<Kind extends Item>(item: Kind, { enter, exit }: Motion): Kind {
  let moved = item;
  for (const [part, curves] of [
    ['in', enter],
    ['out', exit],
  ] as const) {
    const length = toTicks(Math.max(0, ...PROPERTIES.map((property) => curves[property]?.at(-1)?.at ?? 0)));
    const pace = Math.min(1, (MOST_SHARE * item.duration) / length);
    const from = part === 'in' ? 0 : item.duration - length * pace;
    for (const property of PROPERTIES) {
      const rest = restingValue(item, property);
      const keyframes = curves[property]?.map(({ at, value, ...easing }) => ({
        ...easing,
        at: from + toTicks(at) * pace,
        value: property === 'x' || property === 'y' ? rest + value : rest * value,
      }));
      if (keyframes) moved = animate(moved, property, part, keyframes);
    }
  }
  return moved;
}

export type Words = Partial<Record<Overlay['rows'][number]['slot'], string>>;

/** Of 255. */
const LEAST_CONTRAST = 45;
const lightnessOf = (colour: string) => lumaOf(rgbOf(colour));
const inkOn = (colour: string) => (lightnessOf(colour) > 140 ? '#14161c' : '#ffffff');

/** The first colour that can be seen against the overlay's own ground. A navy button is lost on a dark card. */
function accentOn({ backdrop, panel, rows }: Overlay, colours: string[]): string {
  const ground = (backdrop ?? panel ?? rows.find((row) => row.panel?.edge)?.panel)?.colour;
  if (!ground?.startsWith('#')) return colours[0] as string;
  const seen = (colour: string) => Math.abs(lightnessOf(colour) - lightnessOf(ground)) >= LEAST_CONTRAST;
  return colours.find(seen) ?? inkOn(ground);
}

/** An overlay's text, a line for each row that has words, and its design with the colours settled. */
export function fillOverlay(
  overlay: Overlay,
  words: Words,
  colours: string[],
): { text: string; design: TextStyle['design'] } {
  const stray = Object.entries(words).find(([slot, text]) => text && !overlay.rows.some((row) => row.slot === slot));
  if (stray) refuse(`That overlay has no place for a line of ${stray[0]}.`);
  const filled = overlay.rows.flatMap(({ slot, default: usual, ...row }) => {
    const text = (words[slot] ?? usual ?? '').replace(/\s+/g, ' ').trim();
    if (!text && slot === 'text') refuse('Say what the overlay should read.');
    return text ? { text, row } : [];
  });

  const accent = accentOn(overlay, colours);
  const paints = new Map([
    ['accent', accent],
    ['onAccent', inkOn(accent)],
  ]);
  const { align, panel, backdrop } = overlay;
  const design = JSON.stringify({ align, panel, backdrop, rows: filled.map(({ row }) => row) });
  return {
    text: filled.map(({ text }) => text).join('\n'),
    design: JSON.parse(design, (_, value) => paints.get(value) ?? value),
  };
}
