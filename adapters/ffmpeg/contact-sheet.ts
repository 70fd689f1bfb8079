import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Programs } from '../../config/settings.ts';
import { assLine, assScript } from '../../domain/render/ass.ts';
import { builtInFonts } from '../files/fonts.ts';
import { pictureExtension } from '../pictures/format.ts';
import { runFfmpeg, safeInput } from './ffmpeg.ts';

interface Cell {
  label: string;
  /** A still or a clip; without one the cell is blank. */
  path?: string;
}

const [LONG_SIDE, GAP, STRIP] = [384, 8, 28];

/** A shot may be someone's own photo, in a format that ffmpeg does not read. */
async function readable(path: string, folder: string): Promise<string> {
  if (!(await pictureExtension(path))) return path;
  const { asJpeg } = await import('../pictures/shown.ts');
  const copy = join(folder, 'cell.jpg');
  await writeFile(copy, await asJpeg(path, { width: 4 * LONG_SIDE, height: 4 * LONG_SIDE }));
  return copy;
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

  // One at a time, so that memory does not grow with the sheet.
  const fit = `scale=${width}:${height}:force_original_aspect_ratio=increase,crop=${width}:${height},format=rgb24`;
  const frame = ['-vf', `${fit},pad=${width}:${height + STRIP}:color=0x16161a`, '-frames:v', '1', '-f', 'rawvideo'];
  const frames = [];
  for (const { path } of cells) {
    const input = path ? safeInput(await readable(path, folder)) : ['-f', 'lavfi', '-i', 'color=0x33333a'];
    frames.push((await runFfmpeg(programs, [...input, ...frame, '-'])).stdout);
  }
  const raw = ['-f', 'rawvideo', '-pix_fmt', 'rgb24', '-s', `${width}x${height + STRIP}`, '-i', 'pipe:0'];
  const tile = `tile=${columns}x${rows}:margin=${GAP}:padding=${GAP}:color=0x16161a,setpts=0,ass=labels.ass`;
  const args = [...raw, '-vf', tile, '-frames:v', '1', '-q:v', '3', '-update', '1', `file:${resolve(output)}`];
  await runFfmpeg(programs, args, { cwd: folder, stdin: Buffer.concat(frames) });
}
