import type { ImageSource, Node } from '@takumi-rs/core';
import { isPictureFile } from '../../domain/projects/asset.ts';
import { fullRect, type Rect } from '../../domain/render/geometry.ts';
import type { Size } from '../../domain/render/input.ts';
import type { Box, Boxes } from '../../domain/templates/boxes.ts';
import { pixelRatioOf, viewportOf } from '../../domain/templates/canvas.ts';
import type { Graphic } from '../../domain/templates/graphic.ts';
import { type SceneElement, styleOf } from '../../domain/templates/scene.ts';
import { fillsItsBox, pictureRectOf } from '../../domain/templates/windows.ts';
import type { MediaServices } from '../media-services.ts';
import { type Layout, layOut } from './layout.ts';
import { canvasNode, nodeOf, type Style } from './nodes.ts';
import { readPicture, workingSizes } from './pictures.ts';
import { takumi } from './takumi.ts';
import { openVideo } from './video.ts';

/** What is drawn in each box that holds a picture or a video: a PNG, or for a window, a plain colour. */
type Fillings = (element: SceneElement) => Buffer | string;

/** Keeps an element at the size that it was laid out to. */
export const sizeOf = ({ width, height }: Box, ratio: number): Style => ({
  ...{ boxSizing: 'border-box', width: width / ratio, height: height / ratio, flex: 'none', aspectRatio: 'auto' },
  ...{ minWidth: 0, minHeight: 0, maxWidth: 'none', maxHeight: 'none' },
});

/** A picture is decoded smaller than its file, so a box that takes its size from the file is given that size. */
const pinnedSize = (box: Box, ratio: number): Style =>
  ['width', 'height'].every((side) => /^[\d.]|^calc/.test(styleOf(box.element, side) ?? '')) ? {} : sizeOf(box, ratio);

function windowNode(box: Box, colour: string, { scene }: Layout): Node {
  const display = (styleOf(box.element, 'display') ?? 'inline') === 'inline' ? 'inline-block' : 'block';
  const { x, y, width, height } = pictureRectOf(box, scene.graphic);
  const pixels = (...lengths: number[]) => lengths.map((each) => `${each / pixelRatioOf(scene.graphic)}px`).join(' ');
  const paint: Style = fillsItsBox(box.element)
    ? { backgroundImage: 'none', backgroundColor: colour, backgroundClip: 'content-box' }
    : {
        backgroundImage: `linear-gradient(${colour}, ${colour})`,
        backgroundPosition: pixels(x, y),
        backgroundSize: pixels(width, height),
        backgroundRepeat: 'no-repeat',
      };
  return { type: 'container', style: { display, ...paint } };
}

export interface Drawing {
  seconds: number;
  /** At that time. */
  boxes: Boxes;
  fillings: Fillings;
  /** The part of the canvas to draw. */
  rect: Rect;
  format: 'raw' | 'png';
  /** Goes over an element's own style. */
  style?(element: SceneElement): Style;
  background?: string;
}

export async function draw(layout: Layout, drawing: Drawing): Promise<Buffer> {
  const { seconds, boxes, fillings, rect, format, style } = drawing;
  const [{ scene }, options] = [layout, layout.optionsAt(seconds)];
  const ratio = options.devicePixelRatio;
  const images: ImageSource[] = [];
  function media(element: SceneElement): Node {
    const [box, filling, src] = [boxes.get(element) as Box, fillings(element), `picture-${element.index}`];
    const size = pinnedSize(box, ratio);
    if (typeof filling === 'string') {
      const node = windowNode(box, filling, layout);
      return { ...node, style: { ...node.style, ...size } };
    }
    images.push({ src, data: filling });
    return { type: 'image', src, style: size };
  }
  const canvas = canvasNode(nodeOf(scene.elements[0] as SceneElement, { media, style }), {
    ...viewportOf(scene.graphic),
    transform: `translate(${-rect.x / ratio}px, ${-rect.y / ratio}px)`,
  });
  const { width, height } = rect;
  const backgroundColor = drawing.background ?? (scene.graphic.transparent ? 'transparent' : 'black');
  const view: Node = {
    type: 'container',
    style: { display: 'block', width: '100%', height: '100%', backgroundColor },
    children: [canvas],
  };
  return (await takumi()).render(view, {
    ...options,
    width,
    height,
    images,
    format,
  });
}

async function videoFrame(services: MediaServices, element: SceneElement, size: Size, seconds: number) {
  const into = new Uint8Array(size.width * size.height * 4);
  const video = openVideo(services, element, { size, fps: { num: 30, den: 1 }, speed: 1, format: 'rgba', into });
  await video.show(seconds).finally(video.close);
  const { default: sharp } = await import('sharp');
  return sharp(into, { raw: { ...size, channels: 4 } })
    .png({ compressionLevel: 0 })
    .toBuffer();
}

/** One moment of a graphic, drawn whole, as a PNG. */
export async function drawStill(services: MediaServices, graphic: Graphic, seconds: number): Promise<Buffer> {
  const layout = await layOut(graphic, services.storage, { toDraw: true });
  const pictures = new Map<SceneElement, Buffer>();
  for (const [element, size] of await workingSizes(layout)) {
    // Until its copy is made, an animated picture shows its first frame.
    const isVideo = element.media && !isPictureFile(element.media);
    const path = await services.storage.pathOf(element.media?.file ?? '');
    pictures.set(
      element,
      await (isVideo ? videoFrame(services, element, size, seconds) : readPicture(path, size, 'png')),
    );
  }
  const fillings = (element: SceneElement) => pictures.get(element) as Buffer;
  return draw(layout, {
    seconds,
    boxes: await layout.boxesAt(seconds),
    fillings,
    rect: fullRect(graphic),
    format: 'png',
  });
}
