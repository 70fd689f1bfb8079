import { fullRect, type Rect } from '../../domain/render/geometry.ts';
import { numberAt } from '../../domain/templates/animation.ts';
import { type Box, inverseOf } from '../../domain/templates/boxes.ts';
import { pixelRatioOf } from '../../domain/templates/canvas.ts';
import type { Instant } from '../../domain/templates/frame-plans.ts';
import { lineageOf, type SceneElement, styleOf } from '../../domain/templates/scene.ts';
import type { Sprite } from '../../domain/templates/sprites.ts';
import { type Drawing, draw, sizeOf } from './draw.ts';
import type { Layout } from './layout.ts';
import type { Style } from './nodes.ts';
import { newFrame, paint, takeMatte, type YuvFrame } from './planes.ts';
import { mixSprite, pictureMatrix } from './resample.ts';

const UNMOVED: Style = {
  animation: 'none',
  transform: 'none',
  translate: '0px',
  rotate: '0deg',
  scale: '1',
  opacity: 1,
};

/** Takumi places even a fixed box within its parent, so each box around a sprite is moved to the corner with it. */
const AT_ORIGIN: Style = { position: 'absolute', inset: '0px auto auto 0px', margin: 0 };

export const HIDDEN: Style = { visibility: 'hidden', filter: 'none' };

/** A plain colour over the whole canvas, at an element's depth. An outline takes no room, and lies above all it holds. */
export function plateFor({ width, height }: Box, colour: string, layout: Layout): Style {
  const inward = Math.min(width, height) / pixelRatioOf(layout.scene.graphic) / 2;
  return {
    ...{
      ...UNMOVED,
      transform: 'translate(0px, 0px)',
      filter: 'none',
      clipPath: 'none',
      maskImage: 'none',
      borderRadius: 0,
    },
    ...{ backgroundImage: 'none', backgroundColor: colour, backgroundClip: 'border-box', boxShadow: 'none' },
    ...{ color: 'transparent', textShadow: 'none' },
    ...{ outline: `6000px solid ${colour}`, outlineOffset: -inward },
  };
}

/** Draws a sprite alone, over black and over white: the first is its colours, and the difference is its transparency. */
async function drawAlone(
  layout: Layout,
  { element, ink, scale }: Sprite,
  drawing: Pick<Drawing, 'seconds' | 'boxes' | 'fillings'>,
) {
  const around = lineageOf(element.parent);
  const own: Style = {
    ...UNMOVED,
    ...sizeOf(drawing.boxes.get(element) as Box, pixelRatioOf(layout.scene.graphic)),
    ...{ ...AT_ORIGIN, visibility: 'visible' },
    ...{ transform: `scale(${scale})`, transformOrigin: '0 0' },
  };
  const clear: Style = {
    ...{ ...UNMOVED, ...AT_ORIGIN, display: 'block', borderWidth: 0 },
    ...{ visibility: 'hidden', overflow: 'visible', clipPath: 'none' },
  };
  function style(each: SceneElement): Style {
    if (!around.includes(each)) return each === element ? own : {};
    const box = drawing.boxes.get(each);
    return { ...clear, ...(box && sizeOf(box, pixelRatioOf(layout.scene.graphic))) };
  }
  const [x, y] = [Math.floor(ink.x * scale), Math.floor(ink.y * scale)];
  const rect = { x, y, width: 2 * Math.ceil((ink.width * scale) / 2), height: 2 * Math.ceil((ink.height * scale) / 2) };
  const over = (background: string) => draw(layout, { ...drawing, style, rect, background, format: 'raw' });
  const [dark, lit] = await Promise.all([over('#000'), over('#fff')]);

  const [colours, transparency] = [newFrame(rect), newFrame(rect)];
  paint(colours, dark, fullRect(rect));
  takeMatte(transparency, dark, lit, 1, fullRect(rect));
  return {
    colours,
    transparency,
    shown: { x: x / scale, y: y / scale, width: rect.width / scale, height: rect.height / scale },
  };
}

/** A sprite, ready to be mixed into frames once its plates have been taken. */
export async function openSprite(
  layout: Layout,
  sprite: Sprite,
  drawing: Pick<Drawing, 'seconds' | 'boxes' | 'fillings'>,
) {
  const { element } = sprite;
  const { colours, transparency, shown } = await drawAlone(layout, sprite, drawing);
  const [above, matte] = [newFrame(layout.scene.graphic), newFrame(layout.scene.graphic)];
  const opacity = styleOf(element, 'opacity') ?? '1';
  const ownOpacity = Number.parseFloat(opacity) / (opacity.endsWith('%') ? 100 : 1);
  return {
    /** From two drawings of a rectangle, with a black plate in the sprite's place, and with a white one. */
    takePlates(dark: Uint8Array, lit: Uint8Array, rect: Rect): void {
      paint(above, dark, rect);
      takeMatte(matte, dark, lit, 1, rect);
    },

    show(frame: YuvFrame, { boxes, seconds }: Instant, rect: Rect): void {
      const toSprite = pictureMatrix(inverseOf((boxes.get(element) as Box).matrix), shown, colours.luma);
      const strength = Math.min(1, numberAt(element.animations, 'opacity', ownOpacity, seconds));
      if (strength > 0 && toSprite.every(Number.isFinite))
        mixSprite(frame, { colours, transparency, above, matte, opacity: strength }, toSprite, rect);
    },
  };
}
