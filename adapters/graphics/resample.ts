import type { Rect } from '../../domain/render/geometry.ts';
import type { Matrix } from '../../domain/templates/boxes.ts';
import type { Size } from '../../domain/render/input.ts';
import { at, halved, type Matte, type Plane, type YuvFrame } from './planes.ts';

/** Writes one row of a rectangle, sampled bilinearly from a picture. */
type RowSampler = (y: number, row: Row) => void;

/** The same pixels, to be read one or four at a time. */
interface Row {
  bytes: Uint8Array;
  words: DataView;
}

const EVEN_BYTES = 0x00ff00ff;
const viewOf = ({ buffer, byteOffset, byteLength }: Uint8Array) => new DataView(buffer, byteOffset, byteLength);

const rowOf = (bytes: Uint8Array): Row => ({ bytes, words: viewOf(bytes) });
const newRow = (length: number) => rowOf(new Uint8Array(length));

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

/** Writes the bytes from `start` to `end`, each a mix of the two that lie `first` and `second` further on in `pixels`. */
function mixRuns(into: DataView, start: number, end: number, pixels: DataView, first: number, second: number, share: number): void {
  let index = start | 0;
  for (; index + 4 <= end; index += 4)
    into.setInt32(index, mixWords(pixels.getInt32(first + index, true), pixels.getInt32(second + index, true), share), true);
  for (; index < end; index++) into.setUint8(index, mix(pixels.getUint8(first + index), pixels.getUint8(second + index), share));
}

function stretchRun(into: Uint8Array, start: number, end: number, row: Uint8Array, columns: Int32Array): void {
  for (let x = start | 0; x < end; x++) {
    const position = columns[x] as number;
    into[x] = mix(at(row, position >> 8), at(row, (position >> 8) + 1), position & 255);
  }
}

/** The run of columns around the middle one that are a pixel apart, to within a sixteenth. A plain shift has one. */
function evenRunIn(columns: Int32Array): { start: number; end: number; offset: number } {
  const middle = columns.length >> 1;
  const offset = (columns[middle] as number) - 256 * middle;
  const isEven = (x: number) => Math.abs((columns[x] ?? Number.NaN) - 256 * x - offset) <= 16;
  let [start, end] = [middle, middle];
  while (isEven(start - 1)) start--;
  while (isEven(end)) end++;
  return end - start > columns.length / 2 ? { start: start + 1, end: end - 1, offset } : { start: 0, end: 0, offset: 0 };
}

/** For a picture that is not rotated, every row reads the same columns. That makes it several times as fast. */
function uprightSampler(source: Plane, [a, , , d, e, f]: Matrix, rect: Rect): RowSampler {
  const positions = Int32Array.from({ length: rect.width }, (_, x) => fixed(a * (rect.x + x + 0.5) + e, source.width));
  const ends = [positions[0] ?? 0, positions.at(-1) ?? 0].map((position) => position >> 8);
  const first = Math.min(...ends) | 0;
  const length = (Math.max(...ends) + 2 - first) | 0;
  const columns = positions.map((position) => position - first * 256);
  const [pixels, mixed] = [viewOf(source.data), newRow(length)];
  const { start, end, offset } = evenRunIn(columns);
  const stride = source.width | 0;
  return (y, row) => {
    const down = fixed(d * (y + 0.5) + f, source.height);
    const upper = (Math.imul(down >> 8, stride) + first) | 0;
    mixRuns(mixed.words, 0, length, pixels, upper, upper + stride, down & 255);
    stretchRun(row.bytes, 0, start, mixed.bytes, columns);
    mixRuns(row.words, start, end, mixed.words, offset >> 8, (offset >> 8) + 1, offset & 255);
    stretchRun(row.bytes, end, columns.length, mixed.bytes, columns);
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
      row.bytes[x] = mix(upper, lower, down & 255);
    }
  };
}

function addRow(out: Row, shares: Row, start: number, row: Row, black: number): void {
  for (let x = 0, width = row.bytes.length; x < width; x += 4) {
    // Most of a matte is all or nothing, and is passed four pixels at a time.
    const four = x + 4 <= width ? shares.words.getInt32(start + x, true) : 1;
    if (four === -1) out.words.setInt32(start + x, row.words.getInt32(x, true), true);
    if (four === -1 || four === 0) continue;
    for (let each = x, end = Math.min(width, x + 4); each < end; each++) {
      const share = at(shares.bytes, start + each);
      const added = (Math.imul(at(row.bytes, each) - black, share + (share >> 7)) + 128) >> 8;
      out.bytes[start + each] = Math.min(255, Math.max(0, at(out.bytes, start + each) + added));
    }
  }
}

type SpriteRows = Record<'above' | 'shares' | 'colour' | 'clear', Row>;

function mixRow(out: Uint8Array, start: number, rows: SpriteRows, black: number, opacity: number): void {
  const { above, shares, colour, clear } = rows;
  for (let x = 0, width = colour.bytes.length; x < width; x += 4) {
    if (x + 4 <= width && (clear.words.getInt32(x, true) === -1 || shares.words.getInt32(start + x, true) === 0)) continue;
    for (let each = x, end = Math.min(width, x + 4); each < end; each++) {
      const share = at(shares.bytes, start + each);
      if (share === 0) continue;
      const below = at(out, start + each);
      const covered = Math.imul(255 - at(clear.bytes, each), at(above.bytes, start + each) - below);
      const change = covered + Math.imul(share, at(colour.bytes, each) - black);
      out[start + each] = Math.min(255, Math.max(0, below + ((Math.imul(change, opacity) + 0x8000) >> 16)));
    }
  }
}

const samplerOf = (source: Plane, toSource: Matrix, rect: Rect): RowSampler =>
  (toSource[1] === 0 && toSource[2] === 0 ? uprightSampler : rotatedSampler)(source, toSource, rect);

/** What differs between the planes. `black` is the level that adds nothing, and `size` names the matte's plane. */
function planesOf(toSource: Matrix, rect: Rect) {
  const inChroma = toSource.map((term, index) => (index < 4 ? term : term / 2)) as Matrix;
  const chroma = { size: 'blue', black: 128, matrix: inChroma, part: halved(rect) } as const;
  const luma = { size: 'luma', black: 16, matrix: toSource, part: rect } as const;
  return [{ name: 'luma', ...luma }, { name: 'blue', ...chroma }, { name: 'red', ...chroma }] as const;
}

/** From the canvas to a picture's pixels, given the way from the canvas to a box, and where the picture lies in that. */
export function pictureMatrix([a, b, c, d, e, f]: Matrix, shown: Rect, picture: Size): Matrix {
  const [across, down] = [picture.width / shown.width, picture.height / shown.height];
  return [a * across, b * down, c * across, d * down, (e - shown.x) * across, (f - shown.y) * down];
}

/** Adds a window's picture to a rectangle of a frame, as much as its matte lets show. */
export function addPicture(frame: YuvFrame, picture: YuvFrame, matte: Matte, toPicture: Matrix, rect: Rect): void {
  for (const { name, size, black, matrix, part } of planesOf(toPicture, rect)) {
    const [sample, row] = [samplerOf(picture[name], matrix, part), newRow(part.width)];
    const [out, shares] = [rowOf(frame[name].data), rowOf(matte[size].data)];
    for (let y = part.y; y < part.y + part.height; y++) {
      sample(y, row);
      addRow(out, shares, (y * frame[name].width + part.x) | 0, row, black);
    }
  }
}

interface SpritePlanes {
  /** The sprite over black, and how much shows through it. */
  colours: YuvFrame;
  transparency: Matte;
  /** The canvas with a black plate at the sprite's depth, and how much of that plate shows. */
  above: YuvFrame;
  matte: Matte;
  opacity: number;
}

/** Mixes a sprite into a rectangle of a frame, under whatever lies above it. */
export function mixSprite(frame: YuvFrame, sprite: SpritePlanes, toSprite: Matrix, rect: Rect): void {
  for (const { name, size, black, matrix, part } of planesOf(toSprite, rect)) {
    const [colour, clear] = [newRow(part.width), newRow(part.width)];
    const sampleColour = samplerOf(sprite.colours[name], matrix, part);
    const sampleClear = samplerOf(sprite.transparency[size], matrix, part);
    const rows = { above: rowOf(sprite.above[name].data), shares: rowOf(sprite.matte[size].data), colour, clear };
    for (let y = part.y; y < part.y + part.height; y++) {
      sampleColour(y, colour);
      sampleClear(y, clear);
      mixRow(frame[name].data, (y * frame[name].width + part.x) | 0, rows, black, (sprite.opacity * 257) | 0);
    }
  }
}
