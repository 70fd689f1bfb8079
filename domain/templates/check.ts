import { greatest, sum } from 'd3-array';
import { fullRect, intersection, type Rect } from '../render/geometry.ts';
import type { Size } from '../render/input.ts';
import { quoted } from '../words.ts';
import { areaOf, type Box, type Boxes } from './boxes.ts';
import { safeMarginsOf } from './canvas.ts';
import { coverageOf, isOpaque, type PaintOrder, paintOrderOf } from './covering.ts';
import { clipped } from './damage.ts';
import { LEADING, slotsShownIn } from './fit.ts';
import { entersTooLate, type Moment, restingMoments } from './moments.ts';
import { lineageOf, type Scene, type SceneElement } from './scene.ts';

/** What is needed of a graphic that has been laid out. */
interface LaidOut {
  scene: Scene;
  overflowing: SceneElement[];
  boxesAt(seconds?: number): Promise<Boxes>;
}

export interface LayoutReport {
  /** Each names a slot and not its value, so rows with the same fault give the same words. */
  problems: string[];
  /** The moment at which the most text can be read, in seconds. */
  fullest: number;
}

/** Text at one moment. `lines` are the rectangles of its letters. */
interface Text {
  box: Box;
  lines: Rect[];
}

/** Less than this much of a letter does not count as covered. */
const MIN_LETTERS = 0.5;
/** Of a line's height. */
const RULE_SHARE = 0.25;
/** A box that hides all of a text, and fills this share of the canvas, is the next scene. */
const SCENE_SHARE = 0.4;
/** Of the canvas's shorter side. */
const TOLERANCE = 0.01;

const isSceneSized = ({ bounds }: Box, canvas: Size) => areaOf(bounds) > SCENE_SHARE * areaOf(canvas);

/** A line such as a strike-through, under which text can still be read. */
const isRule = ({ width, height }: Box, lines: Rect[]) =>
  lines.every((line) => Math.min(width, height) < RULE_SHARE * line.height);

const wordsOf = ({ runs }: Box) => runs.map(({ text }) => text.trim()).join(' ');

/** Text is checked if it has words or figures, unless `aria-hidden` marks it as decoration. */
const isRead = (box: Box) =>
  /[\p{L}\p{N}]/u.test(wordsOf(box)) &&
  !lineageOf(box.element).some(({ attributes }) => attributes['aria-hidden'] === 'true');

const linesOf = ({ runs }: Box): Rect[] =>
  runs
    .filter((run) => run.text.trim() && run.width >= 1 && run.height >= 1)
    .map(({ x, y, width, height }) => ({ x, width, y: y + height * LEADING, height: height * (1 - 2 * LEADING) }));

function nameOf(box: Box): string {
  const [slot] = slotsShownIn(box.element);
  return slot ? `{{${slot}}}` : quoted(wordsOf(box), 30);
}

/** A button or a badge is known by the text in it. */
function nameOfCover({ element }: Box, texts: Text[]): string {
  const label = texts.find(({ box }) => lineageOf(box.element).includes(element));
  return `${label ? nameOf(label.box) : element.media ? 'the picture' : 'the box'} on line ${element.line}`;
}

function sidesPassed(lines: Rect[], canvas: Size): string[] {
  const margins = safeMarginsOf(canvas);
  const distances = ({ x, y, width, height }: Rect) => ({
    top: y,
    bottom: canvas.height - y - height,
    left: x,
    right: canvas.width - x - width,
  });
  const slack = TOLERANCE * Math.min(canvas.width, canvas.height);
  const sides = ['top', 'bottom', 'left', 'right'] as const;
  return sides.filter((side) => lines.some((line) => distances(line)[side] < margins[side] - slack));
}

function collide(one: Text, other: Text): boolean {
  const [turn = 0, otherTurn = 0] = [one, other].map(({ box: { matrix } }) => Math.atan2(matrix[1], matrix[0]));
  // The upright rectangles around two lines that are tilted together overlap, though their letters do not.
  if (turn !== 0 && Math.abs(turn - otherTurn) < 0.001) return false;
  // A copy of the text behind it is an outline or an echo, and covers nothing.
  if (wordsOf(one.box) === wordsOf(other.box)) return false;
  return one.lines.some((line) =>
    other.lines.some((each) => {
      const { width, height } = intersection(line, each);
      return Math.min(width, height) > 0.3 * Math.min(line.height, each.height);
    }),
  );
}

/** The text that can be seen at a moment, and what is wrong with it. `hidden` is the text that a later scene lies over. */
function inspect({ resting }: Moment, boxes: Boxes, order: PaintOrder, canvas: Size) {
  const atRest = [...boxes.values()].filter(({ element }) => resting.has(element));
  const shownOf = ({ box, lines }: Text) =>
    lines.map((line) => intersection(clipped(line, box.element, boxes), fullRect(canvas)));
  const texts = atRest
    .filter(isRead)
    .map((box) => ({ box, lines: linesOf(box) }))
    .filter((text) => sum(shownOf(text), areaOf) > 0);
  const covers = atRest.filter((box) => areaOf(box.bounds) > 0 && isOpaque(box.element));

  const [seen, problems, hidden]: [Text[], string[], Map<SceneElement, string>] = [[], [], new Map()];
  const named = new Set<string>();
  for (const text of texts) {
    const { box, lines } = text;
    const over = covers
      .filter(({ element }) => (order.box.get(element) ?? 0) > (order.text.get(box.element) ?? 0))
      .filter((cover) => !isRule(cover, lines))
      .map((cover) => ({ cover, ...coverageOf(lines, cover, boxes, canvas) }));
    const covered = ({ cover }: (typeof over)[number]) => `${nameOf(box)} is covered by ${nameOfCover(cover, texts)}`;
    const scene = over.find(({ cover, share }) => share > 0.95 && isSceneSized(cover, canvas));
    if (scene) {
      hidden.set(box.element, covered(scene));
      continue;
    }
    seen.push(text);
    const worst = greatest(over, ({ letters }) => letters);
    if (worst && worst.letters >= MIN_LETTERS) {
      problems.push(covered(worst));
      named.add(nameOf(box));
    }
    const [side] = sidesPassed(lines, canvas);
    const isCut = shownOf(text).some((part, at) => areaOf(part) < 0.9 * areaOf(lines[at] as Rect));
    if (isCut) problems.push(clippedText(box));
    else if (side) problems.push(`${nameOf(box)} is outside the safe area at the ${side}`);
  }

  const uncovered = seen.filter(({ box }) => !named.has(nameOf(box)));
  for (const [index, one] of uncovered.entries())
    for (const other of uncovered.slice(index + 1))
      if (collide(one, other)) problems.push(`${nameOf(one.box)} overlaps ${nameOf(other.box)}`);
  return { seen, hidden, problems };
}

const clippedText = (box: Box) => `${nameOf(box)} does not fit its box`;

/** Finds text that cannot be read, from geometry alone: clipped, covered, outside the safe area, or too late to show. */
export async function checkLayout({ scene, overflowing, boxesAt }: LaidOut): Promise<LayoutReport> {
  const { graphic, elements } = scene;
  const order = paintOrderOf(elements[0] as SceneElement);
  const curtains = [...(await boxesAt()).values()].filter((box) => isOpaque(box.element) && isSceneSized(box, graphic));
  const moments = restingMoments(
    scene,
    curtains.map(({ element }) => element),
  );
  const views = await Promise.all(
    moments.map(async (moment) => {
      const boxes = await boxesAt(moment.time);
      return { time: moment.time, boxes, ...inspect(moment, boxes, order, graphic) };
    }),
  );
  const everSeen = new Set(views.flatMap(({ seen }) => seen.map(({ box }) => box.element)));
  const lost = [...(views[0]?.boxes.values() ?? [])].flatMap((box) => {
    if (overflowing.includes(box.element)) return clippedText(box);
    if (everSeen.has(box.element) || !isRead(box)) return [];
    const covered = views.flatMap(({ hidden }) => hidden.get(box.element) ?? [])[0];
    return (
      covered ?? (entersTooLate(box.element, graphic.seconds) ? `${nameOf(box)} comes in too late to be seen` : [])
    );
  });
  const fullest = greatest(views.toReversed(), ({ seen }) => sum(seen, ({ box }) => wordsOf(box).length));
  return {
    problems: [...new Set([...lost, ...views.flatMap(({ problems }) => problems)])],
    fullest: fullest?.time ?? 0,
  };
}
