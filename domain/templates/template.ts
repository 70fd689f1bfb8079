import { type Element, isTag, isText, type ParentNode } from 'domhandler';
import { parse, serializeOuter } from 'parse5';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import { quoted } from '../words.ts';
import { refuseAt, requireAtMost } from './limits.ts';
import { SLOT_TYPES, slotOfSource, slotsInCss, slotsInText, type TemplateSlot } from './slots.ts';
import { type Declaration, parseDeclarations, parseStylesheet, type Stylesheet } from './stylesheet.ts';

/** An element as the template has it, before any slot is filled. */
export interface MarkupElement {
  tag: string;
  attributes: Record<string, string>;
  style: Declaration[];
  line: number;
  children: (MarkupElement | string)[];
  /** Of an `<svg>`, which is drawn as one picture. */
  svg?: string;
  /** The media slot that an `<img>` or a `<video>` shows. */
  source?: string;
}

export interface Template extends Stylesheet {
  title?: string;
  description?: string;
  /** Its length, unless another is asked for. */
  seconds: number;
  /** It is meant to lie over other pictures. */
  overlay: boolean;
  slots: TemplateSlot[];
  root: MarkupElement;
}

const DEFAULT_SECONDS = 5;
const TAGS = new Set(
  `html body div span p h1 h2 h3 h4 h5 h6 header footer main section article aside nav figure figcaption blockquote
  ul ol li img video svg br hr b strong i em u s del ins small sub sup mark cite time address a button label bdi`.split(
    /\s+/,
  ),
);
/** These draw with nothing from outside, and do not move. */
const SVG_TAGS = new Set(
  `svg g defs use symbol path rect circle ellipse line polyline polygon linearGradient radialGradient stop clipPath
  mask title desc`.split(/\s+/),
);

const lineOf = (element: Element) => element.sourceCodeLocation?.startLine ?? 1;
const textOf = ({ children }: Element) => children.map((child) => (isText(child) ? child.data : '')).join('');

/** Every element in the file's order. It needs no recursion, since the depth is not yet known to be safe. */
function elementsIn(top: ParentNode): Element[] {
  const found: Element[] = [];
  const waiting = top.children.toReversed().map((node) => ({ node, depth: 1 }));
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const { node, depth } = next;
    if (!isTag(node)) continue;
    requireAtMost(depth, 'depth', 'levels of nesting', lineOf(node));
    found.push(node);
    for (const child of node.children.toReversed()) waiting.push({ node: child, depth: depth + 1 });
  }
  return found;
}

function svgOf(svg: Element): string {
  for (const element of [svg, ...elementsIn(svg)]) {
    const line = lineOf(element);
    if (!SVG_TAGS.has(element.name)) refuseAt(line, `<${element.name}> is not supported in an <svg>.`);
    for (const [name, value] of Object.entries(element.attribs)) {
      const outside = name.endsWith('href') ? !value.startsWith('#') : /url\((?!#)|\\/i.test(value);
      if (outside) refuseAt(line, 'an <svg> cannot name a file or an address.');
      if (element === svg && (name === 'class' || name === 'style')) continue;
      if (name === 'class' || /var\(|\{\{/.test(value))
        refuseAt(line, 'CSS and slots do not reach inside an <svg>. Draw with currentColor, and set "color" on it.');
    }
  }
  // Its own style belongs to its box.
  delete svg.attribs.style;
  svg.attribs.xmlns ??= 'http://www.w3.org/2000/svg';
  return serializeOuter(svg, { treeAdapter: adapter });
}

function markupOf(element: Element): MarkupElement {
  const { name: tag } = element;
  const [attributes, line] = [{ ...element.attribs }, lineOf(element)];
  if (!TAGS.has(tag)) refuseAt(line, `<${tag}> is not supported.`);
  const markup = { tag, attributes, line, style: parseDeclarations(attributes.style ?? '', line), children: [] };
  if (tag === 'svg') return { ...markup, svg: svgOf(element) };
  if (tag === 'img' || tag === 'video') {
    const source = slotOfSource(attributes.src ?? '');
    if (!source)
      refuseAt(line, `a src must be a slot, such as "{{photo}}", or the name of a file kept with the template.`);
    return { ...markup, source };
  }
  const children = element.children.flatMap<MarkupElement | string>((child) => {
    if (isText(child)) return child.data;
    return isTag(child) && !['head', 'style', 'meta', 'title'].includes(child.name) ? markupOf(child) : [];
  });
  return { ...markup, children };
}

const flatten = (element: MarkupElement): MarkupElement[] => [
  element,
  ...element.children.flatMap((child) => (typeof child === 'string' ? [] : flatten(child))),
];

function declaredSlot(meta: Element): TemplateSlot {
  const { content: name = '', type: given = 'text', optional, default: fallback, sample, description } = meta.attribs;
  const type = SLOT_TYPES.find((each) => each === given.replace('color', 'colour'));
  if (!type) refuseAt(lineOf(meta), `a slot's type is one of ${SLOT_TYPES.join(', ')}.`);
  return {
    name,
    type,
    required: optional === undefined && fallback === undefined,
    default: fallback,
    sample,
    description,
  };
}

/** The slots that the template uses. Where it is used decides a slot's type, unless a `<meta>` does. */
function slotsOf(root: MarkupElement, sheet: Stylesheet, metas: Element[]): TemplateSlot[] {
  const declared = new Map(metas.map((meta) => [meta.attribs.content, meta]));
  const slots = new Map<string, TemplateSlot>();
  function use(name: string, place: 'text' | 'src' | 'css' | 'condition', line: number): void {
    const meta = declared.get(name);
    const slot = slots.get(name) ?? (meta ? declaredSlot(meta) : { name, type: 'text', required: true });
    if (!slots.has(name) && !meta?.attribs.type && place === 'src') slot.type = 'media';
    slots.set(name, slot);
    if (place === 'condition') slot.required = false;
    else if (place === 'css' && slot.type !== 'number' && slot.type !== 'colour')
      refuseAt(line, `a slot in CSS must be a colour or a number: <meta name="slot" content="${name}" type="colour">.`);
    else if ((place === 'src') !== (slot.type === 'media'))
      refuseAt(line, `${quoted(name)} cannot be both a picture and text.`);
  }

  const elements = flatten(root);
  for (const { source, children, attributes, line } of elements) {
    if (source) use(source, 'src', line);
    for (const text of children)
      if (typeof text === 'string') for (const name of slotsInText(text)) use(name, 'text', line);
    for (const [name, value] of Object.entries(attributes)) {
      if (slotsInText(value).length === 0 || ['src', 'style', 'alt'].includes(name)) continue;
      refuseAt(line, `a slot cannot go in ${quoted(name)}, only in text, a src or CSS.`);
    }
  }
  const styled = [...sheet.rules, ...sheet.keyframes.flatMap(({ steps }) => steps)];
  for (const { value, line } of [
    ...styled.flatMap((each) => each.declarations),
    ...elements.flatMap((each) => each.style),
  ])
    for (const name of slotsInCss(value)) use(name, 'css', line);
  for (const { attributes, line } of elements)
    for (const name of [attributes['data-if'], attributes['data-unless']]) if (name) use(name, 'condition', line);

  const unused = metas.find((meta) => !slots.has(meta.attribs.content ?? ''));
  if (unused) refuseAt(lineOf(unused), `the slot ${quoted(unused.attribs.content ?? '')} is never used.`);
  requireAtMost(slots.size, 'slots', 'slots');
  return [...new Set([...declared.keys(), ...slots.keys()])].flatMap((name) => slots.get(name ?? '') ?? []);
}

function secondsOf(meta: Element | undefined): number {
  if (!meta) return DEFAULT_SECONDS;
  const seconds = Number(meta.attribs.content);
  if (!(seconds > 0)) refuseAt(lineOf(meta), 'seconds must be a number, as in <meta name="seconds" content="8">.');
  requireAtMost(seconds, 'seconds', 'seconds', lineOf(meta));
  return seconds;
}

function read(html: string): Template {
  requireAtMost(html.length, 'characters', 'characters');
  // Parsing takes time in proportion to the square of the nesting, so the tags are counted first.
  requireAtMost(html.match(/<[a-z]/gi)?.length ?? 0, 'elements', 'elements');
  const elements = elementsIn(parse(html, { treeAdapter: adapter, sourceCodeLocationInfo: true }));
  requireAtMost(elements.length, 'elements', 'elements');
  for (const element of elements) {
    if (element.name === 'script' || Object.keys(element.attribs).some((name) => /^on/.test(name)))
      refuseAt(lineOf(element), 'a template runs no script. Animate with @keyframes.');
    if (element.name === 'link' || element.name === 'base')
      refuseAt(lineOf(element), 'a template reaches no file or address. Put its CSS in <style>.');
  }

  const named = (tag: string, name?: string) =>
    elements.filter((each) => each.name === tag && (!name || each.attribs.name === name));
  const sheets = named('style').map((style) =>
    parseStylesheet(textOf(style), style.sourceCodeLocation?.startTag?.endLine ?? 1),
  );
  const sheet = {
    rules: sheets.flatMap(({ rules }) => rules),
    keyframes: sheets.flatMap(({ keyframes }) => keyframes),
  };
  requireAtMost(sheet.rules.length, 'rules', 'rules');
  const root = markupOf(elements[0] as Element);
  return {
    ...sheet,
    title: named('title').map(textOf)[0]?.trim(),
    description: named('meta', 'description')[0]?.attribs.content,
    seconds: secondsOf(named('meta', 'seconds')[0]),
    overlay: named('meta', 'overlay').length > 0,
    slots: slotsOf(root, sheet, named('meta', 'slot')),
    root,
  };
}

const MAX_REMEMBERED = 50;
const remembered = new Map<string, Template>();

/** Refuses a template that could not be drawn as written. Every row of a batch shares the result, so never change it. */
export function parseTemplate(html: string): Template {
  const template = remembered.get(html) ?? read(html.replace(/^\uFEFF/, ''));
  if (remembered.size >= MAX_REMEMBERED) remembered.clear();
  remembered.set(html, template);
  return template;
}
