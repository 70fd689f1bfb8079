import { max, sum } from 'd3-array';
import { list } from 'postcss';
import { refuseAt, requireAtMost } from './limits.ts';
import { everyDeclarationOf, lineageOf, type Scene, type SceneElement } from './scene.ts';
import type { Declaration } from './stylesheet.ts';

export const FILTERS = /^(-webkit-)?(backdrop-)?filter$/;
const SHADOWS = /^(box|text)-shadow$/;
const OUTSIDE_THE_BOX = /shadow$|filter$|^outline|text-stroke|^text-underline-offset/;
/** A blur's visible reach, in its radii. */
const BLUR_REACH = 3;

/** In CSS pixels. It errs on the large side. */
function fontSizeOf(element: SceneElement): number {
  return lineageOf(element).reduceRight((inherited, each) => {
    const sizes = everyDeclarationOf(each).filter(({ property }) => property === 'font' || property === 'font-size');
    return max(sizes.flatMap(({ value }) => lengthsIn(value, inherited).slice(0, 1))) ?? inherited;
  }, 16);
}

function lengthsIn(value: string, em: number): number[] {
  const units: Record<string, number> = { px: 1, rem: 16, em, '%': em / 100, pt: 4 / 3 };
  const withoutColours = value.replace(/#\w+|\b(rgb|hsl|okl|color)[\w-]*\([^()]*\)/g, '');
  return Array.from(withoutColours.matchAll(/([\d.]+)([a-z%]*)/g), ([, amount, unit = '']) =>
    unit ? Number(amount) * (units[unit] ?? em) : Number(amount) && Number.NaN,
  ).filter((length) => !Number.isNaN(length));
}

/** The radius of each shadow and blur that a declaration asks for. */
function blursOf({ property, value }: Declaration, em: number): number[] {
  const ofShadow = (shadow: string) => lengthsIn(shadow, em)[2] ?? 0;
  if (value === 'none') return [];
  if (SHADOWS.test(property)) return list.comma(value).map(ofShadow);
  if (!FILTERS.test(property)) return [];
  return list.space(value).flatMap((filter) => {
    if (filter.startsWith('blur(')) return lengthsIn(filter, em);
    return filter.startsWith('drop-shadow(') ? ofShadow(filter) : [];
  });
}

/** How far outside its box an element's own shadows, outlines and filters may ever draw, in CSS pixels. */
export function reachOf(element: SceneElement, properties = OUTSIDE_THE_BOX): number {
  const effects = everyDeclarationOf(element).filter(({ property }) => properties.test(property));
  if (effects.length === 0) return 0;
  const em = fontSizeOf(element);
  return sum(effects, (each) => sum(lengthsIn(each.value, em)) + (BLUR_REACH - 1) * sum(blursOf(each, em)));
}

/** Blurs are what a frame's time mostly goes to, so their size and number are bounded. */
export function requireAffordable({ elements }: Scene): void {
  let count = 0;
  for (const element of elements) {
    const blurring = everyDeclarationOf(element).filter(
      ({ property }) => SHADOWS.test(property) || FILTERS.test(property),
    );
    const counts = blurring.map((declaration) => {
      const radii = blursOf(declaration, fontSizeOf(element));
      requireAtMost(max(radii) ?? 0, 'blurRadius', 'pixels of blur', declaration.line);
      return radii.length;
    });
    count += max(counts) ?? 0;
  }
  requireAtMost(count, 'blurs', 'shadows and blurs');
  const videos = elements.filter(({ media }) => media?.kind === 'video');
  requireAtMost(videos.length, 'videos', 'videos');
  for (const video of videos) {
    const recolouring = recolouringOf(video, elements);
    if (recolouring) refuseAt(recolouring.line, `${recolouring.property} is not supported together with a video.`);
    if (video.media?.picture?.alpha) refuseAt(video.line, 'a box cannot hold a transparent video. Put it on a track.');
  }
}

/** A declaration that may do more to an element's pixels than to cover or to fade them. */
export function recolouringOf(element: SceneElement, elements: SceneElement[]): Declaration | undefined {
  const onlyShadows = (value: string) => list.space(value).every((each) => /^(drop-shadow|none)/.test(each));
  return [
    ...lineageOf(element)
      .flatMap(everyDeclarationOf)
      .filter(({ property, value }) => property === 'filter' && !onlyShadows(value)),
    ...elements
      .flatMap(everyDeclarationOf)
      .filter(({ property, value }) => /backdrop-filter|mix-blend-mode/.test(property) && !/none|normal/.test(value)),
  ][0];
}
