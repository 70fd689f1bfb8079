import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { decode } from 'bmp-ts';
import { LIMITS, requireWithin } from '../../domain/limits.ts';

const [WIDTH_AT, HEIGHT_AT] = [18, 22];

/** As RGBA. sharp has no decoder for it. */
export async function decodeBmp(path: string, name = basename(path)) {
  const file = await readFile(path);
  // A negative height says that the rows start at the top.
  const side = Math.max(file.readUInt32LE(WIDTH_AT), Math.abs(file.readInt32LE(HEIGHT_AT)));
  requireWithin(side, LIMITS.sourcePixels, `Pixels along a side of ${name}`);
  const { data, width, height } = decode(file, { toRGBA: true });
  let [least, most] = [255, 0];
  for (let at = 3; at < data.length; at += 4) {
    least = Math.min(least, data[at] as number);
    most = Math.max(most, data[at] as number);
  }
  // Most files leave the fourth byte at zero, and a browser shows them opaque.
  return { data, width, height, alpha: most > 0 && least < 255 };
}
