import type { Node } from '@takumi-rs/core';
import { LINE_SEPARATOR } from '../../domain/templates/fill.ts';
import { isInline, laysOutItems, type SceneElement, sets } from '../../domain/templates/scene.ts';

export type Style = NonNullable<Node['style']>;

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
