import { compile } from 'css-select';
import { isTraversal, parse as parseSelectors, type Selector } from 'css-what';
import { max, sum } from 'd3-array';
import type { AnyNode, Element } from 'domhandler';
import { type AtRule, type ChildNode, type Container, CssSyntaxError, parse } from 'postcss';
import { messageOf } from '../errors.ts';
import { quoted } from '../words.ts';
import { refuseAt, requireAtMost } from './limits.ts';
import { type MediaQuery, parseMediaQuery } from './media-query.ts';
import { markSlots } from './slots.ts';

export interface Declaration {
  property: string;
  value: string;
  important: boolean;
  /** In the template's file. */
  line: number;
}

export interface Rule {
  matches(element: Element): boolean;
  pseudo?: 'before' | 'after';
  specificity: number;
  queries: MediaQuery[];
  declarations: Declaration[];
}

export interface Keyframes {
  name: string;
  queries: MediaQuery[];
  /** Each offset is from 0 to 1. */
  steps: { offset: number; declarations: Declaration[] }[];
}

export interface Stylesheet {
  rules: Rule[];
  keyframes: Keyframes[];
}

/** These cannot change a picture. */
const WITHOUT_EFFECT = /^(will-change|cursor|pointer-events|user-select|text-rendering|-.*-font-smoothing)$/;
/** No one points at a video, and the engine cannot style a part of a line. */
const UNSUPPORTED_PSEUDO = /^(hover|active|visited)$/;

function parseCss(css: string, firstLine: number) {
  try {
    // With maps on, a comment could name a file to read.
    return parse(markSlots(css), { map: false });
  } catch (error) {
    if (!(error instanceof CssSyntaxError)) throw error;
    refuseAt(firstLine + (error.line ?? 1) - 1, `the CSS cannot be read (${error.reason.toLowerCase()}).`);
  }
}

const lineOf = (node: ChildNode, firstLine: number) => firstLine + (node.source?.start?.line ?? 1) - 1;

/** Also asked of a value once its variables are in, since they could spell an address between them. */
export function requireNoAddress(value: string, line: number): void {
  const outsideStrings = value.replace(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/g, '');
  if (/url\(|image-set\(|src\(|\\/i.test(outsideStrings))
    refuseAt(line, 'CSS cannot name a file or an address, or escape a name. Show a picture with <img src="{{slot}}">.');
}

function declarationsOf({ nodes = [] }: Container, firstLine: number): Declaration[] {
  return nodes.flatMap((node) => {
    const line = lineOf(node, firstLine);
    if (node.type === 'comment') return [];
    if (node.type !== 'decl') refuseAt(line, 'a rule inside another is not supported. Write it at the top level.');
    requireNoAddress(`${node.prop} ${node.value}`, line);
    const property = node.prop.startsWith('--') ? node.prop : node.prop.toLowerCase();
    return WITHOUT_EFFECT.test(property) ? [] : { property, value: node.value, important: !!node.important, line };
  });
}

/** The declarations of a `style` attribute. */
export const parseDeclarations = (css: string, line: number): Declaration[] =>
  declarationsOf(parseCss(css, line), line);

const withNested = (parts: Selector[]): Selector[] =>
  parts.flatMap((part) => [part, ...('data' in part && Array.isArray(part.data) ? withNested(part.data.flat()) : [])]);

const specificityOf = (parts: Selector[]): number =>
  sum(parts, (part) => {
    if (part.type === 'attribute') return part.name === 'id' && part.ignoreCase === 'quirks' ? 1e6 : 1e3;
    if (part.type !== 'pseudo') return Number(part.type === 'tag');
    if (!Array.isArray(part.data)) return 1e3;
    return part.name === 'where' ? 0 : (max(part.data, specificityOf) ?? 0);
  });

function selectorsOf(text: string, line: number): Pick<Rule, 'matches' | 'pseudo' | 'specificity'>[] {
  const unsupported = (why: string) => refuseAt(line, `the selector ${quoted(text)} is not supported (${why}).`);
  const attempt = <T>(work: () => T): T => {
    try {
      return work();
    } catch (error) {
      return unsupported(messageOf(error).toLowerCase());
    }
  };
  return attempt(() => parseSelectors(text)).map((parts) => {
    const all = withNested(parts);
    requireAtMost(all.length, 'selectorParts', 'parts in one selector', line);
    if (all.some((part) => part.type === 'pseudo' && UNSUPPORTED_PSEUDO.test(part.name))) unsupported('no pointer');
    // Matching backtracks at each of these, so its time grows as a power of their number.
    if (all.filter(({ type }) => type === 'sibling' || type === 'descendant').length > 4) unsupported('too many steps');
    const last = parts.at(-1);
    const pseudo = (['before', 'after'] as const).find((name) => last?.type === 'pseudo-element' && last.name === name);
    const subject = pseudo ? parts.slice(0, -1) : parts;
    const end = subject.at(-1);
    if (!end || isTraversal(end)) subject.push({ type: 'universal', namespace: null } as Selector);
    const specificity = specificityOf(subject);
    // A compiled selector serves many documents, so it must remember none.
    return {
      pseudo,
      specificity,
      matches: attempt(() => compile<AnyNode, Element>([subject], { cacheResults: false })),
    };
  });
}

function keyframesOf(rule: AtRule, queries: MediaQuery[], firstLine: number): Keyframes {
  const steps = (rule.nodes ?? []).flatMap((step) => {
    if (step.type === 'comment') return [];
    const line = lineOf(step, firstLine);
    if (step.type !== 'rule') refuseAt(line, '@keyframes holds only steps, such as "50% { opacity: 1 }".');
    return step.selectors.map((selector) => {
      const offset = { from: 0, to: 1 }[selector.toLowerCase()] ?? Number(/^([\d.]+)%$/.exec(selector)?.[1]) / 100;
      if (!(offset >= 0 && offset <= 1)) refuseAt(line, `${quoted(selector)} is not from, to or a percentage.`);
      return { offset, declarations: declarationsOf(step, firstLine) };
    });
  });
  return { name: rule.params, queries, steps: steps.sort((a, b) => a.offset - b.offset) };
}

/** Reads a `<style>` element, which starts on a line of the template's file. */
export function parseStylesheet(css: string, firstLine: number): Stylesheet {
  const sheet: Stylesheet = { rules: [], keyframes: [] };
  function read({ nodes = [] }: Container, queries: MediaQuery[]): void {
    for (const node of nodes) {
      const line = lineOf(node, firstLine);
      if (node.type === 'decl') refuseAt(line, `${quoted(node.prop)} is outside any rule.`);
      if (node.type === 'rule') {
        const declarations = declarationsOf(node, firstLine);
        for (const selector of selectorsOf(node.selector, line))
          sheet.rules.push({ ...selector, queries, declarations });
        requireAtMost(sheet.rules.length, 'rules', 'rules');
      }
      if (node.type !== 'atrule') continue;
      const name = node.name.toLowerCase();
      if (name === 'keyframes') sheet.keyframes.push(keyframesOf(node, queries, firstLine));
      else if (name === 'media') {
        requireAtMost(queries.length + 1, 'depth', 'levels of @media', line);
        const query = parseMediaQuery(node.params);
        if (!query) refuseAt(line, `@media can ask only about orientation, aspect-ratio, width and height.`);
        read(node, [...queries, query]);
      } else refuseAt(line, `@${name} is not supported: a template has only @media and @keyframes.`);
    }
  }
  read(parseCss(css, firstLine), []);
  return sheet;
}
