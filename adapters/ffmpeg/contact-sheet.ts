import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import pLimit from 'p-limit';
import type { Programs } from '../../config/settings.ts';
import { assLine, assScript } from '../../domain/render/ass.ts';
import type { Size } from '../../domain/render/input.ts';
import { builtInFonts } from '../files/fonts.ts';
import { pictureExtension } from '../pictures/format.ts';
import { runFfmpeg, safeInput } from './ffmpeg.ts';

interface Cell {
  label: string;
  /** A still or a clip; without one the cell is blank. */
  path?: string;
}

const [LONG_SIDE, GAP, STRIP] = [384, 8, 28];
const CELLS_AT_ONCE = 4;
const BLANK = Uint8Array.of(0x33, 0x33, 0x3a);

/** The picture, or the clip's first frame, cropped to fill a size, as 8-bit RGB. */
async function cellPixels(programs: Programs, { width, height }: Size, path?: string): Promise<Uint8Array> {
  if (!path) return Buffer.alloc(width * height * BLANK.length, BLANK);
  if (await pictureExtension(path)) {
    const { asFilledRgb } = await import('../pictures/shown.ts');
    return asFilledRgb(path, { width, height });
  }
  const fit = `scale=${width}:${height}:force_original_aspect_ratio=increase,format=rgb24,crop=${width}:${height}`;
  return (await runFfmpeg(programs, [...safeInput(path), '-vf', fit, '-frames:v', '1', '-f', 'rawvideo', '-'])).stdout;
}

/** Lays pictures of one shape out in rows, each over its label. `folder` is scratch space. */
export async function drawContactSheet(
  programs: Programs,
  folder: string,
  cells: Cell[],
  ratio: number,
  output: string,
) {
  const even = (pixels: number) => Math.max(2, 2 * Math.round(pixels / 2));
  const [width, height] = [even(LONG_SIDE * Math.min(1, ratio)), even(LONG_SIDE * Math.min(1, 1 / ratio))];
  const columns = Math.min(cells.length, ratio > 1 ? 4 : 6);
  const rows = Math.ceil(cells.length / columns);
  const sheet = { width: columns * (width + GAP) + GAP, height: rows * (height + STRIP + GAP) + GAP };

  const fonts = builtInFonts('bold');
  const labels = cells.map(({ label }, index) => {
    const x = GAP + (index % columns) * (width + GAP);
    const y = (Math.floor(index / columns) + 1) * (height + STRIP + GAP);
    return { start: 0, end: 1, text: `{\\an4\\pos(${x},${y - STRIP / 2})}${assLine(label, 15, fonts)}` };
  });
  await writeFile(join(folder, 'labels.ass'), assScript(sheet, labels));

  const frames = await pLimit(CELLS_AT_ONCE).map(cells, ({ path }) => cellPixels(programs, { width, height }, path));
  const raw = ['-f', 'rawvideo', '-pix_fmt', 'rgb24', '-s', `${width}x${height}`, '-i', 'pipe:0'];
  const strip = `pad=${width}:${height + STRIP}:color=0x16161a`;
  const tile = `${strip},tile=${columns}x${rows}:margin=${GAP}:padding=${GAP}:color=0x16161a,setpts=0,ass=labels.ass`;
  const args = [...raw, '-vf', tile, '-frames:v', '1', '-q:v', '3', '-update', '1', `file:${resolve(output)}`];
  await runFfmpeg(programs, args, { cwd: folder, stdin: Buffer.concat(frames) });
}
