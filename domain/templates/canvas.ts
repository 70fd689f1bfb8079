import type { Size } from '../render/input.ts';

/** A template is laid out with the canvas's shorter side as this many CSS pixels, whatever the size of the video. */
const SHORTER_SIDE = 1080;

/** Pixels of the video for each CSS pixel. */
export const pixelRatioOf = ({ width, height }: Size): number => Math.min(width, height) / SHORTER_SIDE;

export function viewportOf(canvas: Size): Size {
  const ratio = pixelRatioOf(canvas);
  return { width: canvas.width / ratio, height: canvas.height / ratio };
}

/** Phone apps lay their own name, caption and buttons over a vertical video. */
const SAFE_MARGINS = {
  tall: { top: 0.12, right: 0.06, bottom: 0.2, left: 0.06 },
  wide: { top: 0.05, right: 0.05, bottom: 0.05, left: 0.05 },
};

/** How far from each edge text should stay, in the canvas's own units. */
export function safeMarginsOf({ width, height }: Size): Record<'top' | 'right' | 'bottom' | 'left', number> {
  const { top, right, bottom, left } = SAFE_MARGINS[height > width * 1.3 ? 'tall' : 'wide'];
  return { top: top * height, right: right * width, bottom: bottom * height, left: left * width };
}

const SHAPES = ['9:16', '1:1', '16:9', '4:5', '4:3', '3:4', '2:3', '3:2', '21:9'];

/** As people say it: a familiar ratio, or else the size. */
export function shapeOf({ width, height }: Size): string {
  const fits = (shape: string) => {
    const [across = 1, down = 1] = shape.split(':').map(Number);
    return Math.abs((width * down) / (height * across) - 1) < 0.02;
  };
  return SHAPES.find(fits) ?? `${width}×${height}`;
}
