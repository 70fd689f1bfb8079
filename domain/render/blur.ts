import { clamp } from '../numbers.ts';
import { effectsOf, type MediaItem, type Region } from '../timeline/timeline.ts';
import { boundingBox, crop } from './geometry.ts';
import { decimal, type Graph, pixelFormat } from './graph.ts';
import type { Size } from './input.ts';

/** A region is averaged down to this many cells across its shorter side, which is too few to keep a face or a word. */
const CELLS = 3;
/** Of the picture's shorter side. Smaller cells would leave the text in a thin strip readable. */
const MIN_CELL = 0.04;

function blurRegion(graph: Graph, stream: string, { x, y, width, height }: Region, size: Size): string {
  const pixels = { x: x * size.width, y: y * size.height, width: width * size.width, height: height * size.height };
  const box = boundingBox([pixels], size);
  const side = Math.min(size.width, size.height);
  const cell = clamp(Math.min(box.width, box.height) / CELLS, MIN_CELL * side, 3 * MIN_CELL * side);
  const cells = (length: number) => Math.max(2, Math.round(length / cell));
  const [whole, part] = [graph.label(), graph.label()];
  graph.split(stream, [whole, part]);
  const patch = graph.pipe(
    [part],
    [
      crop(box),
      // With no alpha, nothing sharp can show through the patch.
      'format=yuv444p',
      `scale=${cells(box.width)}:${cells(box.height)}:flags=area`,
      `scale=${box.width}:${box.height}:flags=bicubic`,
      `gblur=sigma=${decimal(cell / 3)}`,
      pixelFormat(false),
    ],
  );
  return graph.pipe([whole, patch], [`overlay=${box.x}:${box.y}`]);
}

/** Blurs an item's regions in its source, before it is placed, so that they stay on what they hide through any crop or zoom. */
export const withBlurs = (graph: Graph, stream: string, item: MediaItem, size: Size): string =>
  effectsOf(item, 'blur').reduce((blurred, { region }) => blurRegion(graph, blurred, region, size), stream);

/** A clip runs on under the next one's transition. If both play one file, it must hide what the next one hides. */
export const hidingWhat = (next: MediaItem, clip: MediaItem): MediaItem =>
  next.asset === clip.asset ? { ...clip, effects: [...(clip.effects ?? []), ...effectsOf(next, 'blur')] } : clip;
