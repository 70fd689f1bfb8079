import { sum } from 'd3-array';
import { list } from 'postcss';
import { fullRect, type Rect } from '../render/geometry.ts';
import type { Size } from '../render/input.ts';
import { type Box, type Boxes, clippersOf, cornersOf, inverseOf, type Point, transformed } from './boxes.ts';
import { pixelRatioOf } from './canvas.ts';
import { recolouringOf } from './effects.ts';
import { everyDeclarationOf, lineageOf, type Scene, type SceneElement, sets, styleOf } from './scene.ts';

/*
 * A window is a box whose picture the engine does not draw. It draws the box black, and again in a pure colour, and the
 * difference says how much of the picture shows at each pixel, through any mask, fade or text above it. The picture is
 * then added by that much. So a video plays, or a photo zooms, with nothing around it drawn again.
 */

export const MOVES = /^(transform|translate|rotate|scale)$/;
const PAINTS = /^(border|outline|box-shadow|clip-path|mask|background|overflow|padding|filter)/;
/** A photo that moves for less is not worth drawing all around it twice. */
const MIN_MOVING_SECONDS = 1.5;
const MAX_WINDOWS = 6;

const fitOf = (element: SceneElement) =>
  styleOf(element, 'object-fit') ?? (element.tag === 'video' ? 'contain' : 'fill');
export const fillsItsBox = (element: SceneElement): boolean => /cover|fill/.test(fitOf(element));

function movingSeconds(element: SceneElement): number {
  const moving = lineageOf(element)
    .flatMap(({ animations }) => animations)
    .filter(({ steps }) => steps.some(({ declarations }) => sets(declarations, MOVES)));
  return sum(moving, ({ duration, iterations }) => duration * iterations);
}

/** Every video, and the opaque photos that move for long. */
export function windowsOf({ elements }: Scene): SceneElement[] {
  const videos = elements.filter(({ media }) => media?.kind === 'video');
  const photos = elements.filter(
    (each) =>
      each.media?.kind === 'image' &&
      !each.media.picture?.alpha &&
      fillsItsBox(each) &&
      movingSeconds(each) >= MIN_MOVING_SECONDS &&
      !recolouringOf(each, elements),
  );
  return [...videos, ...photos].slice(0, MAX_WINDOWS);
}

/** The window, and the wrappers that hold nothing else. Moving one of them moves only the picture. */
export function carriersOf(element: SceneElement): SceneElement[] {
  if (sets(everyDeclarationOf(element), PAINTS)) return [];
  const { parent } = element;
  const alone = parent?.children.every((child) => child === element || (typeof child === 'string' && !child.trim()));
  return [element, ...(parent && alone ? carriersOf(parent) : [])];
}

/** Whether a window's edges are all out of sight, past the canvas or past a box that cuts it off. */
export function edgesAreHidden(window: SceneElement, boxes: Boxes, canvas: Size): boolean {
  const box = boxes.get(window);
  if (!box || !fillsItsBox(window)) return false;
  const inverse = inverseOf(box.matrix);
  const isInside = (corner: Point) => {
    const [x, y] = transformed(inverse, corner);
    return x > -0.1 && y > -0.1 && x < box.width + 0.1 && y < box.height + 0.1;
  };
  const clips = clippersOf(window).flatMap((each) => boxes.get(each) ?? []);
  const openings = [cornersOf(fullRect(canvas)), ...clips.map((clip) => cornersOf(fullRect(clip), clip.matrix))];
  return openings.some((corners) => corners.every(isInside));
}

const KEYWORDS: Record<string, string> = { left: '0%', top: '0%', center: '50%', right: '100%', bottom: '100%' };

/** Where the whole of a box's picture lies, from the box's corner, by its `object-fit` and `object-position`. */
export function pictureRectOf(box: Box, canvas: Size): Rect {
  const { element } = box;
  const ratio = pixelRatioOf(canvas);
  const { width = 1, height = 1 } = element.media?.picture ?? {};
  const scales = [box.width / width, box.height / height];
  const scale = {
    cover: Math.max(...scales),
    contain: Math.min(...scales),
    none: ratio,
    'scale-down': Math.min(ratio, ...scales),
  }[fitOf(element)];
  const size =
    scale === undefined ? { width: box.width, height: box.height } : { width: width * scale, height: height * scale };

  const [first = 'center', second = 'center'] = list.space(styleOf(element, 'object-position') ?? 'center');
  const [across, down] = /top|bottom/.test(first) || /left|right/.test(second) ? [second, first] : [first, second];
  const offset = (word: string, spare: number) => {
    const length = KEYWORDS[word] ?? word;
    return (Number.parseFloat(length) || 0) * (length.endsWith('%') ? spare / 100 : ratio);
  };
  return { ...size, x: offset(across, box.width - size.width), y: offset(down, box.height - size.height) };
}
