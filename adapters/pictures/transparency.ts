// A clear pixel still has a colour. Nobody should see it, but a scaler blends it in, and a JPEG or a model shows it.
import type { Pixels } from './open.ts';

/** Half the size. Each pixel has the colour that shows in and around its four, and is clear only if none does. */
function halved({ data, width, height }: Pixels): Pixels {
  const [wide, high] = [Math.ceil(width / 2), Math.ceil(height / 2)];
  const half = Buffer.alloc(wide * high * 4);
  for (let row = 0, to = 0; row < high; row++) {
    const [top, bottom] = [Math.max(0, 2 * row - 1), Math.min(height, 2 * row + 3)];
    for (let column = 0; column < wide; column++, to += 4) {
      const [left, right] = [Math.max(0, 2 * column - 1), Math.min(width, 2 * column + 3)];
      let red = 0;
      let green = 0;
      let blue = 0;
      let weight = 0;
      for (let y = top; y < bottom; y++) {
        for (let at = (y * width + left) * 4, end = (y * width + right) * 4; at < end; at += 4) {
          const alpha = data[at + 3] as number;
          if (alpha === 0) continue;
          red += alpha * (data[at] as number);
          green += alpha * (data[at + 1] as number);
          blue += alpha * (data[at + 2] as number);
          weight += alpha;
        }
      }
      if (weight === 0) continue;
      half[to] = red / weight + 0.5;
      half[to + 1] = green / weight + 0.5;
      half[to + 2] = blue / weight + 0.5;
      half[to + 3] = Math.ceil(weight / 16);
    }
  }
  return { data: half, width: wide, height: high };
}

/** Gives each clear pixel the colour nearest to it, in place, so that no edge gets a dark fringe when it is scaled. */
export function bleed(pixels: Pixels): Pixels {
  const { data, width, height } = pixels;
  if (width * height === 1) return pixels;
  const around = bleed(halved(pixels));
  for (let row = 0, at = 0; row < height; row++) {
    for (let column = 0; column < width; column++, at += 4) {
      if (data[at + 3] !== 0) continue;
      const from = ((row >> 1) * around.width + (column >> 1)) * 4;
      for (let part = 0; part < 3; part++) data[at + part] = around.data[from + part] as number;
    }
  }
  return pixels;
}

const [WHITE, DARK_GREY] = [255, 64];
const LIGHT = 200;

/** The grey that a picture stands out against: white, unless the picture is itself nearly white. */
export function groundFor({ data }: Pixels): number {
  let [light, weight] = [0, 0];
  for (let at = 0; at < data.length; at += 4) {
    light += (data[at + 1] as number) * (data[at + 3] as number);
    weight += data[at + 3] as number;
  }
  return light > LIGHT * weight ? DARK_GREY : WHITE;
}

/** Gives every clear pixel the ground's colour, in place. */
export function grounded(pixels: Pixels): Pixels {
  const [{ data }, ground] = [pixels, groundFor(pixels)];
  for (let at = 0; at < data.length; at += 4) {
    if (data[at + 3] === 0) data[at] = data[at + 1] = data[at + 2] = ground;
  }
  return pixels;
}
