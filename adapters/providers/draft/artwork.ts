import { blend, type Palette } from '../../../domain/films/palette.ts';
import { assAlpha, assColour, assLine } from '../../../domain/render/ass.ts';
import type { Size } from '../../../domain/render/input.ts';
import { layoutText } from '../../../domain/render/text-layout.ts';
import { builtInFonts } from '../../files/fonts.ts';
import { ICON_SIDE, pathsOf, toDrawing } from './icons.ts';

/** `x` and `y` are its centre. */
export interface Box extends Size {
  x: number;
  y: number;
}

/** One ASS event: override tags, then text or a drawing. Later ones lie on top. */
export type Layer = string;

const ink = (colour: string, opacity: number) => `\\1c${assColour(colour)}\\1a${assAlpha(opacity)}`;

export const shape = (drawing: string, colour: string, opacity = 1, tags = '\\pos(0,0)'): Layer =>
  `{\\an7${ink(colour, opacity)}${tags}\\p1}${drawing}`;

const disc = (x: number, y: number, radius: number): string =>
  toDrawing(`M${x - radius},${y}a${radius},${radius} 0 1 0 ${2 * radius},0a${radius},${radius} 0 1 0 ${-2 * radius},0`);

export const bar = (left: number, top: number, width: number, height: number): string =>
  toDrawing(`M${left},${top}h${width}v${height}h${-width}`);

/** Fits text in a box. `layers` takes a function from the vertical offset of a line to its position tags. */
export function textBlock(text: string, box: Size, wanted: number, colour: string) {
  const fonts = builtInFonts('bold');
  const { lines, size, pitch } = layoutText(text, { width: box.width, height: box.height, size: wanted, fonts });
  const layers = (tags: (down: number) => string): Layer[] =>
    lines.map((line, index) => `{${ink(colour, 1)}${tags(index * pitch)}}${assLine(line, size, fonts)}`);
  return { height: lines.length * pitch, layers };
}

/** Rolling ground along the bottom, and a few specks in the sky. Each variant has its own. */
export function scenery({ width, height }: Size, { deep, mid, accent }: Palette, variant: number): Layer[] {
  const wave = (index: number) => Math.sin(variant * 2.4 + index * 1.9);
  const hills = [0.76, 0.83, 0.9].map((level, layer) => {
    const y = (point: number) => height * level + Math.min(width, height) * 0.06 * wave(layer * 5 + point);
    const curve = `M0,${y(0)}C${width * 0.2},${y(1)} ${width * 0.3},${y(2)} ${width * 0.5},${y(2)}S${width * 0.8},${y(3)} ${width},${y(4)}`;
    return shape(toDrawing(`${curve}V${height}H0`), blend(mid, deep, 0.45 + layer * 0.27), 0.75);
  });
  const specks = Array.from({ length: 14 }, (_, index) => {
    const [across, down] = [(index * 0.618 + variant * 0.37) % 1, (index * 0.414 + variant * 0.23) % 1];
    const radius = Math.min(width, height) * (0.012 + 0.03 * wave(index) ** 2);
    return shape(disc(width * across, height * 0.7 * down, radius), accent, 0.05);
  });
  return [...specks, ...hills];
}

function badge(icon: string, x: number, y: number, radius: number, palette: Palette): Layer[] {
  const side = radius * 1.25;
  return [
    shape(disc(x, y + radius * 0.06, radius), '#000000', 0.3, `\\pos(0,0)\\blur${(radius * 0.06).toFixed(1)}`),
    shape(disc(x, y, radius), palette.accent),
    ...pathsOf(icon).map(({ path, tint }) => {
      const drawing = toDrawing(path, side / ICON_SIDE, x - side / 2, y - side / 2);
      return shape(drawing, tint ? palette.mid : palette.deep, tint ? 0.45 : 1);
    }),
  ];
}

/** The first icon large, inside a halo, with up to two more beside it. */
export function illustration(icons: string[], { x, y, width, height }: Box, palette: Palette): Layer[] {
  const radius = Math.min(width, height) / 2;
  const places = [
    [0, 0, 0.68],
    [0.7, 0.58, 0.3],
    [-0.74, -0.56, 0.24],
  ];
  const badges = icons.slice(0, places.length).flatMap((icon, index) => {
    const [across = 0, down = 0, size = 0] = places[index] ?? [];
    return badge(icon, x + across * radius, y + down * radius, size * radius, palette);
  });
  const halo = [1.02, 0.85].map((size) => shape(disc(x, y, radius * size), palette.accent, 0.09));
  return [...halo, ...badges];
}
