import { lumaOf, rgbOf } from '../render/ass.ts';
import { toTicks } from '../time.ts';
import type { Item, TextStyle } from '../timeline/timeline.ts';
import { refuse } from '../tools/editing/inputs.ts';
import { animate, restingValue } from '../tools/editing/keyframes.ts';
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

/** An overlay's text, a line for each row that has words, and its design with the colours settled. */
export function fillOverlay(
  overlay: Overlay,
  words: Words,
  accent: string,
): { text: string; design: TextStyle['design'] } {
  const stray = Object.entries(words).find(([slot, text]) => text && !overlay.rows.some((row) => row.slot === slot));
  if (stray) refuse(`That overlay has no place for a line of ${stray[0]}.`);
  const filled = overlay.rows.flatMap(({ slot, default: usual, ...row }) => {
    const text = (words[slot] ?? usual ?? '').replace(/\s+/g, ' ').trim();
    if (!text && slot === 'text') refuse('Say what the overlay should read.');
    return text ? { text, row } : [];
  });

  const paints = new Map([
    ['accent', accent],
    ['onAccent', lumaOf(rgbOf(accent)) > 140 ? '#14161c' : '#ffffff'],
  ]);
  const { align, panel, backdrop } = overlay;
  const design = JSON.stringify({ align, panel, backdrop, rows: filled.map(({ row }) => row) });
  return {
    text: filled.map(({ text }) => text).join('\n'),
    design: JSON.parse(design, (_, value) => paints.get(value) ?? value),
  };
}
