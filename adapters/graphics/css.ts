import { DEFAULT_FAMILY } from '../../domain/render/typefaces.ts';
import { posesAt } from '../../domain/templates/animation.ts';
import { INITIAL, interpolate } from '../../domain/templates/interpolate.ts';
import { lineageOf, type Scene, styleOf } from '../../domain/templates/scene.ts';
import type { Declaration } from '../../domain/templates/stylesheet.ts';

type Setting = Pick<Declaration, 'property' | 'value'>;

/** Takumi has a font of its own for the generic families. */
const withOurFont = ({ property, value }: Setting) =>
  property.startsWith('font') ? value.replace(/\b(sans-serif|system-ui)\b/gi, `"${DEFAULT_FAMILY}"`) : value;

const block = (declarations: Setting[]) =>
  declarations.map((each) => `${each.property}:${withOurFont(each)}`).join(';');

/** One rule for each element, which holds all that the cascade gave it. */
export const stylesheetOf = ({ elements }: Scene): string =>
  elements.map(({ index, style }) => `.e${index}{${block(style)}}`).join('\n');

/** Every drawing and measurement is made at this time of Takumi's, halfway through the animations below. */
export const TAKUMI_TIME_MS = 500;

/** A curve that is at any given height halfway along, even below 0 or above 1. */
function curveThrough(share: number): string {
  const height = (share - 0.125) / 0.75;
  return `cubic-bezier(${1 / 3},${height},${2 / 3},${height})`;
}

/**
 * What a scene's animations add to its stylesheet at a time. Takumi's own timing departs from CSS at the end of an
 * animation and between keyframes, so it is given only two values and how far between them to be.
 */
export function posesSheetOf({ elements }: Scene, seconds: number): string {
  const rules = elements.map((element) => {
    const poses = element.animations.flatMap((animation) => posesAt(animation, seconds));
    if (poses.length === 0) return '';
    const style: Setting[] = [];
    const moving = new Map<string, { name: string; steps: string; share: number }>();
    for (const [at, { property, share, ...ends }] of poses.entries()) {
      const inherited = property === 'letter-spacing' ? lineageOf(element) : [element];
      const own = [{ style }, ...inherited].flatMap((each) => styleOf(each, property) ?? [])[0] ?? INITIAL[property];
      const [from = own, to = own] = [ends.from, ends.to];
      if (share === 0 && ends.from === undefined) continue;
      const value = share === 0 ? from : from && to && interpolate(property, from, to, share);
      moving.delete(property);
      if (value) style.push({ property, value });
      else {
        const [start, end] = [from, to].map((each) => (each ? `${property}:${each}` : ''));
        moving.set(property, { name: `k${element.index}-${at}`, steps: `0%{${start}}100%{${end}}`, share });
      }
    }
    const playing = [...moving.values()];
    if (playing.length > 0)
      style.push({
        property: 'animation',
        value: playing.map(({ name, share }) => `1s ${curveThrough(share)} ${name}`).join(),
      });
    return `.e${element.index}{${block(style)}}${playing.map(({ name, steps }) => `@keyframes ${name}{${steps}}`).join('')}`;
  });
  return rules.join('');
}
