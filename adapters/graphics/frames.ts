import { range, sum } from 'd3-array';
import { fullRect, intersection, type Rect } from '../../domain/render/geometry.ts';
import type { GraphicFrames } from '../../domain/render/graphics.ts';
import type { Size } from '../../domain/render/input.ts';
import { areaOf, type Box, type Boxes, grown, inverseOf, type Matrix } from '../../domain/templates/boxes.ts';
import { aligned, changesBetween, clipped, damageFinder, merged } from '../../domain/templates/damage.ts';
import type { SceneElement } from '../../domain/templates/scene.ts';
import { pictureRectOf, windowsOf } from '../../domain/templates/windows.ts';
import { framesPerSecond } from '../../domain/time.ts';
import type { MediaServices } from '../media-services.ts';
import { draw } from './draw.ts';
import { type Layout, layOut } from './layout.ts';
import { readPicture, workingSizes } from './pictures.ts';
import { clearMatte, copyRect, halved, type Matte, newFrame, paint, takeMatte, type YuvFrame } from './planes.ts';
import { addThrough } from './resample.ts';
import { openVideo } from './video.ts';

/** Takumi draws this many frames ahead, in its own threads, while this one puts frames together. */
const FRAMES_AHEAD = 3;
/** One drawing gives the mattes of three windows, a channel each. */
const LIGHTS = ['#f00', '#0f0', '#00f'];

interface Window {
  element: SceneElement;
  picture: YuvFrame;
  matte: Matte;
  video?: ReturnType<typeof openVideo>;
}

interface FramePlan {
  boxes: Boxes;
  /** The photos that are mostly drawn again anyway. It costs less to draw them too than to take their mattes. */
  bypassed: Window[];
  /** What Takumi draws again. */
  damage: Rect[];
  /** What differs from the frame before: that, and the windows whose pictures change. */
  stale: Rect[];
}

/** A part of the canvas drawn again: with every window dark, and for each three that it may show, with those lit. */
interface Patch {
  rect: Rect;
  dark: Buffer;
  lit: (Buffer | undefined)[];
}

/** Where on the canvas a window may show. */
function areaOfWindow({ element }: Window, boxes: Boxes, canvas: Size): Rect {
  return aligned(grown(clipped((boxes.get(element) as Box).bounds, element, boxes), 1), canvas);
}

async function openMedia(services: MediaServices, layout: Layout, { graphic, fps, speed }: GraphicFrames) {
  const seeThrough = windowsOf(layout.scene);
  const pictures = new Map<SceneElement, Buffer>();
  const opening = Array.from(await workingSizes(layout), async ([element, size]): Promise<Window[]> => {
    const path = await services.storage.pathOf(element.media?.file ?? '');
    if (element.media?.kind === 'image') pictures.set(element, await readPicture(path, size, 'png'));
    if (!seeThrough.includes(element)) return [];
    const window = { element, picture: newFrame(size), matte: newFrame(graphic) };
    if (element.media?.kind === 'video') {
      const playback = { size, fps, speed, format: 'yuv420p', into: window.picture.bytes } as const;
      return [{ ...window, video: openVideo(services, element, playback) }];
    }
    paint(window.picture, await readPicture(path, size, 'raw'), fullRect(size));
    return [window];
  });
  return { pictures, windows: (await Promise.all(opening)).flat() };
}

/** Adds a window's picture to a part of a frame. */
function showWindow(frame: YuvFrame, { picture, matte }: Window, box: Box, rect: Rect): void {
  const shown = pictureRectOf(box, frame.luma);
  const [across, down] = [picture.luma.width / shown.width, picture.luma.height / shown.height];
  const [a, b, c, d, e, f] = inverseOf(box.matrix);
  const toPicture: Matrix = [a * across, b * down, c * across, d * down, (e - shown.x) * across, (f - shown.y) * down];
  const inChroma = toPicture.map((term, index) => (index < 4 ? term : term / 2)) as Matrix;
  addThrough(frame.luma, matte.luma, picture.luma, toPicture, rect, 16);
  for (const plane of ['blue', 'red'] as const)
    addThrough(frame[plane], matte.blue, picture[plane], inChroma, halved(rect), 128);
}

function copyPart(to: YuvFrame, from: YuvFrame, rect: Rect): void {
  copyRect(to.luma, from.luma, rect);
  for (const plane of ['blue', 'red'] as const) copyRect(to[plane], from[plane], halved(rect));
  if (to.alpha && from.alpha) copyRect(to.alpha, from.alpha, rect);
}

/**
 * A graphic's frames, as raw video. Only what has changed since the frame before is drawn again. The same bytes are
 * given each time, so use a frame before asking for the next.
 */
export async function* drawFrames(services: MediaServices, job: GraphicFrames): AsyncGenerator<Uint8Array> {
  const { graphic, start, speed, fps, frames } = job;
  const layout = await layOut(graphic, services.storage);
  const { pictures, windows } = await openMedia(services, layout, job);
  const findDamage = damageFinder(
    layout.scene,
    windows.map(({ element }) => element),
  );
  const timeOf = (frame: number) => start + (frame * speed) / framesPerSecond(fps);

  async function drawPatch(rect: Rect, seconds: number, { boxes, bypassed }: FramePlan): Promise<Patch> {
    const open = windows.filter((window) => !bypassed.includes(window));
    function drawLighting(lit: Window[]): Promise<Buffer> {
      function fillings(element: SceneElement) {
        const window = open.find((each) => each.element === element);
        return window ? (LIGHTS[lit.indexOf(window)] ?? '#000') : (pictures.get(element) as Buffer);
      }
      return draw(layout, { seconds, boxes, fillings, rect, format: 'raw' });
    }
    const shows = (window: Window) =>
      open.includes(window) && areaOf(intersection(rect, areaOfWindow(window, boxes, graphic))) > 0;
    const groups = range(0, windows.length, LIGHTS.length).map((first) => windows.slice(first, first + LIGHTS.length));
    const lighting = groups.map((group) => (group.some(shows) ? drawLighting(group) : undefined));
    const [dark, ...lit] = await Promise.all([drawLighting([]), ...lighting]);
    return { rect, dark, lit };
  }

  async function plan(frame: number, earlier: Promise<FramePlan> | undefined): Promise<FramePlan> {
    const changes = changesBetween(layout.scene, timeOf(frame - 1), timeOf(frame));
    const [before, measured] = await Promise.all([
      earlier,
      earlier && changes.size === 0 ? undefined : layout.boxesAt(timeOf(frame)),
    ]);
    const boxes = measured ?? (before as FramePlan).boxes;
    const changed = !before ? [fullRect(graphic)] : measured ? findDamage(changes, before.boxes, boxes) : [];
    const areaNow = (window: Window) => areaOfWindow(window, boxes, graphic);
    const isMostlyChanged = (area: Rect) => sum(changed, (rect) => areaOf(intersection(rect, area))) > areaOf(area) / 2;
    const bypassed = windows.filter((window) => !window.video && isMostlyChanged(areaNow(window)));
    const damage = merged([...changed, ...[...bypassed, ...(before?.bypassed ?? [])].map(areaNow)]);
    const matrixIn = (some: Boxes | undefined, { element }: Window) => String(some?.get(element)?.matrix);
    const playing = windows.filter((each) => each.video || matrixIn(before?.boxes, each) !== matrixIn(boxes, each));
    return { boxes, bypassed, damage, stale: merged([...damage, ...playing.map(areaNow)]) };
  }

  let latest: Promise<FramePlan> | undefined;
  async function prepare(frame: number) {
    latest = plan(frame, latest);
    const planned = await latest;
    const patches = await Promise.all(planned.damage.map((rect) => drawPatch(rect, timeOf(frame), planned)));
    return { ...planned, patches };
  }

  const base = newFrame(graphic, graphic.transparent);
  const whole = windows.length > 0 ? newFrame(graphic, graphic.transparent) : base;
  const ahead: ReturnType<typeof prepare>[] = [];
  try {
    for (let frame = 0; frame < frames; frame++) {
      while (ahead.length <= FRAMES_AHEAD && frame + ahead.length < frames) {
        const preparing = prepare(frame + ahead.length);
        // Its failure is thrown when its turn comes.
        preparing.catch(() => {});
        ahead.push(preparing);
      }
      const { boxes, bypassed, stale, patches } = await (ahead.shift() as ReturnType<typeof prepare>);
      for (const { rect, dark, lit } of patches) {
        paint(base, dark, rect);
        windows.forEach(({ matte }, index) => {
          const light = lit[Math.floor(index / LIGHTS.length)];
          if (light) takeMatte(matte, dark, light, index % LIGHTS.length, rect);
          else clearMatte(matte, rect);
        });
      }
      await Promise.all(windows.map(({ video }) => video?.show(timeOf(frame))));
      for (const rect of whole === base ? [] : stale) {
        copyPart(whole, base, rect);
        for (const window of windows) {
          const part = intersection(rect, areaOfWindow(window, boxes, graphic));
          if (areaOf(part) > 0 && !bypassed.includes(window))
            showWindow(whole, window, boxes.get(window.element) as Box, part);
        }
      }
      yield whole.bytes;
    }
  } finally {
    await Promise.allSettled([...ahead, ...windows.map(({ video }) => video?.close())]);
  }
}
