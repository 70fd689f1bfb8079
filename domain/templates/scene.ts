import { isText } from 'domhandler';
import { quoted } from '../words.ts';
import { type Animation, isAnimationProperty, timingsOf } from './animation.ts';
import { viewportOf } from './canvas.ts';
import { FilledElement, fill } from './fill.ts';
import type { Graphic, SlotMedia } from './graphic.ts';
import { refuseAt } from './limits.ts';
import type { MediaQuery } from './media-query.ts';
import { fillCss, slotValues } from './slots.ts';
import { type Declaration, parseStylesheet, type Rule, requireNoAddress } from './stylesheet.ts';
import { parseTemplate } from './template.ts';
import { givenVariables, type Variables, variablesOf, withSumsDone, withVariables } from './variables.ts';

/** An element with its slots filled and its CSS resolved. */
export interface SceneElement {
  /** Its place in `Scene.elements`. */
  index: number;
  tag: string;
  line: number;
  parent?: SceneElement;
  children: (SceneElement | string)[];
  /** The slots whose text it holds itself. */
  slots: string[];
  /** Weakest first, with no variables left. */
  style: Declaration[];
  animations: Animation[];
  media?: SlotMedia;
  svg?: string;
  attributes: Record<string, string>;
}

/** A graphic, ready to be laid out. */
export interface Scene {
  graphic: Graphic;
  /** In the order of the markup, so the first is the root. */
  elements: SceneElement[];
  /** All that apply, for the engine to say which it does not support. */
  declarations: Declaration[];
}

/** A browser's defaults, but for the body, which fills the canvas. */
const DEFAULTS = parseStylesheet(
  `* { box-sizing: content-box }
  html, body, div, p, h1, h2, h3, h4, h5, h6, header, footer, main, section, article, aside, nav, figure, figcaption,
  blockquote, ul, ol, hr, address { display: block }
  html, body { width: 100%; height: 100% } html { font-family: var(--brand-font, sans-serif) }
  p, ul, ol { margin: 1em 0 } blockquote, figure { margin: 1em 40px } hr { margin: .5em 0; border-top: 1px solid }
  h1, h2, h3, h4, h5, h6, b, strong { font-weight: 700 }
  h1 { font-size: 2em; margin: .67em 0 } h2 { font-size: 1.5em; margin: .83em 0 } h3 { font-size: 1.17em; margin: 1em 0 }
  h4, h5, h6 { margin: 1.33em 0 } small, sub, sup { font-size: .83em } sub { vertical-align: sub } sup { vertical-align: super }
  ul, ol { padding-inline-start: 40px } ol { list-style-type: decimal } li { display: list-item }
  i, em, cite, address { font-style: italic } u, ins { text-decoration: underline } s, del { text-decoration: line-through }
  mark { background: yellow; color: black } button { display: inline-block; box-sizing: border-box; text-align: center }
  [dir=rtl] { direction: rtl } [dir=ltr] { direction: ltr } [hidden] { display: none }`,
  0,
).rules.map((rule) => ({ ...rule, specificity: -1 }));

/** The value that an element ends up with, if it sets the property itself. */
export const styleOf = (
  { style }: { style: Pick<Declaration, 'property' | 'value'>[] },
  property: string,
): string | undefined => style.findLast((each) => each.property === property)?.value;

/** An element's own declarations, and those of its keyframes. */
export const everyDeclarationOf = ({ style, animations }: SceneElement): Declaration[] => [
  ...style,
  ...animations.flatMap(({ steps }) => steps.flatMap(({ declarations }) => declarations)),
];

/** The element and those around it, innermost first. */
export const lineageOf = (element: SceneElement | undefined): SceneElement[] =>
  element ? [element, ...lineageOf(element.parent)] : [];

/** The element and all inside it. */
export const subtreeOf = (element: SceneElement): SceneElement[] => [
  element,
  ...element.children.flatMap((child) => (typeof child === 'string' ? [] : subtreeOf(child))),
];

/** Its text flows in the lines of the element around it, so it has no box of its own. */
export function isInline(element: SceneElement): boolean {
  const { parent, media, svg } = element;
  if (!parent || media || svg || (styleOf(element, 'display') ?? 'inline') !== 'inline') return false;
  return !isOutOfFlow(element) && !styleOf(element, 'float') && !laysOutItems(parent);
}

export const isOutOfFlow = (element: SceneElement): boolean =>
  /absolute|fixed/.test(styleOf(element, 'position') ?? '');
export const laysOutItems = (element: SceneElement): boolean => /flex|grid/.test(styleOf(element, 'display') ?? '');

/** Whether it has a property of some kind, other than to turn it off. */
export const sets = (declarations: Declaration[], properties: RegExp): boolean =>
  declarations.some(({ property, value }) => properties.test(property) && !/^(none|normal|visible|0)$/.test(value));

/** The text of `content: "…"`, in which `\201C` is a character's code. */
function contentOf({ value, line }: Declaration): string {
  const text = /^(["'])(.*)\1$/s.exec(value.trim())?.[2];
  if (text === undefined) refuseAt(line, 'content must be one quoted text.');
  return text.replace(
    /\\([\da-f]{1,5}) ?|\\(.)/gi,
    (_, code, plain) => plain ?? String.fromCodePoint(Number(`0x${code}`)),
  );
}

/** Fills a template's slots, and works out the cascade, so that the engine is left only layout and drawing. */
export function sceneOf(graphic: Graphic, logoGround?: string): Scene {
  const template = parseTemplate(graphic.html);
  const values = slotValues(template.slots, graphic.values);
  const viewport = viewportOf(graphic);
  const applies = ({ queries }: { queries: MediaQuery[] }) => queries.every((query) => query(viewport));
  const rules = [...DEFAULTS, ...template.rules.filter(applies)].sort((a, b) => a.specificity - b.specificity);
  const keyframes = new Map(template.keyframes.filter(applies).map(({ name, steps }) => [name, steps]));
  const scene: Scene = { graphic, elements: [], declarations: [] };

  const filled = (each: Declaration) => ({ ...each, value: fillCss(each.value, (slot) => values.get(slot) ?? '') });
  const isVariable = ({ property }: Declaration) => property.startsWith('--');

  function resolve(declarations: Declaration[], variables: Variables): Declaration[] {
    const resolved = declarations.flatMap((declaration) => {
      const value = withVariables(declaration.value, (name) => variables.get(name), declaration.line);
      if (typeof value !== 'string')
        refuseAt(declaration.line, `${value.missing} has no value. Give it a fallback: var(${value.missing}, …).`);
      requireNoAddress(value, declaration.line);
      return value.trim()
        ? { ...declaration, value: withSumsDone(value.replace(/\btranslate(?=\([^,()]*\))/g, 'translateX'), viewport) }
        : [];
    });
    scene.declarations.push(...resolved);
    return resolved;
  }

  function styled(matched: Rule[], inline: Declaration[], inherited: Variables) {
    const cascade = [...matched.flatMap((rule) => rule.declarations), ...inline]
      .sort((a, b) => Number(a.important) - Number(b.important))
      .map(filled);
    const variables = variablesOf(new Map(cascade.filter(isVariable).map((each) => [each.property, each])), inherited);
    const style = resolve(
      cascade.filter((each) => !isVariable(each)),
      variables,
    );
    const animations = timingsOf(style).map(({ name, line, ...timing }) => {
      const steps = keyframes.get(name) ?? refuseAt(line, `there is no @keyframes ${quoted(name)}.`);
      const fixed = steps
        .flatMap((step) => step.declarations)
        .find((each) => isVariable(each) || each.property === 'display');
      if (fixed) refuseAt(fixed.line, `${fixed.property} cannot be animated.`);
      const resolved = steps.map((step) => ({
        ...step,
        declarations: resolve(step.declarations.map(filled), variables),
      }));
      return { ...timing, steps: resolved };
    });
    return { variables, animations, style: style.filter(({ property }) => !isAnimationProperty(property)) };
  }

  function add(fields: Omit<SceneElement, 'index'>): SceneElement {
    const element = { ...fields, index: scene.elements.length };
    scene.elements.push(element);
    return element;
  }

  function pseudoElement(matched: Rule[], parent: SceneElement, inherited: Variables): SceneElement[] {
    if (matched.length === 0) return [];
    const { style, animations } = styled(matched, [], inherited);
    const content = style.findLast(({ property }) => property === 'content');
    if (!content || content.value === 'none' || styleOf({ style }, 'display') === 'none') return [];
    const own = style.filter(({ property }) => property !== 'content');
    const children = [contentOf(content)].filter(Boolean);
    return [
      add({ tag: 'span', line: content.line, parent, children, slots: [], style: own, animations, attributes: {} }),
    ];
  }

  function elementOf(node: FilledElement, parent: SceneElement | undefined, inherited: Variables): SceneElement[] {
    const { tag, line, source, svg, style: inline } = node.markup;
    const matched = rules.filter((rule) => rule.matches(node));
    const matching = (pseudo?: Rule['pseudo']) => matched.filter((rule) => rule.pseudo === pseudo);
    const { variables, ...look } = styled(matching(), inline, inherited);
    if (parent && styleOf(look, 'display') === 'none') return [];
    const media = source === undefined ? undefined : graphic.media[source];
    const element = add({
      tag,
      line,
      parent,
      children: [],
      slots: node.slots,
      ...look,
      media,
      svg,
      attributes: node.attribs,
    });
    if (media || svg) return [element];
    element.children = [
      ...pseudoElement(matching('before'), element, variables),
      ...node.children.flatMap<SceneElement | string>((child) => {
        if (child instanceof FilledElement) return elementOf(child, element, variables);
        return isText(child) ? child.data : [];
      }),
      ...pseudoElement(matching('after'), element, variables),
    ];
    return [element];
  }

  elementOf(fill(template, values, graphic.media), undefined, givenVariables(graphic, logoGround));
  return scene;
}
