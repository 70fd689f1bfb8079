import type { Rect } from '../../domain/render/geometry.ts';
import type { Size } from '../../domain/render/input.ts';
import type { Matrix } from '../../domain/templates/boxes.ts';

// These loops run for every pixel that changes. Their indexes are in range, so they skip the check for undefined.
const at = (bytes: Uint8Array, index: number) => bytes[index] as number;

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

const lumaOf = (pixel: number) =>
  (11966 * (pixel & 255) + 40254 * ((pixel >> 8) & 255) + 4064 * ((pixel >> 16) & 255) + 0x108000) >> 16;

/** Converts a rectangle's RGBA pixels, whose alpha is straight, into a frame. */
export function paint(frame: YuvFrame, rgba: Uint8Array, { x, y, width, height }: Rect): void {
  const pixels = new Int32Array(rgba.buffer, rgba.byteOffset, width * height);
  const [luma, blue, red, alpha] = [frame.luma.data, frame.blue.data, frame.red.data, frame.alpha?.data];
  const stride = frame.luma.width;
  for (let row = 0; row < height; row += 2) {
    let [from, to, chroma] = [row * width, (y + row) * stride + x, (((y + row) >> 1) * stride + x) >> 1];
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

export function copyRect(to: Plane, from: Plane, { x, y, width, height }: Rect): void {
  for (let start = y * to.width + x, row = 0; row < height; row++, start += to.width)
    to.data.set(from.data.subarray(start, start + width), start);
}

/** How much of a window's picture shows at each pixel, at full size and at the size of chroma. */
export type Matte = Pick<YuvFrame, 'luma' | 'blue'>;

/** Takes a matte from two drawings of a rectangle, which differ only in that a window is lit in one channel. */
export function takeMatte(matte: Matte, dark: Uint8Array, lit: Uint8Array, channel: number, rect: Rect): void {
  const { x, y, width, height } = rect;
  const [full, half, stride] = [matte.luma.data, matte.blue.data, matte.luma.width];
  for (let row = 0, from = channel; row < height; row++) {
    for (let to = (y + row) * stride + x, end = to + width; to < end; to++, from += 4) {
      const difference = at(lit, from) - at(dark, from);
      full[to] = difference > 0 ? difference : 0;
    }
  }
  for (let row = y; row < y + height; row += 2) {
    let to = ((row >> 1) * stride + x) >> 1;
    for (let from = row * stride + x, end = from + width; from < end; from += 2)
      half[to++] =
        (at(full, from) + at(full, from + 1) + at(full, from + stride) + at(full, from + stride + 1) + 2) >> 2;
  }
}

/**
 * Adds a picture to a plane, as much as the matte lets show. `toSource` takes a point of the plane to the picture, which
 * is sampled bilinearly. `black` is the level that adds nothing.
 */
export function addThrough(to: Plane, matte: Plane, source: Plane, toSource: Matrix, rect: Rect, black: number): void {
  const [a, b, c, d, e, f] = toSource;
  const [out, shares, pixels, stride] = [to.data, matte.data, source.data, source.width];
  // Positions are in 16.16 fixed point, and stop just short of the last pixel, so that its neighbour exists.
  const [lastU, lastV] = [((source.width - 1) << 16) - 1, ((source.height - 1) << 16) - 1];
  const [stepU, stepV] = [Math.round(a * 65536) | 0, Math.round(b * 65536) | 0];
  for (let y = rect.y; y < rect.y + rect.height; y++) {
    let u = Math.round((a * (rect.x + 0.5) + c * (y + 0.5) + e - 0.5) * 65536) | 0;
    let v = Math.round((b * (rect.x + 0.5) + d * (y + 0.5) + f - 0.5) * 65536) | 0;
    for (
      let index = y * to.width + rect.x, end = index + rect.width;
      index < end;
      index++, u = (u + stepU) | 0, v = (v + stepV) | 0
    ) {
      const share = at(shares, index);
      if (share === 0) continue;
      const across = u < 0 ? 0 : u > lastU ? lastU : u;
      const down = v < 0 ? 0 : v > lastV ? lastV : v;
      const from = Math.imul(down >> 16, stride) + (across >> 16);
      const right = (across >> 8) & 255;
      const upper = (at(pixels, from) << 8) + Math.imul(at(pixels, from + 1) - at(pixels, from), right);
      const lower =
        (at(pixels, from + stride) << 8) + Math.imul(at(pixels, from + stride + 1) - at(pixels, from + stride), right);
      const level = upper + (Math.imul(lower - upper, (down >> 8) & 255) >> 8) - (black << 8);
      const sum = at(out, index) + ((Math.imul(level, share + (share >> 7)) + 0x8000) >> 16);
      out[index] = sum > 255 ? 255 : sum < 0 ? 0 : sum;
    }
  }
}
