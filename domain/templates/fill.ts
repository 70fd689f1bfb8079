import { sum } from 'd3-array';
import { type ChildNode, Document, Element, type ParentNode, Text } from 'domhandler';
import { refuse } from '../errors.ts';
import { graphemesOf } from '../render/typefaces.ts';
import { quoted } from '../words.ts';
import type { Graphic } from './graphic.ts';
import { requireAtMost } from './limits.ts';
import { fillText, slotsInText } from './slots.ts';
import type { MarkupElement, Template } from './template.ts';

/** An element of a filled template, as selectors see it. */
export class FilledElement extends Element {
  readonly markup: MarkupElement;
  /** The slots whose text it holds itself. */
  readonly slots: string[] = [];

  constructor(markup: MarkupElement) {
    super(markup.tag, { ...markup.attributes });
    this.markup = markup;
  }
}

export const LINE_SEPARATOR = '\u2028';
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}]/gu;
const LETTER = /\p{L}/gu;

/** By most of its letters and not by its first, since a product's name often starts with a Latin brand. */
function isRightToLeft(texts: string[]): boolean {
  const count = (pattern: RegExp) => sum(texts, (text) => text.match(pattern)?.length);
  return count(RIGHT_TO_LEFT) * 2 > count(LETTER);
}

/** Scripts whose letters are taller than Latin ones or are joined, so that tight lines and spacing spoil them. */
const SCRIPTS = [
  ...['Arabic', 'Hebrew', 'Devanagari', 'Bengali', 'Gujarati', 'Gurmukhi', 'Kannada', 'Malayalam', 'Tamil', 'Telugu'],
  ...['Thai', 'Hiragana', 'Katakana', 'Hangul', 'Han'],
].map((name) => ({ name, letter: new RegExp(`\\p{sc=${name}}`, 'u') }));
const scriptOf = (text: string) => SCRIPTS.find(({ letter }) => letter.test(text))?.name;

/** Gives a value a direction of its own, so that its punctuation and prices stay where they belong. */
const isolated = (line: string, value: string) => `${isRightToLeft([value]) ? '\u2067' : '\u2066'}${line}\u2069`;

/** Chinese and Japanese have no spaces, so a line could break between any two letters of a word. */
const UNSPACED = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}]{2,}/gu;
const WORD_JOINER = '\u2060';
let dictionary: Intl.Segmenter | undefined;

const withWordsJoined = (text: string) =>
  text.replace(UNSPACED, (run) => {
    dictionary ??= new Intl.Segmenter('und', { granularity: 'word' });
    return Array.from(dictionary.segment(run), ({ segment }) => graphemesOf(segment).join(WORD_JOINER)).join('');
  });

function adopt(parent: ParentNode, children: ChildNode[]): void {
  parent.children = children;
  children.forEach((child, index) => {
    Object.assign(child, { parent, prev: children[index - 1] ?? null, next: children[index + 1] ?? null });
  });
}

/** Puts slots' values in as text nodes, so that none is ever read as markup, and leaves out what has nothing to show. */
export function fill(template: Template, values: Map<string, string>, media: Graphic['media']): FilledElement {
  const has = (slot: string) => Object.hasOwn(media, slot) || Boolean(values.get(slot));
  const missing = template.slots.find(({ name, required }) => required && !has(name));
  if (missing) refuse(`The template needs a picture or a video for ${quoted(missing.name)}.`);

  const texts = template.slots.flatMap(({ name, type }) => (type === 'text' && values.get(name)) || []);
  const mixesDirections = texts.some((text) => text.search(RIGHT_TO_LEFT) >= 0);

  let characters = 0;

  /** A value's line breaks are kept, as line separators, where those of the markup are only spaces. */
  function textOf(slot: string): string {
    const value = values.get(slot) ?? '';
    characters += value.length;
    requireAtMost(characters, 'characters', 'characters of text once it is filled');
    const lines = withWordsJoined(value)
      .split('\n')
      .map((line) => (mixesDirections && line ? isolated(line, value) : line));
    return lines.join(LINE_SEPARATOR);
  }

  function isShown({ source, attributes: { 'data-if': needed, 'data-unless': unwanted } }: MarkupElement): boolean {
    return (!source || has(source)) && (!needed || has(needed)) && !(unwanted && has(unwanted));
  }

  function elementOf(markup: MarkupElement): FilledElement {
    const element = new FilledElement(markup);
    const children = markup.children.flatMap<ChildNode>((child) => {
      if (typeof child !== 'string') return isShown(child) ? elementOf(child) : [];
      element.slots.push(...slotsInText(child).filter(has));
      const text = fillText(child, textOf);
      return text ? new Text(text) : [];
    });
    adopt(element, children);
    const script = scriptOf(element.slots.map((slot) => values.get(slot)).join(''));
    if (script) element.attribs['data-script'] = script;
    if (markup.source && media[markup.source]?.picture?.alpha) element.attribs['data-transparent'] = '';
    if (element.attribs.dir === 'auto') element.attribs.dir = isRightToLeft(texts) ? 'rtl' : 'ltr';
    return element;
  }

  const root = elementOf(template.root);
  adopt(new Document([]), [root]);
  return root;
}
