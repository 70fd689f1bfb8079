import { greatest, max, sum } from 'd3-array';
import { fullRect, type Rect } from '../render/geometry.ts';
import { areaOf, type Box, type Boxes, clippersOf } from './boxes.ts';
import { pixelRatioOf } from './canvas.ts';
import { isInline, isOutOfFlow, lineageOf, type Scene, type SceneElement, sets, styleOf } from './scene.ts';
import { MOVES } from './windows.ts';

const STEP = 0.92;
/** Text is never made smaller than this share of its size or, if it is huge, than this many CSS pixels. */
const SMALLEST = { share: 0.4, pixels: 48 };
const MAX_STEPS = 60;
/** In pixels, for rounding. */
const TOLERANCE = 1.5;
/** A font is taller than its letters, by about this share above them and again below. */
export const LEADING = 0.25;

/** Text that does not fit: by how much, and the elements whose slots could give way. */
interface Overflow {
  key: string;
  amount: number;
  culprits: SceneElement[];
}

/** An element with the inline elements whose text is in its lines. */
const withInline = (element: SceneElement): SceneElement[] => [
  element,
  ...element.children.flatMap((child) => (typeof child !== 'string' && isInline(child) ? withInline(child) : [])),
];

/** The slots whose text is in an element's lines. */
export const slotsShownIn = (element: SceneElement): string[] => withInline(element).flatMap(({ slots }) => slots);

const textIn = (element: SceneElement): string =>
  withInline(element)
    .flatMap(({ children }) => children.filter((child) => typeof child === 'string'))
    .join('');

/** NaN unless the element sets its font size itself, in pixels. */
const pixelSizeOf = (element: SceneElement) => Number(/^([\d.]+)px$/.exec(styleOf(element, 'font-size') ?? '')?.[1]);

const smallestShareOf = (element: SceneElement) =>
  Math.min(SMALLEST.share, SMALLEST.pixels / pixelSizeOf(element) || 1);

/** How far a run may reach past its box. With loose lines that is little below, or the last would touch what is there. */
function slackOf(element: SceneElement, run: Rect, { graphic }: Scene) {
  const pitch = Number(styleOf(element, 'line-height')) * pixelSizeOf(element) * pixelRatioOf(graphic);
  const overhang = pitch ? Math.max(0, run.height - pitch) / 2 + run.height * 0.05 : Number.POSITIVE_INFINITY;
  return { above: run.height * LEADING, below: Math.min(run.height * LEADING, overhang) };
}

function excess(inner: Rect, outer: Rect, slack = { above: 0, below: 0 }): number {
  const across = Math.max(outer.x - inner.x, inner.x + inner.width - outer.x - outer.width);
  const down = Math.max(outer.y - inner.y - slack.above, inner.y + inner.height - outer.y - outer.height - slack.below);
  return Math.max(0, across - TOLERANCE) + Math.max(0, down - TOLERANCE);
}

/** How many characters `line-clamp` or `text-overflow` left out. */
function elided({ element, runs }: Box): number {
  const lengthOf = (text: string) => text.replace(/[\s\p{Cf}…]/gu, '').length;
  if (!runs.some(({ text }) => text.includes('…'))) return 0;
  return Math.max(0, lengthOf(textIn(element)) - sum(runs, ({ text }) => lengthOf(text)));
}

function overflowsIn(scene: Scene, boxes: Boxes): Overflow[] {
  const texts = [...boxes.values()].filter(({ runs }) => runs.some(({ text }) => text.trim()));
  const flexible = texts.filter(
    ({ element }) => slotsShownIn(element).length > 0 && styleOf(element, 'text-fit') !== 'none',
  );
  const ofLines = flexible.map((box) => {
    const edges = [box, ...clippersOf(box.element).flatMap((each) => boxes.get(each) ?? [])].map(
      ({ bounds }) => bounds,
    );
    const past = [...edges, fullRect(scene.graphic)].flatMap((edge) =>
      box.runs.map((run) => (run.text.trim() ? excess(run, edge, slackOf(box.element, run, scene)) : 0)),
    );
    return { key: `lines ${box.element.index}`, amount: (max(past) ?? 0) + elided(box), culprits: [box.element] };
  });

  /** The element, and each around it that its size can push open. */
  const pushed = (element: SceneElement): SceneElement[] =>
    element.parent && !isOutOfFlow(element) ? [element, ...pushed(element.parent)] : [element];
  const ofBoxes = [...new Set(texts.flatMap(({ element }) => lineageOf(element)))].flatMap((element) => {
    const [box, around] = [boxes.get(element), element.parent && boxes.get(element.parent)];
    if (!box || !around || isOutOfFlow(element) || sets(element.style, MOVES)) return [];
    const culprits = flexible.map((each) => each.element).filter((each) => pushed(each).includes(around.element));
    return { key: `box ${element.index}`, amount: excess(box.bounds, around.bounds), culprits };
  });
  return [...ofLines, ...ofBoxes].filter(({ amount, culprits }) => amount > 0 && culprits.length > 0);
}

/** Returns a function that sets how large an element's text is, as a share of what its CSS says. */
function resizerOf(holder: SceneElement): (share: number) => void {
  const originals = withInline(holder).map((element) => ({ element, style: element.style }));
  return (share) => {
    for (const { element, style } of originals) {
      const isSize = (property: string) => property === 'font' || property === 'font-size';
      const scaled = style.map((each) => {
        // Any other length in ems follows by itself.
        const lengths = element === holder && isSize(each.property) ? /[\d.]+(?=px|r?em|%)/ : /[\d.]+(?=px|rem)/;
        if (!isSize(each.property) && each.property !== 'line-height') return each;
        return { ...each, value: each.value.replace(lengths, (amount) => (Number(amount) * share).toFixed(3)) };
      });
      const inherits = element === holder && !style.some(({ property }) => isSize(property));
      const size = { property: 'font-size', value: `${share.toFixed(3)}em`, important: false, line: element.line };
      element.style = inherits ? [...scaled, size] : scaled;
    }
  };
}

/**
 * Shrinks slots' text, the largest first, until it fits its boxes. It changes the scene's styles, and resolves to the
 * elements whose text still does not fit. `measure` lays the scene out as it then is, without its animations.
 */
export async function fitText(scene: Scene, measure: () => Promise<Boxes>): Promise<SceneElement[]> {
  let boxes = await measure();
  const first = overflowsIn(scene, boxes);
  if (first.length === 0) return [];
  const sizes = new Map(
    first
      .flatMap(({ culprits }) => culprits)
      .map((each) => [each, { share: 1, least: smallestShareOf(each), resize: resizerOf(each) }]),
  );

  // An overflow that the smallest text has too, as from a negative margin, is part of the design.
  for (const { resize, least } of sizes.values()) resize(least);
  const smallest = new Map(overflowsIn(scene, await measure()).map(({ key, amount }) => [key, amount]));
  for (const { resize } of sizes.values()) resize(1);
  const meant = first.filter(({ key, amount }) => key.startsWith('box') && (smallest.get(key) ?? 0) > amount - 0.5);
  const left = () => overflowsIn(scene, boxes).filter(({ key }) => !meant.some((each) => each.key === key));

  const inkOf = (element: SceneElement) => sum(boxes.get(element)?.runs ?? [], areaOf);
  const hasRoom = (element: SceneElement) =>
    (sizes.get(element)?.share ?? 0) * STEP >= (sizes.get(element)?.least ?? 1);
  for (let step = 0; step < MAX_STEPS; step++) {
    const chosen = new Set(left().flatMap(({ culprits }) => greatest(culprits.filter(hasRoom), inkOf) ?? []));
    if (chosen.size === 0) break;
    for (const [element, size] of sizes) {
      if (!chosen.has(element)) continue;
      size.share *= STEP;
      size.resize(size.share);
    }
    boxes = await measure();
  }

  const stuck = () => [...new Set(left().flatMap(({ culprits }) => greatest(culprits, inkOf) ?? []))];
  if (stuck().length === 0) return [];
  // Breaking a word is the last resort.
  for (const { style, line } of stuck())
    style.push({ property: 'overflow-wrap', value: 'anywhere', important: false, line });
  boxes = await measure();
  return stuck();
}
