import { calc } from '@csstools/css-calc';
import type { Size } from '../render/input.ts';
import { colourVariables } from './brand-colours.ts';
import { safeMarginsOf, viewportOf } from './canvas.ts';
import type { Graphic } from './graphic.ts';
import { refuseAt, requireAtMost, TEMPLATE_LIMITS } from './limits.ts';

/** Custom properties, with their own variables already put in. */
export type Variables = ReadonlyMap<string, string>;

/** The family under which the engine knows a user's font: its file's hash. */
export const familyOf = (file: string): string => `font-${file.replace(/\W/g, '-')}`;

/** What every template can read. The brand's are undefined where it has none, so that a template's fallback applies. */
export function givenVariables(graphic: Graphic, logoGround?: string): Variables {
  const margins = Object.entries(safeMarginsOf(viewportOf(graphic)));
  return new Map([
    ['--duration', `${graphic.seconds}s`],
    ...margins.map(([side, pixels]) => [`--safe-${side}`, `${Math.ceil(pixels)}px`] as const),
    ...(graphic.font ? [['--brand-font', familyOf(graphic.font)] as const] : []),
    ...colourVariables(graphic.colours ?? []),
    ...(logoGround ? [['--logo-ground', logoGround] as const] : []),
  ]);
}

function closingBracket(text: string, from: number): number {
  for (let at = from, depth = 1; at < text.length; at++) {
    depth += Number(text[at] === '(') - Number(text[at] === ')');
    if (depth === 0) return at;
  }
  return text.length;
}

/** Replaces each `var()`. Where one has neither a value nor a fallback, the result is its name. */
export function withVariables(
  value: string,
  lookUp: (name: string) => string | undefined,
  line: number,
): string | { missing: string } {
  requireAtMost(value.length, 'valueCharacters', 'characters in one value', line);
  let [done, rest] = ['', value];
  for (let start = rest.search(/\bvar\(/i); start >= 0; start = rest.search(/\bvar\(/i)) {
    const end = closingBracket(rest, start + 4);
    const [name = '', ...fallback] = rest.slice(start + 4, end).split(',');
    const found = lookUp(name.trim());
    if (found === undefined && fallback.length === 0) return { missing: name.trim() };
    done += rest.slice(0, start) + (found ?? '');
    rest = (found === undefined ? fallback.join(',').trim() : '') + rest.slice(end + 1);
    requireAtMost(done.length, 'valueCharacters', 'characters in one value', line);
  }
  return done + rest;
}

/** An element's variables: its own, which may use each other, over those that it inherits. */
export function variablesOf(own: Map<string, { value: string; line: number }>, inherited: Variables): Variables {
  if (own.size === 0) return inherited;
  const variables = new Map(inherited);
  const [settled, open] = [new Set<string>(), new Set<string>()];
  function lookUp(name: string): string | undefined {
    const declared = own.get(name);
    if (!declared || settled.has(name)) return variables.get(name);
    if (open.has(name) || open.size > TEMPLATE_LIMITS.depth) refuseAt(declared.line, `${name} is defined by itself.`);
    open.add(name);
    const value = withVariables(declared.value, lookUp, declared.line);
    open.delete(name);
    settled.add(name);
    // An empty slot leaves its variable unset, so that a fallback applies.
    if (typeof value === 'string' && value.trim()) variables.set(name, value);
    else variables.delete(name);
    return variables.get(name);
  }
  for (const name of own.keys()) lookUp(name);
  return variables;
}

/** Turns viewport units into pixels, and works out `calc()`, `min()`, `max()` and `clamp()` where units allow. */
export function withSumsDone(value: string, { width, height }: Size): string {
  const sides = { w: width, h: height, min: Math.min(width, height), max: Math.max(width, height) };
  const inPixels = value.replace(
    /(?<![\w#.])(\d*\.?\d+)[dsl]?v(w|h|min|max)\b/g,
    (_, amount, side: keyof typeof sides) => `${Number(((amount * sides[side]) / 100).toFixed(3))}px`,
  );
  return /\b(calc|min|max|clamp)\(/i.test(inPixels)
    ? calc(inPixels, { precision: 4, toCanonicalUnits: true })
    : inPixels;
}
