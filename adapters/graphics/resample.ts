import type { Rect } from '../../domain/render/geometry.ts';
import type { Matrix } from '../../domain/templates/boxes.ts';
import { at, type Plane } from './planes.ts';

/** Writes one row of a rectangle, sampled bilinearly from a picture. */
type RowSampler = (y: number, row: DataView) => void;

const EVEN_BYTES = 0x00ff00ff;
const viewOf = ({ buffer, byteOffset, byteLength }: Uint8Array) => new DataView(buffer, byteOffset, byteLength);

/** A position in 256ths of a pixel. It stops just short of the last pixel, so that the one after it exists. */
const fixed = (position: number, length: number) =>
  Math.min(Math.max(0, (position * 256 - 127.5) | 0), (length - 1) * 256 - 1);

const mix = (from: number, to: number, share: number) => from + ((Math.imul(to - from, share) + 128) >> 8);

/** Mixes four bytes at once, two in each multiplication. */
function mixWords(from: number, to: number, share: number): number {
  const rest = 256 - share;
  const even = (Math.imul(from & EVEN_BYTES, rest) + Math.imul(to & EVEN_BYTES, share) + 0x800080) | 0;
  const odd = (Math.imul((from >> 8) & EVEN_BYTES, rest) + Math.imul((to >> 8) & EVEN_BYTES, share) + 0x800080) | 0;
  return ((even >> 8) & EVEN_BYTES) | (odd & ~EVEN_BYTES);
}

function mixRows(into: DataView, pixels: DataView, upper: number, lower: number, length: number, share: number): void {
  let index = 0;
  for (; index + 4 <= length; index += 4)
    into.setInt32(
      index,
      mixWords(pixels.getInt32(upper + index, true), pixels.getInt32(lower + index, true), share),
      true,
    );
  for (; index < length; index++)
    into.setUint8(index, mix(pixels.getUint8(upper + index), pixels.getUint8(lower + index), share));
}

function stretchRow(into: DataView, row: DataView, columns: Int32Array): void {
  for (let x = 0; x < columns.length; x++) {
    const position = columns[x] as number;
    const pair = row.getUint16(position >> 8, true);
    into.setUint8(x, mix(pair & 255, pair >> 8, position & 255));
  }
}

/** For a picture that is not rotated, every row reads the same columns. That makes it several times as fast. */
function uprightSampler(source: Plane, [a, , , d, e, f]: Matrix, rect: Rect): RowSampler {
  const positions = Int32Array.from({ length: rect.width }, (_, x) => fixed(a * (rect.x + x + 0.5) + e, source.width));
  const ends = [positions[0] ?? 0, positions.at(-1) ?? 0].map((position) => position >> 8);
  const first = Math.min(...ends);
  const length = Math.max(...ends) + 2 - first;
  const columns = positions.map((position) => position - first * 256);
  const [pixels, mixed] = [viewOf(source.data), new DataView(new ArrayBuffer(length))];
  return (y, row) => {
    const down = fixed(d * (y + 0.5) + f, source.height);
    const upper = (down >> 8) * source.width + first;
    mixRows(mixed, pixels, upper, upper + source.width, length, down & 255);
    stretchRow(row, mixed, columns);
  };
}

function rotatedSampler({ data, width, height }: Plane, [a, b, c, d, e, f]: Matrix, rect: Rect): RowSampler {
  return (y, row) => {
    const u = a * (rect.x + 0.5) + c * (y + 0.5) + e;
    const v = b * (rect.x + 0.5) + d * (y + 0.5) + f;
    for (let x = 0; x < rect.width; x++) {
      const across = fixed(u + a * x, width);
      const down = fixed(v + b * x, height);
      const from = Math.imul(down >> 8, width) + (across >> 8);
      const upper = mix(at(data, from), at(data, from + 1), across & 255);
      const lower = mix(at(data, from + width), at(data, from + width + 1), across & 255);
      row.setUint8(x, mix(upper, lower, down & 255));
    }
  };
}

function addRow(out: DataView, shares: DataView, start: number, row: DataView, black: number): void {
  for (let x = 0, width = row.byteLength; x < width; x += 4) {
    // Most of a matte is all or nothing, and is passed four pixels at a time.
    const four = x + 4 <= width ? shares.getInt32(start + x, true) : 1;
    if (four === -1) out.setInt32(start + x, row.getInt32(x, true), true);
    if (four === -1 || four === 0) continue;
    for (let each = x, end = Math.min(width, x + 4); each < end; each++) {
      const share = shares.getUint8(start + each);
      const added = (Math.imul(row.getUint8(each) - black, share + (share >> 7)) + 128) >> 8;
      out.setUint8(start + each, Math.min(255, Math.max(0, out.getUint8(start + each) + added)));
    }
  }
}

/**
 * Adds a picture to a rectangle of a plane, as much as the matte lets show. `toSource` takes a point of the plane to
 * the picture. `black` is the level that adds nothing.
 */
export function addThrough(to: Plane, matte: Plane, source: Plane, toSource: Matrix, rect: Rect, black: number): void {
  const sample = (toSource[1] === 0 && toSource[2] === 0 ? uprightSampler : rotatedSampler)(source, toSource, rect);
  const [out, shares, row] = [viewOf(to.data), viewOf(matte.data), new DataView(new ArrayBuffer(rect.width))];
  for (let y = rect.y; y < rect.y + rect.height; y++) {
    sample(y, row);
    addRow(out, shares, y * to.width + rect.x, row, black);
  }
}
