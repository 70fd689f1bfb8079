import type { MeasuredNode, Node } from '@takumi-rs/core';
import { sum } from 'd3-array';
import { fullRect } from '../../domain/render/geometry.ts';
import { type Box, type Boxes, boundsOf, cornersOf } from '../../domain/templates/boxes.ts';
import { pixelRatioOf, viewportOf } from '../../domain/templates/canvas.ts';
import { requireAffordable } from '../../domain/templates/effects.ts';
import { fitText } from '../../domain/templates/fit.ts';
import type { Graphic } from '../../domain/templates/graphic.ts';
import { requireAtMost } from '../../domain/templates/limits.ts';
import { isInline, type Scene, type SceneElement, sceneOf } from '../../domain/templates/scene.ts';
import { aimAtFaces } from './aim.ts';
import { posesSheetOf, stylesheetOf, TAKUMI_TIME_MS } from './css.ts';
import { fontsFor, type GraphicFiles, type SceneFonts } from './fonts.ts';
import { logoGroundOf } from './logo.ts';
import { canvasNode, nodeOf, type Style } from './nodes.ts';
import { requireSupported } from './support.ts';
import { takumi } from './takumi.ts';

/** A graphic that has passed its checks, with its text fitted. */
export interface Layout {
  scene: Scene;
  /** The elements whose text does not fit, even at its smallest. */
  overflowing: SceneElement[];
  /** Where everything is at a time in seconds, or with none, where it is without its animations. */
  boxesAt(seconds?: number): Promise<Boxes>;
  /** What Takumi needs to draw it. */
  optionsAt(seconds: number): SceneFonts & { css: string[]; devicePixelRatio: number; timeMs: number };
}

/** Layout needs only a picture's size, so none is read. */
function emptyPicture({ media }: SceneElement): Node {
  const { width = 1, height = 1 } = media?.picture ?? {};
  return { type: 'image', src: `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}"/>` };
}

/** Takumi's boxes have no names. So each element is stretched by a tiny amount of its own, which then identifies it. */
const MARK = 2 ** -13;
const marked = ({ index }: SceneElement): Style => ({
  transform: `scaleX(${1 + (index + 1) * MARK})`,
  rotate: '0deg',
  scale: '1',
});

/** The element of each measured node, in the order of a walk. Undefined for a box that Takumi added around text. */
function ownersOf(node: MeasuredNode, outerScale: number, elements: SceneElement[]): (SceneElement | undefined)[] {
  const [scale] = node.transform;
  const owner = elements[Math.round((scale / outerScale - 1) / MARK) - 1];
  return [owner, ...node.children.flatMap((child) => ownersOf(child, scale, elements))];
}

const countOf = (node: MeasuredNode): number => 1 + sum(node.children, countOf);

function boxesOf(top: MeasuredNode, owners: (SceneElement | undefined)[]): Boxes {
  const boxes: Box[] = [];
  let walked = 0;
  function walk({ width, height, transform: matrix, runs, children }: MeasuredNode, around?: Box): void {
    const element = owners[walked++];
    let box = around;
    if (element && !isInline(element)) {
      box = {
        element,
        width,
        height,
        matrix,
        bounds: boundsOf(cornersOf(fullRect({ width, height }), matrix)),
        runs: [],
      };
      boxes.push(box);
    }
    for (const run of runs) box?.runs.push({ text: run.text, ...boundsOf(cornersOf(run, matrix)) });
    for (const child of children) walk(child, box);
  }
  walk(top);
  return new Map(boxes.sort((a, b) => a.element.index - b.element.index).map((box) => [box.element, box]));
}

/** Checks a graphic, and lays it out. It draws nothing, and unless it is `toDraw`, reads no picture but the logo. */
export async function layOut(graphic: Graphic, files: GraphicFiles, { toDraw = false } = {}): Promise<Layout> {
  const scene = sceneOf(graphic, await logoGroundOf(graphic, files));
  requireAffordable(scene);
  const [fonts, engine] = await Promise.all([fontsFor(scene, files), takumi(), requireSupported(scene.declarations)]);
  const { width, height } = graphic;
  const devicePixelRatio = pixelRatioOf(graphic);
  const treeWith = (style?: typeof marked) =>
    canvasNode(nodeOf(scene.elements[0] as SceneElement, { media: emptyPicture, style }), { ...viewportOf(graphic) });
  const options = { ...fonts, devicePixelRatio, timeMs: TAKUMI_TIME_MS };
  const measure = (tree: Node, css: string[]) => engine.measure(tree, { ...options, width, height, css });

  const tree = treeWith();
  const ownersWith = async (css: string[]) => ownersOf(await measure(treeWith(marked), css), 1, scene.elements);
  const owners = await ownersWith([stylesheetOf(scene)]);
  async function boxesWith(css: string[]): Promise<Boxes> {
    const measured = await measure(tree, css);
    // Takumi may add or drop a box around text that wraps otherwise.
    const boxes = boxesOf(measured, countOf(measured) === owners.length ? owners : await ownersWith(css));
    for (const { element, bounds } of boxes.values())
      requireAtMost(
        Math.max(bounds.width, bounds.height) / devicePixelRatio,
        'boxPixels',
        'pixels in one box',
        element.line,
      );
    return boxes;
  }

  const overflowing = await fitText(scene, () => boxesWith([stylesheetOf(scene)]));
  if (toDraw) await aimAtFaces(scene, () => boxesWith([stylesheetOf(scene)]), files);
  const fitted = stylesheetOf(scene);
  const cssAt = (seconds?: number) => (seconds === undefined ? [fitted] : [fitted, posesSheetOf(scene, seconds)]);
  return {
    scene,
    overflowing,
    boxesAt: (seconds) => boxesWith(cssAt(seconds)),
    optionsAt: (seconds) => ({ ...options, css: cssAt(seconds) }),
  };
}
