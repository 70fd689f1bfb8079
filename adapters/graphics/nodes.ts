import type { Node } from '@takumi-rs/core';
import { DEFAULT_FAMILY } from '../../domain/render/typefaces.ts';
import { LINE_SEPARATOR } from '../../domain/templates/fill.ts';
import { isInline, laysOutItems, type Scene, type SceneElement, sets } from '../../domain/templates/scene.ts';
import type { Declaration } from '../../domain/templates/stylesheet.ts';

export type Style = NonNullable<Node['style']>;

/** Takumi has a font of its own for the generic families. */
const withOurFont = ({ property, value }: Declaration) =>
  property.startsWith('font') ? value.replace(/\b(sans-serif|system-ui)\b/gi, `"${DEFAULT_FAMILY}"`) : value;

const block = (declarations: Declaration[]) =>
  declarations.map((each) => `${each.property}:${withOurFont(each)}`).join(';');

/** One rule for each element, which holds all that the cascade gave it. */
export function stylesheetOf({ elements }: Scene, animated: boolean): string {
  const rules = elements.map(({ index, style, animations }) => {
    const playing = animated ? animations.map((each, at) => ({ ...each, name: `k${index}-${at}` })) : [];
    const keyframes = playing.map(({ name, steps }) => {
      const blocks = steps.map(({ offset, declarations }) => `${(offset * 100).toFixed(4)}%{${block(declarations)}}`);
      return `@keyframes ${name}{${blocks.join('')}}`;
    });
    const shorthands = playing.map(({ name, duration, easing, delay, iterations, direction, fill }) => {
      const count = Number.isFinite(iterations) ? iterations : 'infinite';
      return `${duration}s ${easing} ${delay}s ${count} ${direction} ${fill} ${name}`;
    });
    return `.e${index}{${block(style)}${playing.length > 0 ? `;animation:${shorthands.join(',')}` : ''}}${keyframes.join('')}`;
  });
  return rules.join('\n');
}

function textNode(text: string): Node {
  if (!text.includes(LINE_SEPARATOR)) return { type: 'text', text };
  const lines = text.replace(/[\n\t ]+/g, ' ').replaceAll(LINE_SEPARATOR, '\n');
  return { type: 'text', text: lines, style: { whiteSpace: 'pre-line' } };
}

/**
 * Takumi measures text from the inside of its box's padding, and does not say where that is. Beside a block, the text
 * gets a box of its own, which it does report. The properties named here would not reach that box.
 */
const needsTextBox = (element: SceneElement) =>
  sets(element.style, /^(padding|border(?!.*radius))/) &&
  !sets(element.style, /line-clamp|text-(overflow|fit|indent)|background-clip|list-style/) &&
  !isInline(element) &&
  !laysOutItems(element) &&
  element.children.some((child) => (typeof child === 'string' ? child.trim() : isInline(child)));

interface Variation {
  /** The node for an element that holds a picture or a video. */
  media(element: SceneElement): Node;
  style?(element: SceneElement): Style;
}

export function nodeOf(element: SceneElement, variation: Variation): Node {
  const { tag, index, media, svg, attributes } = element;
  if (tag === 'br') return { type: 'text', text: '\n', style: { whiteSpace: 'pre' } };
  const children = element.children.map((child) =>
    typeof child === 'string' ? textNode(child) : nodeOf(child, variation),
  );
  if (needsTextBox(element)) children.push({ type: 'container', style: { display: 'block' } });
  const node: Node = media
    ? variation.media(element)
    : svg
      ? { type: 'image', src: svg }
      : { type: 'container', children };
  const [width, height] = [attributes.width, attributes.height].map((side) => (media && Number(side)) || undefined);
  return {
    ...node,
    className: `e${index}`,
    lang: attributes.lang,
    preset: { ...(width && { width }), ...(height && { height }) },
    style: { ...node.style, ...variation.style?.(element) },
  };
}

/** The canvas, as a node that holds a scene. */
export const canvasNode = (root: Node, style: Style): Node => ({
  type: 'container',
  style: { display: 'flow-root', position: 'relative', color: 'black', ...style },
  children: [root],
});
