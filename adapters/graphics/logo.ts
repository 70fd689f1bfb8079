import { range } from 'd3-array';
import { lumaOf } from '../../domain/render/colour.ts';
import type { Graphic } from '../../domain/templates/graphic.ts';
import type { GraphicFiles } from './fonts.ts';
import { readPicture } from './pictures.ts';

const SIDE = 48;
const MAX_REMEMBERED = 100;
const grounds = new Map<string, string>();

function groundFor(rgba: Buffer): string {
  const pixels = range(0, rgba.length, 4).map((at) => rgba.subarray(at, at + 4));
  const solid = pixels.filter((pixel) => (pixel[3] ?? 0) > 200);
  if (solid.length === pixels.length) return `#${rgba.toString('hex', 0, 3)}`;
  const lumas = solid.map(([red = 0, green = 0, blue = 0]) => lumaOf([red, green, blue]));
  const [lostOnWhite, lostOnBlack] = [lumas.filter((luma) => luma > 210), lumas.filter((luma) => luma < 70)];
  return lostOnWhite.length > Math.max(lostOnBlack.length, solid.length / 5) ? '#111111' : '#ffffff';
}

/** The colour to put behind a graphic's logo, so that a white one is not lost on white. */
export async function logoGroundOf({ html, media: { logo } }: Graphic, files: GraphicFiles) {
  if (logo?.kind !== 'image' || !logo.file || !html.includes('--logo-ground')) return undefined;
  const ground =
    grounds.get(logo.file) ??
    groundFor(await readPicture(await files.pathOf(logo.file), { width: SIDE, height: SIDE }, 'raw'));
  if (grounds.size >= MAX_REMEMBERED) grounds.clear();
  grounds.set(logo.file, ground);
  return ground;
}
