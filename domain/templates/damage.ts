import { max, sum } from 'd3-array';
import { fullRect, intersection, type Rect } from '../render/geometry.ts';
import type { Size } from '../render/input.ts';
import { changedBetween } from './animation.ts';
import { areaOf, type Box, type Boxes, boxAround, clippersOf, grown, unionOf } from './boxes.ts';
import { pixelRatioOf } from './canvas.ts';
import { FILTERS, reachOf } from './effects.ts';
import { everyDeclarationOf, lineageOf, type Scene, type SceneElement, sets, subtreeOf } from './scene.ts';
import { carriersOf, edgesAreHidden, MOVES } from './windows.ts';

/** The properties that each element changes from one moment to the next. */
export type Changes = ReadonlyMap<SceneElement, string[]>;

/** Each rectangle costs a pass over the whole scene, which is worth about this many pixels. */
const PASS_PIXELS = 40_000;
const MAX_RECTS = 6;

export function changesBetween({ elements }: Scene, earlier: number, later: number): Changes {
  const changes = elements.map(
    (element) => [element, element.animations.flatMap((each) => changedBetween(each, earlier, later))] as const,
  );
  return new Map(changes.filter(([, properties]) => properties.length > 0));
}

/** On the canvas, with its edges on chroma samples. */
export function aligned(rect: Rect, canvas: Size): Rect {
  const [x, y] = [2 * Math.floor(rect.x / 2), 2 * Math.floor(rect.y / 2)];
  const [right, bottom] = [2 * Math.ceil((rect.x + rect.width) / 2), 2 * Math.ceil((rect.y + rect.height) / 2)];
  return intersection({ x, y, width: right - x, height: bottom - y }, fullRect(canvas));
}

const overlap = (a: Rect, b: Rect) => areaOf(intersection(a, b)) > 0;

/** Merges rectangles into a few that do not overlap, and that cover little more than they did. */
export function merged(rects: Rect[]): Rect[] {
  const kept: Rect[] = [];
  for (let rect of rects.filter(areaOf)) {
    const joins = (other: Rect) =>
      overlap(rect, other) || areaOf(unionOf([rect, other])) < areaOf(rect) + areaOf(other) + PASS_PIXELS;
    for (let at = kept.findIndex(joins); at >= 0; at = kept.findIndex(joins))
      rect = unionOf([rect, ...kept.splice(at, 1)]);
    kept.push(rect);
  }
  return kept.length > MAX_RECTS ? [unionOf(kept)] : kept;
}

/** The part of a rectangle that the boxes around an element let show. */
export const clipped = (rect: Rect, element: SceneElement, boxes: Boxes): Rect =>
  clippersOf(element).reduce((left, each) => intersection(left, boxes.get(each)?.bounds ?? left), rect);

const sameBox = (a: Box | undefined, b: Box | undefined) =>
  JSON.stringify([a?.matrix, a?.width, a?.height, a?.runs]) ===
  JSON.stringify([b?.matrix, b?.width, b?.height, b?.runs]);

/**
 * Returns a function that finds the parts of the canvas to draw again, but for the own changes of some elements that
 * it ignores. It may give too much, but never too little.
 */
export function damageFinder({ elements, graphic }: Scene, windows: SceneElement[]) {
  const ratio = pixelRatioOf(graphic);
  const traits = elements.map((element) => ({
    reach: reachOf(element),
    // Text's shadows and strokes are inherited.
    textReach: sum(lineageOf(element), (each) => reachOf(each, /text-(shadow|stroke)/)),
    filterReach: sum(lineageOf(element.parent), (each) => reachOf(each, /^filter$/)),
    subtree: element.animations.length > 0 || sets(everyDeclarationOf(element), FILTERS) ? subtreeOf(element) : [],
  }));
  const filtered = elements.filter((each) => reachOf(each, /backdrop-filter/) > 0);
  const carried = new Map(windows.flatMap((window) => carriersOf(window).map((each) => [each, window] as const)));

  /** All that an element draws itself. */
  function inkOf(element: SceneElement, boxes: Boxes): Rect[] {
    const [box, own] = [boxAround(element, boxes), traits[element.index]];
    if (!box || !own) return [];
    const [a, b, c, d] = box.matrix;
    const scale = ratio * (max([Math.abs(a) + Math.abs(c), Math.abs(b) + Math.abs(d)]) ?? 1);
    // Letters may reach past their line, and a list's markers lie outside their item.
    const overhang = (run: Rect) => Math.min(run.height * (element.tag === 'li' ? 2 : 0.4), 600 * scale);
    const lines = box.runs.map((run) => grown(run, overhang(run) + own.textReach * scale));
    const ink = clipped(grown(unionOf([box.bounds, ...lines]), own.reach * scale + 2), element, boxes);
    return areaOf(ink) > 0 ? [grown(ink, own.filterReach * Math.max(ratio, scale) + 1)] : [];
  }

  return (changes: Changes, before: Boxes, after: Boxes, ignored: ReadonlySet<SceneElement>): Rect[] => {
    const isUnseen = (element: SceneElement) => {
      if (ignored.has(element)) return true;
      const window = carried.get(element);
      const onlyMoves = (changes.get(element) ?? []).every((property) => MOVES.test(property));
      return window && onlyMoves && [before, after].every((boxes) => edgesAreHidden(window, boxes, graphic));
    };
    const animated = [...changes.keys()]
      .filter((each) => !isUnseen(each))
      .flatMap((each) => traits[each.index]?.subtree ?? []);
    const moved = elements.filter((each) => !sameBox(before.get(each), after.get(each)) && !isUnseen(each));
    const inks = [...new Set([...animated, ...moved])].flatMap((each) => [
      ...inkOf(each, before),
      ...inkOf(each, after),
    ]);
    let rects = merged(inks.map((ink) => aligned(ink, graphic)));

    // A backdrop's blur reads the pixels around it, so it is drawn whole or not at all.
    const blurs = filtered.flatMap((each) => {
      const parts = traits[each.index]?.subtree.flatMap((part) => inkOf(part, after)) ?? [];
      return parts.length > 0 ? [aligned(unionOf(parts), graphic)] : [];
    });
    const isTouched = (blur: Rect) => rects.some((rect) => overlap(rect, blur));
    for (let at = blurs.findIndex(isTouched); at >= 0; at = blurs.findIndex(isTouched))
      rects = merged([...rects, ...blurs.splice(at, 1)]);
    return rects;
  };
}
