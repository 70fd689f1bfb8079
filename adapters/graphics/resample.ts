import type { Rect } from '../../domain/render/geometry.ts';
import type { Size } from '../../domain/render/input.ts';
import type { Matrix } from '../../domain/templates/boxes.ts';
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

/** Fills a row with a mix of the two that start at `upper` and `lower` in a picture. */
function mixRows({ words: into, bytes }: Row, pixels: DataView, upper: number, lower: number, share: number): void {
  let x = 0;
  for (const end = bytes.length - 3; x < end; x += 4)
    into.setInt32(x, mixWords(pixels.getInt32(upper + x, true), pixels.getInt32(lower + x, true), share), true);
  for (; x < bytes.length; x++) bytes[x] = mix(pixels.getUint8(upper + x), pixels.getUint8(lower + x), share);
}

/**
 * For each four columns, where they start if they can be read as neighbours, and else -1. They can in a shift or a
 * slight zoom, where that puts none more than an eighth of a pixel out.
 */
function foursIn(columns: Int32Array, length: number): Int32Array {
  return Int32Array.from({ length: Math.ceil(columns.length / 4) }, (_, four) => {
    const [first = 0, last = Number.NaN] = [columns[4 * four], columns[4 * four + 3]];
    const start = (first + last - 768) >> 1;
    return Math.abs(last - first - 768) <= 64 && (start >> 8) + 5 <= length ? start : -1;
  });
}

function stretchRow(into: Row, { words, bytes }: Row, columns: Int32Array, fours: Int32Array): void {
  for (let four = 0; four < fours.length; four++) {
    const start = fours[four] as number;
    if (start >= 0) {
      const mixed = mixWords(words.getInt32(start >> 8, true), words.getInt32((start >> 8) + 1, true), start & 255);
      into.words.setInt32(four << 2, mixed, true);
      continue;
    }
    for (let x = four << 2, end = Math.min(columns.length, x + 4); x < end; x++) {
      const position = columns[x] as number;
      into.bytes[x] = mix(at(bytes, position >> 8), at(bytes, (position >> 8) + 1), position & 255);
    }
  }
}

/** For a picture that is not rotated, every row reads the same columns. That makes it several times as fast. */
function uprightSampler(source: Plane, [a, , , d, e, f]: Matrix, rect: Rect): RowSampler {
  const positions = Int32Array.from({ length: rect.width }, (_, x) => fixed(a * (rect.x + x + 0.5) + e, source.width));
  const ends = [positions[0] ?? 0, positions.at(-1) ?? 0].map((position) => position >> 8);
  const first = Math.min(...ends) | 0;
  const length = (Math.max(...ends) + 2 - first) | 0;
  const columns = positions.map((position) => position - first * 256);
  const [pixels, mixed] = [viewOf(source.data), newRow(length)];
  const fours = foursIn(columns, length);
  const stride = source.width | 0;
  return (y, row) => {
    const down = fixed(d * (y + 0.5) + f, source.height);
    const upper = (Math.imul(down >> 8, stride) + first) | 0;
    mixRows(mixed, pixels, upper, upper + stride, down & 255);
    stretchRow(row, mixed, columns, fours);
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

/** Adds a share of four pixels to four others. Video's levels leave room at both ends, so none carries into the next. */
function addWords(to: number, added: number, share: number, black: number): number {
  const weight = share + (share >> 7);
  const offset = Math.imul(128 - Math.imul(black, weight), 0x10001);
  const even = (((to & EVEN_BYTES) << 8) + Math.imul(added & EVEN_BYTES, weight) + offset) | 0;
  const odd = ((to & ~EVEN_BYTES) + Math.imul((added >> 8) & EVEN_BYTES, weight) + offset) | 0;
  return ((even >> 8) & EVEN_BYTES) | (odd & ~EVEN_BYTES);
}

function addRow(out: Row, shares: Row, start: number, row: Row, black: number): void {
  for (let x = 0, width = row.bytes.length; x < width; x += 4) {
    // Most of a matte is all or nothing, and is passed four pixels at a time.
    const four = x + 4 <= width ? shares.words.getInt32(start + x, true) : 1;
    if (four === -1) out.words.setInt32(start + x, row.words.getInt32(x, true), true);
    if (four === -1 || four === 0) continue;
    if (four === Math.imul(four & 255, 0x01010101)) {
      const added = addWords(out.words.getInt32(start + x, true), row.words.getInt32(x, true), four & 255, black);
      out.words.setInt32(start + x, added, true);
      continue;
    }
    for (let each = x, end = Math.min(width, x + 4); each < end; each++) {
      const share = at(shares.bytes, start + each);
      const added = (Math.imul(at(row.bytes, each) - black, share + (share >> 7)) + 128) >> 8;
      out.bytes[start + each] = Math.min(255, Math.max(0, at(out.bytes, start + each) + added));
    }
  }
}

type SpriteRows = Record<'above' | 'shares' | 'colour' | 'clear', Row>;

function mixRow({ bytes: out, words }: Row, start: number, rows: SpriteRows, black: number, opacity: number): void {
  const { above, shares, colour, clear } = rows;
  for (let x = 0, width = colour.bytes.length; x < width; x += 4) {
    const seenThrough = x + 4 <= width ? clear.words.getInt32(x, true) : 1;
    const showing = x + 4 <= width ? shares.words.getInt32(start + x, true) : 1;
    if (seenThrough === -1 || showing === 0) continue;
    if (seenThrough === 0 && showing === -1) {
      const mixed = mixWords(words.getInt32(start + x, true), colour.words.getInt32(x, true), Math.min(256, opacity));
      words.setInt32(start + x, mixed, true);
      continue;
    }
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
  return [
    { name: 'luma', ...luma },
    { name: 'blue', ...chroma },
    { name: 'red', ...chroma },
  ] as const;
}

/** The matrix from the canvas to a picture's pixels, given that from the canvas to its box, and its place in the box. */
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
    const out = rowOf(frame[name].data);
    const rows = { above: rowOf(sprite.above[name].data), shares: rowOf(sprite.matte[size].data), colour, clear };
    for (let y = part.y; y < part.y + part.height; y++) {
      sampleColour(y, colour);
      sampleClear(y, clear);
      mixRow(out, (y * frame[name].width + part.x) | 0, rows, black, (sprite.opacity * 257) | 0);
    }
  }
}
