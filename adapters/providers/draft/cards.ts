import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Palette, paletteFor } from '../../../domain/films/palette.ts';
import type { Order } from '../../../domain/purchases/order.ts';
import { assScript } from '../../../domain/render/ass.ts';
import type { Size } from '../../../domain/render/input.ts';
import { type Box, bar, illustration, type Layer, scenery, shape, textBlock } from './artwork.ts';
import { iconsFor } from './icons.ts';

/** Past this, a prompt is cut short on its card, so that the rest stays large enough to read. */
const MAX_CHARACTERS = 220;

interface Card {
  canvas: Size;
  palette: Palette;
  layers: Layer[];
  /** Where the order's pictures go, in order. */
  photos: Box[];
}

export const canvasOf = ({ width = 1280, height = 720 }: Order): Size => ({ width, height });

function lookOf({ prompt, hints = {} }: Order) {
  const theme = String(hints.theme ?? prompt);
  const colours = String(hints.colours ?? '').match(/#[0-9a-f]{6}/gi) ?? [];
  const variant = Number(hints.variant ?? 0);
  return { theme, variant, palette: paletteFor(theme, colours) };
}

/** The margins leave room for a camera move, a logo above and captions below. */
function layoutOf({ width, height }: Size, flipped: boolean): { art: Box; text: Box } {
  const box = (x: number, y: number, across: number, down: number) => ({
    x: width * (flipped ? 1 - x : x),
    y: height * y,
    width: width * across,
    height: height * down,
  });
  if (width / height > 1.3) return { art: box(0.72, 0.44, 0.33, 0.56), text: box(0.315, 0.44, 0.41, 0.52) };
  if (width / height > 0.7) return { art: box(0.5, 0.28, 0.7, 0.36), text: box(0.5, 0.615, 0.76, 0.25) };
  return { art: box(0.5, 0.29, 0.7, 0.3), text: box(0.5, 0.59, 0.76, 0.22) };
}

function grid(area: Box, cells: number): Box[] {
  const columns = Math.min(cells, Math.max(1, Math.round(Math.sqrt((cells * area.width) / area.height))));
  const rows = Math.ceil(cells / columns);
  const [width, height] = [area.width / columns, area.height / rows];
  return Array.from({ length: cells }, (_, index) => {
    const row = Math.floor(index / columns);
    const inRow = Math.min(columns, cells - row * columns);
    const [x, y] = [area.x + ((index % columns) - (inRow - 1) / 2) * width, area.y + (row - (rows - 1) / 2) * height];
    return { x, y, width: width * 0.94, height: height * 0.94 };
  });
}

function heading(label: string, prompt: string, box: Box, canvas: Size, { accent }: Palette): Layer[] {
  const unit = Math.min(canvas.width, canvas.height) / 100;
  const characters = [...prompt.replace(/\s+/g, ' ').trim()];
  const text = characters.slice(0, MAX_CHARACTERS).join('') + (characters.length > MAX_CHARACTERS ? '…' : '');
  const above = 8 * unit;
  const words = textBlock(text, { width: box.width, height: box.height - above }, 7.4 * unit, '#ffffff');
  const slug = textBlock(label.toUpperCase(), { width: box.width, height: 5 * unit }, 2.9 * unit, accent);
  const beside = canvas.width / canvas.height > 1.3;
  const [x, align] = beside ? [box.x - box.width / 2, '\\an7'] : [box.x, '\\an8'];
  const top = beside ? box.y - (words.height + above) / 2 : box.y - box.height / 2;
  return [
    ...slug.layers(() => `${align}\\fsp${unit * 0.25}\\pos(${x},${top})`),
    shape(bar(beside ? x : x - 4 * unit, top + 5.4 * unit, 8 * unit, 0.55 * unit), accent),
    ...words.layers((down) => `${align}\\pos(${x},${top + above + down})`),
  ];
}

/** A storyboard card: the prompt beside a picture of what it names, or beside the photos that came with it. */
export function cardFor(order: Order, photos: number): Card {
  const canvas = canvasOf(order);
  const { theme, variant, palette } = lookOf(order);
  const named = iconsFor(order.prompt);
  const icons = named.length ? named : [...iconsFor(theme).slice(0, 1), 'film-slate'].slice(0, 1);
  const ground = scenery(canvas, palette, variant);

  // A backdrop leaves its middle clear for a title.
  if (order.hints?.layout === 'backdrop') {
    const side = Math.min(canvas.height * 0.27, canvas.width * 0.42);
    const emblem = { x: canvas.width / 2, y: canvas.height * 0.36 - side / 2, width: side, height: side };
    return {
      canvas,
      palette,
      photos: [],
      layers: [...ground, ...illustration(icons.slice(0, 1), emblem, palette)],
    };
  }
  const { art, text } = layoutOf(canvas, variant % 2 === 1);
  const picture = photos ? [] : illustration(icons, art, palette);
  const words = heading(String(order.hints?.label ?? 'Draft'), order.prompt, text, canvas, palette);
  return { canvas, palette, photos: grid(art, photos), layers: [...ground, ...picture, ...words] };
}

/** A title that rises into place over a growing rule, under drifting light, and fades at the end. */
export function titleFor(order: Order, seconds: number): Card {
  const canvas = canvasOf(order);
  const { variant, palette } = lookOf(order);
  const { width, height } = canvas;
  const unit = Math.min(width, height) / 100;
  const [whole, entry] = [Math.round(seconds * 1000), Math.round(Math.min(700, seconds * 300))];
  const words = textBlock(order.prompt, { width: width * 0.78, height: height * 0.42 }, 12 * unit, '#ffffff');
  const [x, y, fade] = [width / 2, height * 0.45, `\\fad(${entry},${Math.round(entry / 2)})`];
  const drifting = scenery(canvas, palette, variant).map((layer, index) =>
    layer.replace('\\pos(0,0)', `\\move(0,0,0,${(index % 3) * unit + 3 * unit})`),
  );
  const rule = `\\an5\\pos(${x},${y + words.height / 2 + 4 * unit})\\fscx0\\t(0,${entry * 2},0.5,\\fscx100)${fade}`;
  const layers = [
    ...drifting,
    shape(bar(0, 0, 26 * unit, 0.8 * unit), palette.accent, 1, rule).replace('\\an7', ''),
    ...words.layers((down) => {
      const top = y - words.height / 2 + down;
      return `\\an8\\move(${x},${top + 6 * unit},${x},${top},0,${entry})\\t(0,${whole},\\fscx105\\fscy105)${fade}`;
    }),
  ];
  return { canvas, palette, layers, photos: [] };
}

/** Writes the card's ASS file into the folder, and returns the filters that draw it when ffmpeg runs there. */
export async function cardFilters({ canvas, palette, layers }: Card, folder: string, seconds = 0): Promise<string> {
  const events = layers.map((text) => ({ start: 0, end: seconds + 1, text }));
  await writeFile(join(folder, 'card.ass'), assScript(canvas, events));
  const { width, height } = canvas;
  const sky = `gradients=s=${width}x${height}:r=30:c0=${palette.mid}:c1=${palette.deep}:x0=${width >> 2}:y0=0:x1=${(width * 3) >> 2}:y1=${height - 1}`;
  return `${sky},trim=end_frame=1,format=rgb24,loop=-1:1,setpts=N/30/TB,ass=card.ass`;
}
