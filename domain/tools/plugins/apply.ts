import { refuse } from '../../errors.ts';
import { lumaOf, rgbOf } from '../../render/colour.ts';
import { toTicks } from '../../time.ts';
import { animate, restingValue } from '../../timeline/keyframes.ts';
import type { Item, TextStyle } from '../../timeline/timeline.ts';
import type { Motion, Overlay } from './pack.ts';

const PROPERTIES = ['opacity', 'scale', 'x', 'y'] as const;
/** The entrance and the exit each take at most this fraction of the item, so that it always comes to rest. */
const MAX_FRACTION = 0.45;

/** A preset becomes ordinary keyframes, so the project never needs the plugin again. */
export function withMotion<Kind extends Item>(item: Kind, { enter, exit }: Motion): Kind {
  let moved = item;
  for (const [part, curves] of [
    ['in', enter],
    ['out', exit],
  ] as const) {
    const length = toTicks(Math.max(0, ...PROPERTIES.map((property) => curves[property]?.at(-1)?.at ?? 0)));
    const pace = Math.min(1, (MAX_FRACTION * item.duration) / length);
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

type SlotTexts = Partial<Record<Overlay['rows'][number]['slot'], string>>;

/** In luma levels, out of 255. */
const MIN_CONTRAST = 45;
const lightnessOf = (colour: string) => lumaOf(rgbOf(colour));
const textColourOn = (colour: string) => (lightnessOf(colour) > 140 ? '#14161c' : '#ffffff');

/** The first colour that shows against the overlay's background. A navy button is lost on a dark card. */
function accentOn({ backdrop, panel, rows }: Overlay, colours: string[]): string {
  const background = (backdrop ?? panel ?? rows.find((row) => row.panel?.edge)?.panel)?.colour;
  if (!background?.startsWith('#')) return colours[0] as string;
  const seen = (colour: string) => Math.abs(lightnessOf(colour) - lightnessOf(background)) >= MIN_CONTRAST;
  return colours.find(seen) ?? textColourOn(background);
}

/** Fills in a template: one line of text for each row that has words, and a design with real colours. */
export function fillOverlay(overlay: Overlay, words: SlotTexts, colours: string[]) {
  const unknown = Object.entries(words).find(([slot, text]) => text && !overlay.rows.some((row) => row.slot === slot));
  if (unknown) refuse(`That overlay has no place for a line of ${unknown[0]}.`);
  const filled = overlay.rows.flatMap(({ slot, default: usual, ...row }) => {
    const text = (words[slot] ?? usual ?? '').replace(/\s+/g, ' ').trim();
    if (!text && slot === 'text') refuse('Say what the overlay should read.');
    return text ? { text, row } : [];
  });

  const accent = accentOn(overlay, colours);
  const paints = new Map([
    ['accent', accent],
    ['onAccent', textColourOn(accent)],
  ]);
  const { align, panel, backdrop } = overlay;
  const json = JSON.stringify({ align, panel, backdrop, rows: filled.map(({ row }) => row) });
  const design: TextStyle['design'] = JSON.parse(json, (_, value) => paints.get(value) ?? value);
  return { text: filled.map(({ text }) => text).join('\n'), design };
}
