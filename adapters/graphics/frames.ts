import { range } from 'd3-array';
import { fullRect, intersection, type Rect } from '../../domain/render/geometry.ts';
import type { GraphicFrames } from '../../domain/render/graphics.ts';
import { areaOf, type Box, type Boxes, inverseOf } from '../../domain/templates/boxes.ts';
import { changesBetween } from '../../domain/templates/damage.ts';
import { type FramePlan, type Instant, type Layer, planFrames } from '../../domain/templates/frame-plans.ts';
import type { SceneElement } from '../../domain/templates/scene.ts';
import { pictureRectOf, windowsOf } from '../../domain/templates/windows.ts';
import { framesPerSecond } from '../../domain/time.ts';
import type { MediaServices } from '../media-services.ts';
import { draw } from './draw.ts';
import { type Layout, layOut } from './layout.ts';
import { readPicture, workingSizes } from './pictures.ts';
import { clearMatte, copyPart, looksAlike, type Matte, newFrame, paint, takeMatte, type YuvFrame } from './planes.ts';
import { addPicture, pictureMatrix } from './resample.ts';
import { HIDDEN, openSprite, plateFor } from './sprites.ts';
import { openVideo } from './video.ts';

/** Takumi draws this many frames ahead, in its own threads, while this one puts frames together. */
const FRAMES_AHEAD = 3;
/** One drawing gives the mattes of three windows, a channel each. */
const LIGHTS = ['#f00', '#0f0', '#00f'];

interface Window {
  picture: YuvFrame;
  matte: Matte;
  video?: ReturnType<typeof openVideo>;
}

async function openMedia(services: MediaServices, layout: Layout, { graphic, fps, speed }: GraphicFrames) {
  const seeThrough = windowsOf(layout.scene);
  const [pictures, windows] = [new Map<SceneElement, Buffer>(), new Map<SceneElement, Window>()];
  const opening = Array.from(await workingSizes(layout), async ([element, size]) => {
    const path = await services.storage.pathOf(element.media?.file ?? '');
    if (element.media?.kind === 'image') pictures.set(element, await readPicture(path, size, 'png'));
    if (!seeThrough.includes(element)) return;
    const window: Window = { picture: newFrame(size), matte: newFrame(graphic) };
    const playback = { size, fps, speed, format: 'yuv420p', into: window.picture.bytes } as const;
    if (element.media?.kind === 'video') window.video = openVideo(services, element, playback);
    else paint(window.picture, await readPicture(path, size, 'raw'), fullRect(size));
    windows.set(element, window);
  });
  await Promise.all(opening);
  return { pictures, windows };
}

/** Lays out each frame in which anything is animated. */
async function instantsOf(layout: Layout, { start, speed, fps, frames }: GraphicFrames): Promise<Instant[]> {
  const timeOf = (frame: number) => start + (frame * speed) / framesPerSecond(fps);
  const instants: Instant[] = [];
  let boxes: Boxes | undefined;
  for (const frame of range(frames)) {
    const changes = changesBetween(layout.scene, timeOf(frame - 1), timeOf(frame));
    if (!boxes || changes.size > 0) boxes = await layout.boxesAt(timeOf(frame));
    instants.push({ seconds: timeOf(frame), boxes, changes });
  }
  return instants;
}

/**
 * A graphic's frames, as raw video. Takumi draws only what has changed since the frame before, into a base over which
 * the layers are mixed. The same bytes are given each time, so use a frame before asking for the next.
 */
export async function* drawFrames(services: MediaServices, job: GraphicFrames): AsyncGenerator<Uint8Array> {
  const { graphic } = job;
  const layout = await layOut(graphic, services.storage, { toDraw: true });
  const [{ pictures, windows }, instants] = await Promise.all([
    openMedia(services, layout, job),
    instantsOf(layout, job),
  ]);
  const proposed = planFrames(layout.scene, instants);
  const base = newFrame(graphic, graphic.transparent);
  const whole = proposed.layers.length > 0 ? newFrame(graphic, graphic.transparent) : base;
  const pictureIn = (element: SceneElement) => pictures.get(element) ?? '#000';
  const sprites = new Map<SceneElement, Awaited<ReturnType<typeof openSprite>>>();
  const failed = new Set<SceneElement>();
  await Promise.all(proposed.layers.map(trySprite));
  const { frames } = failed.size > 0 ? planFrames(layout.scene, instants, failed) : proposed;

  /** Some CSS draws otherwise when its box is drawn alone. So a sprite is used only if it gives a frame that Takumi would. */
  async function trySprite(layer: Layer): Promise<void> {
    if (!layer.sprite) return;
    const [plan, rect] = [{ ...(instants[layer.trial] as Instant), layers: [layer] }, layer.areas[layer.trial] as Rect];
    const [sprite, expected, without, dark, lit] = await Promise.all([
      openSprite(layout, layer.sprite, { ...(instants[0] as Instant), fillings: pictureIn }),
      drawBase({ ...plan, layers: [] }, rect, {}),
      drawBase(plan, rect, {}),
      drawBase(plan, rect, { plate: [layer, '#000'] }),
      drawBase(plan, rect, { plate: [layer, '#fff'] }),
    ]);
    paint(base, expected, rect);
    paint(whole, without, rect);
    sprite.takePlates(dark, lit, rect);
    sprite.show(whole, plan, rect);
    if (looksAlike(base, whole, rect)) sprites.set(layer.element, sprite);
    else failed.add(layer.element);
  }

  /** Draws a rectangle without the frame's layers: its windows black unless lit, and its sprites hidden unless plated. */
  function drawBase(
    plan: Omit<FramePlan, 'damage' | 'stale'>,
    rect: Rect,
    { lit = [], plate }: { lit?: Layer[]; plate?: [Layer, string] },
  ) {
    const layerOf = (element: SceneElement) => plan.layers.find((layer) => layer.element === element);
    function fillings(element: SceneElement) {
      const layer = layerOf(element);
      // Takumi draws a picture over its own outline.
      if (element === plate?.[0].element) return plate[1];
      return layer && !layer.sprite ? (LIGHTS[lit.indexOf(layer)] ?? '#000') : pictureIn(element);
    }
    function style(element: SceneElement) {
      if (element === plate?.[0].element) return plateFor(plan.boxes.get(element) as Box, plate[1], layout);
      // What a plate holds would be drawn over its outline.
      return layerOf(element)?.sprite || (plate && element.parent === plate[0].element) ? HIDDEN : {};
    }
    return draw(layout, { ...plan, fillings, style, rect, format: 'raw' });
  }

  /** Draws a damaged rectangle, and resolves to the function that puts it into the base and the layers' mattes. */
  async function drawPatch(plan: FramePlan, frame: number, rect: Rect): Promise<() => void> {
    const touched = plan.layers.filter(
      (each) => !each.sprite && areaOf(intersection(rect, each.areas[frame] as Rect)) > 0,
    );
    const groups = range(0, touched.length, LIGHTS.length).map((first) => touched.slice(first, first + LIGHTS.length));
    const plating = plan.layers.map(async (layer) => {
      const part = intersection(rect, layer.travel);
      if (!layer.sprite || areaOf(part) === 0) return () => {};
      const over = (colour: string) => drawBase(plan, part, { plate: [layer, colour] });
      const [dark, lit] = await Promise.all([over('#000'), over('#fff')]);
      return () => sprites.get(layer.element)?.takePlates(dark, lit, part);
    });
    const lighting = Promise.all(groups.map((lit) => drawBase(plan, rect, { lit })));
    const [dark, lights, plates] = await Promise.all([drawBase(plan, rect, {}), lighting, Promise.all(plating)]);
    return () => {
      paint(base, dark, rect);
      for (const [element, { matte }] of windows) {
        const index = touched.findIndex((layer) => layer.element === element);
        const light = lights[Math.floor(index / LIGHTS.length)];
        if (light) takeMatte(matte, dark, light, index % LIGHTS.length, rect);
        else clearMatte(matte, rect);
      }
      for (const take of plates) take();
    };
  }

  function showLayer(layer: Layer, plan: FramePlan, rect: Rect): void {
    const [window, box] = [windows.get(layer.element), plan.boxes.get(layer.element) as Box];
    sprites.get(layer.element)?.show(whole, plan, rect);
    if (!window) return;
    const toPicture = pictureMatrix(inverseOf(box.matrix), pictureRectOf(box, graphic), window.picture.luma);
    addPicture(whole, window.picture, window.matte, toPicture, rect);
  }

  const ahead: Promise<(() => void)[]>[] = [];
  try {
    for (const [frame, plan] of frames.entries()) {
      for (let next = frame + ahead.length; next <= frame + FRAMES_AHEAD && next < frames.length; next++) {
        const coming = frames[next] as FramePlan;
        const patches = Promise.all(coming.damage.map((rect) => drawPatch(coming, next, rect)));
        // Its failure is thrown when its turn comes.
        patches.catch(() => {});
        ahead.push(patches);
      }
      for (const apply of (await ahead.shift()) ?? []) apply();
      await Promise.all(Array.from(windows.values(), ({ video }) => video?.show(plan.seconds)));
      for (const rect of whole === base ? [] : plan.stale) {
        copyPart(whole, base, rect);
        for (const layer of plan.layers) {
          const part = intersection(rect, layer.areas[frame] as Rect);
          if (areaOf(part) > 0) showLayer(layer, plan, part);
        }
      }
      yield whole.bytes;
    }
  } finally {
    await Promise.allSettled([...ahead, ...Array.from(windows.values(), ({ video }) => video?.close())]);
  }
}
