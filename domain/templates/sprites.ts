import { greatest, max } from 'd3-array';
import { fullRect, type Rect } from '../render/geometry.ts';
import { areaOf, type Box, type Boxes, boundsOf, cornersOf, grown, inverseOf, transformed } from './boxes.ts';
import { pixelRatioOf } from './canvas.ts';
import { reachOf, recolouringOf } from './effects.ts';
import { everyDeclarationOf, lineageOf, type Scene, type SceneElement, sets, subtreeOf } from './scene.ts';
import { MOVES } from './windows.ts';

/*
 * A sprite is an element that only moves or fades. It is drawn once, alone, and then mixed into each frame. What lies
 * above it is found as for a window: by drawing the scene with a black plate in its place, and again with a white one.
 */

export interface Sprite {
  element: SceneElement;
  /** All that it draws, from its own top left corner and without its transform. */
  ink: Rect;
  /** The most that it is ever enlarged. */
  scale: number;
}

const MAX_PIXELS = 8e6;

const scaleOf = ({ matrix: [a, b, c, d] }: Box) => Math.max(Math.hypot(a, b), Math.hypot(c, d));

function onlyMovesOrFades(element: SceneElement, { elements }: Scene): boolean {
  const animated = element.animations.flatMap(({ steps }) => steps.flatMap(({ declarations }) => declarations));
  const isPlain = (each: SceneElement) =>
    each.media?.kind !== 'video' &&
    !sets(everyDeclarationOf(each), /^visibility$/) &&
    !each.style.some(({ value }) => value === 'fixed');
  return (
    animated.length > 0 &&
    animated.every(({ property }) => MOVES.test(property) || /^(opacity|animation-timing-function)$/.test(property)) &&
    subtreeOf(element).every((each) => isPlain(each) && (each === element || each.animations.length === 0)) &&
    lineageOf(element.parent).every(
      (each) => isPlain(each) && !sets(each.style, /^opacity$|mask/) && !sets(everyDeclarationOf(each), /filter$/),
    ) &&
    !recolouringOf(element.parent ?? element, elements)
  );
}

/** A box of flat colours, with nothing in it. */
export const isPlainShape = (element: SceneElement): boolean =>
  element.children.length === 0 &&
  !element.media &&
  reachOf(element) === 0 &&
  !element.style.some(({ value }) => /gradient\(/i.test(value));

/** The elements that could be sprites over some frames. */
export function spritesIn(scene: Scene, frames: Boxes[]): Sprite[] {
  if (scene.graphic.transparent) return [];
  const ratio = pixelRatioOf(scene.graphic);
  return scene.elements.flatMap((element) => {
    if (!element.parent || element.svg || !onlyMovesOrFades(element, scene)) return [];
    const boxes = greatest(frames, (each) => {
      const [a = 0, b = 0, c = 0, d = 0] = each.get(element)?.matrix ?? [];
      return Math.abs(a * d - b * c);
    });
    const box = boxes?.get(element);
    const keepsSize = (each: Boxes) =>
      each.get(element)?.width === box?.width && each.get(element)?.height === box?.height;
    if (!boxes || !box || !frames.every(keepsSize)) return [];

    const inverse = inverseOf(box.matrix);
    const parts = subtreeOf(element);
    const corners = parts
      .flatMap((part) => boxes.get(part) ?? [])
      .flatMap((part) => [
        ...cornersOf(fullRect(part), part.matrix),
        ...part.runs.flatMap((run) => cornersOf(grown(run, run.height / 2))),
      ]);
    const reach = (max(parts, (part) => reachOf(part)) ?? 0) + reachOf(element, /filter$/) * Number(parts.length > 1);
    const inherited = max(lineageOf(element.parent), (each) => reachOf(each, /text-(shadow|stroke)/)) ?? 0;
    const ink = grown(boundsOf(corners.map((corner) => transformed(inverse, corner))), (reach + inherited) * ratio + 3);
    const scale = max(frames, (each) => scaleOf(each.get(element) as Box)) ?? 1;
    return areaOf(ink) * scale ** 2 < MAX_PIXELS && scale > 0.1 ? [{ element, ink, scale }] : [];
  });
}
