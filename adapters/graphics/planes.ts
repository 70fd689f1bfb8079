import type { Rect } from '../../domain/render/geometry.ts';
import type { Size } from '../../domain/render/input.ts';

/** For loops over pixels, whose indexes are known to be in range. */
export const at = (bytes: Uint8Array, index: number) => bytes[index] as number;

export interface Plane extends Size {
  data: Uint8Array;
}

/** Limited-range BT.709 with half-size chroma, laid out as ffmpeg's yuv420p, or with alpha as its yuva420p. */
export interface YuvFrame {
  bytes: Uint8Array;
  luma: Plane;
  blue: Plane;
  red: Plane;
  alpha?: Plane;
}

export function newFrame({ width, height }: Size, withAlpha = false): YuvFrame {
  const pixels = width * height;
  const bytes = new Uint8Array(pixels * (withAlpha ? 2.5 : 1.5));
  const plane = (start: number, shrink: number) => ({
    width: width / shrink,
    height: height / shrink,
    data: bytes.subarray(start * pixels, start * pixels + pixels / shrink ** 2),
  });
  return {
    bytes,
    luma: plane(0, 1),
    blue: plane(1, 2),
    red: plane(1.25, 2),
    alpha: withAlpha ? plane(1.5, 1) : undefined,
  };
}

export const halved = ({ x, y, width, height }: Rect): Rect => ({
  x: x / 2,
  y: y / 2,
  width: width / 2,
  height: height / 2,
});

/** Tells V8 that these are integers. Left as they were computed, they would make every index a float. */
const whole = ({ x, y, width, height }: Rect) => [x | 0, y | 0, width | 0, height | 0] as const;

const lumaOf = (pixel: number) =>
  (11966 * (pixel & 255) + 40254 * ((pixel >> 8) & 255) + 4064 * ((pixel >> 16) & 255) + 0x108000) >> 16;

/** Converts a rectangle's RGBA pixels, whose alpha is straight, into a frame. */
export function paint(frame: YuvFrame, rgba: Uint8Array, rect: Rect): void {
  const [x, y, width, height] = whole(rect);
  const pixels = new Int32Array(rgba.buffer, rgba.byteOffset, width * height);
  const [luma, blue, red, alpha] = [frame.luma.data, frame.blue.data, frame.red.data, frame.alpha?.data];
  const stride = frame.luma.width | 0;
  for (let row = 0; row < height; row += 2) {
    let from = (row * width) | 0;
    let to = ((y + row) * stride + x) | 0;
    let chroma = (((y + row) >> 1) * stride + x) >> 1;
    for (const end = from + width; from < end; from += 2, to += 2, chroma++) {
      const a = pixels[from] as number;
      const b = pixels[from + 1] as number;
      const c = pixels[from + width] as number;
      const d = pixels[from + width + 1] as number;
      luma[to] = lumaOf(a);
      luma[to + 1] = lumaOf(b);
      luma[to + stride] = lumaOf(c);
      luma[to + stride + 1] = lumaOf(d);
      // Red and blue are summed together, 16 bits apart.
      let outer = (a & 0xff00ff) + (b & 0xff00ff) + (c & 0xff00ff) + (d & 0xff00ff);
      let green = ((a & 0xff00) + (b & 0xff00) + (c & 0xff00) + (d & 0xff00)) >> 8;
      if (alpha) {
        alpha[to] = a >>> 24;
        alpha[to + 1] = b >>> 24;
        alpha[to + stride] = c >>> 24;
        alpha[to + stride + 1] = d >>> 24;
        if ((a & b & c & d) >>> 24 !== 255) {
          // A transparent pixel has no colour to lend, so the most opaque one speaks for the four.
          const most = moreOpaque(moreOpaque(a, b), moreOpaque(c, d));
          outer = (most & 0xff00ff) << 2;
          green = (most & 0xff00) >> 6;
        }
      }
      blue[chroma] = (-6596 * (outer & 0xffff) - 22188 * green + 28784 * (outer >> 16) + 0x2020000) >> 18;
      red[chroma] = (28784 * (outer & 0xffff) - 26145 * green - 2639 * (outer >> 16) + 0x2020000) >> 18;
    }
  }
}

const moreOpaque = (a: number, b: number) => (a >>> 24 >= b >>> 24 ? a : b);

function copyRect(to: Plane, from: Plane, { x, y, width, height }: Rect): void {
  for (let start = y * to.width + x, row = 0; row < height; row++, start += to.width)
    to.data.set(from.data.subarray(start, start + width), start);
}

export function copyPart(to: YuvFrame, from: YuvFrame, rect: Rect): void {
  copyRect(to.luma, from.luma, rect);
  for (const plane of ['blue', 'red'] as const) copyRect(to[plane], from[plane], halved(rect));
  if (to.alpha && from.alpha) copyRect(to.alpha, from.alpha, rect);
}

/** How much of a window's picture shows at each pixel, at full size and at the size of chroma. */
export type Matte = Pick<YuvFrame, 'luma' | 'blue'>;

function clearRect({ data, width: stride }: Plane, { x, y, width, height }: Rect): void {
  for (let row = y; row < y + height; row++) data.fill(0, row * stride + x, row * stride + x + width);
}

export function clearMatte(matte: Matte, rect: Rect): void {
  clearRect(matte.luma, rect);
  clearRect(matte.blue, halved(rect));
}

/** Takes a matte from two drawings of a rectangle, which differ only in that a window is lit in one channel. */
export function takeMatte(matte: Matte, dark: Uint8Array, lit: Uint8Array, channel: number, rect: Rect): void {
  const [x, y, width, height] = whole(rect);
  const [full, half, stride] = [matte.luma.data, matte.blue.data, matte.luma.width | 0];
  for (let row = 0, from = channel; row < height; row++) {
    for (let to = (y + row) * stride + x, end = to + width; to < end; to++, from += 4) {
      full[to] = Math.max(0, at(lit, from) - at(dark, from));
    }
  }
  for (let row = y; row < y + height; row += 2) {
    let to = ((row >> 1) * stride + x) >> 1;
    for (let from = row * stride + x, end = from + width; from < end; from += 2)
      half[to++] =
        (at(full, from) + at(full, from + 1) + at(full, from + stride) + at(full, from + stride + 1) + 2) >> 2;
  }
}

const BLOCK = 8;
/** In levels. An edge that is softer, or a pixel out, moves a block's mean by less. */
const BLOCK_TOLERANCE = 30;

/** Whether two frames show the same in a rectangle, by the means of small blocks. */
export function looksAlike(first: YuvFrame, second: YuvFrame, rect: Rect): boolean {
  return (['luma', 'blue', 'red'] as const).every((name) => {
    const [left, top, width, height] = whole(name === 'luma' ? rect : halved(rect));
    const [a, b, across] = [first[name], second[name], Math.ceil(width / BLOCK)];
    const sums = new Int32Array(across * Math.ceil(height / BLOCK));
    for (let y = 0; y < height; y++) {
      const [start, row] = [(top + y) * a.width + left, ((y / BLOCK) | 0) * across];
      for (let x = 0; x < width; x++) {
        const block = row + ((x / BLOCK) | 0);
        sums[block] = (sums[block] as number) + at(a.data, start + x) - at(b.data, start + x);
      }
    }
    return sums.every((sum) => Math.abs(sum) <= BLOCK_TOLERANCE * BLOCK ** 2);
  });
}
