import { mean, sum } from 'd3-array';
import { fullRect, intersection, type Rect } from '../render/geometry.ts';
import { areaOf, type Box, type Boxes, boundsOf, cornersOf, grown, unionOf } from './boxes.ts';
import { paintOrderOf } from './covering.ts';
import { aligned, type Changes, clipped, damageFinder, merged } from './damage.ts';
import { lineageOf, type Scene, type SceneElement, subtreeOf } from './scene.ts';
import { isPlainShape, type Sprite, spritesIn } from './sprites.ts';
import { windowsOf } from './windows.ts';

/** Where everything is in a frame, and what is animated otherwise than in the frame before. */
export interface Instant {
  seconds: number;
  boxes: Boxes;
  changes: Changes;
}

/** What is mixed into a frame after Takumi has drawn the rest: a window, or a sprite. */
export interface Layer {
  element: SceneElement;
  sprite?: Sprite;
  /** Where it may show in each frame, and in any. */
  areas: Rect[];
  travel: Rect;
  /** A frame late in its motion in which it shows. */
  trial: number;
}

export interface FramePlan extends Instant {
  /** The layers that are mixed into this frame, bottom first. Takumi draws the others. */
  layers: Layer[];
  /** What Takumi draws again. */
  damage: Rect[];
  /** What differs from the frame before: that, and the layers that changed. */
  stale: Rect[];
}

/** Setting a sprite up costs as much as drawing it this many times. */
const MIN_SPRITE_FRAMES = 10;
const MAX_SPRITES = 24;
/** Whatever is drawn again in a sprite's way is drawn three times. */
const MAX_DISTURBED_SHARE = 0.15;

const shareIn = (rects: Rect[], area: Rect) =>
  sum(rects, (rect) => areaOf(intersection(rect, area))) / (areaOf(area) || 1);
const partsOf = (layers: Layer[]) => new Set(layers.flatMap(({ sprite }) => (sprite ? subtreeOf(sprite.element) : [])));

/** The cheapest way that is known to get each frame from the one before, with none of `unfit` as a sprite. */
export function planFrames(
  scene: Scene,
  instants: Instant[],
  unfit = new Set<SceneElement>(),
): { layers: Layer[]; frames: FramePlan[] } {
  const { graphic } = scene;
  const windows = windowsOf(scene);
  const findDamage = damageFinder(scene, windows);

  function layerOf(element: SceneElement, sprite?: Sprite): Layer {
    const areas = instants.map(({ boxes }) => {
      const box = boxes.get(element) as Box;
      const ink = sprite ? boundsOf(cornersOf(sprite.ink, box.matrix)) : box.bounds;
      return aligned(grown(clipped(ink, element, boxes), 1), graphic);
    });
    const shown = areas.filter(areaOf);
    const moving = movingFrames({ element }).filter((frame) => areaOf(areas[frame] as Rect) > 0);
    const trial = moving[Math.floor(0.7 * moving.length)] ?? 0;
    return {
      element,
      sprite,
      areas,
      trial,
      travel: shown.length > 0 ? unionOf(shown) : fullRect({ width: 0, height: 0 }),
    };
  }

  function damageAt(frame: number, layers: Layer[]): Rect[] {
    const [before, now] = [instants[frame - 1], instants[frame]];
    if (!before || !now || now.changes.size === 0) return [];
    return findDamage(now.changes, before.boxes, now.boxes, partsOf(layers));
  }

  const movingFrames = ({ element }: Pick<Layer, 'element'>) =>
    instants.flatMap(({ changes }, frame) => (changes.has(element) ? frame : []));
  const windowLayers = windows.map((window) => layerOf(window));
  const windowAreas = windowLayers.map(({ travel }) => travel);
  const candidates = spritesIn(scene, [...new Set(instants.map(({ boxes }) => boxes))])
    .filter(({ element }) => !windows.some((window) => lineageOf(window).includes(element)))
    .map((sprite) => layerOf(sprite.element, sprite))
    // A plain shape costs less to draw than to mix in, unless a window's matte would have to be taken again with it.
    .filter(({ element, travel }) => !isPlainShape(element) || shareIn(windowAreas, travel) > 0)
    .filter((layer) => {
      const used = sum(movingFrames(layer), (frame) => areaOf(layer.areas[frame] as Rect));
      return (
        areaOf(layer.travel) > 0 && movingFrames(layer).length >= MIN_SPRITE_FRAMES && used > 4 * areaOf(layer.travel)
      );
    })
    .sort((a, b) => areaOf(b.travel) - areaOf(a.travel))
    .slice(0, MAX_SPRITES)
    .filter(({ element }) => !unfit.has(element));
  const disturbances = instants.map((_, frame) => (candidates.length > 0 ? damageAt(frame, candidates) : []));
  const sprites = candidates.filter(
    (layer) =>
      (mean(movingFrames(layer), (frame) => shareIn(disturbances[frame] ?? [], layer.travel)) ?? 0) <
      MAX_DISTURBED_SHARE,
  );

  const order = paintOrderOf(scene.elements[0] as SceneElement).box;
  const layers = [...windowLayers, ...sprites].sort(
    (a, b) => (order.get(a.element) ?? 0) - (order.get(b.element) ?? 0),
  );
  // A sprite that has come to rest is drawn by Takumi again, which is sharper.
  const spans = new Map(sprites.map((layer) => [layer, movingFrames(layer)]));
  const isDue = (layer: Layer, frame: number) => {
    const moving = spans.get(layer);
    return (
      !moving ||
      (frame + 1 >= (moving[0] ?? 0) && frame < (moving.at(-1) ?? 0) + Number(moving.at(-1) === instants.length - 1))
    );
  };

  const frames: FramePlan[] = [];
  instants.forEach((instant, frame) => {
    const before = frames.at(-1);
    const areaOfLayer = (layer: Layer, at = frame) => layer.areas[Math.max(0, at)] as Rect;
    const due = layers.filter((layer) => isDue(layer, frame));
    const changed = damageAt(frame, due);
    // Where most of a layer is drawn again anyway, it costs less to draw the layer too than to take its matte.
    const open = due.filter(
      (layer) => layer.element.media?.kind === 'video' || shareIn(changed, areaOfLayer(layer)) <= 0.5,
    );
    const bypassed = due.filter((layer) => !open.includes(layer));
    const opened = open.filter((layer) => !before?.layers.includes(layer));
    const closed = before?.layers.filter((layer) => !open.includes(layer)) ?? [];
    const swept = (layer: Layer) => [areaOfLayer(layer), areaOfLayer(layer, frame - 1)];
    const damage = merged([
      ...(before ? changed : [fullRect(graphic)]),
      ...[...bypassed, ...closed].flatMap(swept),
      ...opened.flatMap((layer) => (layer.sprite ? [layer.travel] : swept(layer))),
    ]);
    const matrixIn = (plan: Instant | undefined, { element }: Layer) => String(plan?.boxes.get(element)?.matrix);
    const playing = open.filter(
      (layer) =>
        layer.element.media?.kind === 'video' ||
        instant.changes.has(layer.element) ||
        matrixIn(before, layer) !== matrixIn(instant, layer),
    );
    frames.push({ ...instant, layers: open, damage, stale: merged([...damage, ...playing.flatMap(swept)]) });
  });
  return { layers, frames };
}
