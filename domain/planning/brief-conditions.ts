import { Clause } from '../offline-planner/clause.ts';
import { phrase } from '../offline-planner/phrase.ts';
import { parseContextFor } from '../offline-planner/plan-builder.ts';
import { formatSeconds, frameLength, toTicks } from '../time.ts';
import { textsOf } from '../timeline/templates.ts';
import { durationOf, type Item, isAudible, isCaption, itemsOf, type Timeline } from '../timeline/timeline.ts';
import { quoted } from '../words.ts';
import type { Brief } from './brief.ts';
import type { PlanningContext } from './context.ts';

/** Gives undefined if a timeline passes, or else how it falls short: "it is 33 s long". */
type Check = (timeline: Timeline) => string | undefined;

/** A film comes within this of the length asked for. */
const LEEWAY_SECONDS = 0.5;

const lengthCheck =
  (least: number, most: number): Check =>
  (timeline) => {
    const [length, frame] = [durationOf(timeline), frameLength(timeline.fps)];
    return length > toTicks(least) - frame && length < toTicks(most) + frame
      ? undefined
      : `it is ${formatSeconds(length)} long`;
  };
const itemCheck =
  (what: string, fits: (item: Item) => boolean): Check =>
  (timeline) =>
    itemsOf(timeline).some(fits) ? undefined : `it has no ${what}`;

const IT = `[it|[the] (video|film|result|trailer|file|project|cut|length|duration|runtime|format|aspect ratio)|
  each [short|one]] [is|'s|lasts|runs|must be|should be|stays|:]`;
const HAS = `${IT} [has|includes|contains|shows|with|there (is|are)] [a|the]`;
const LONG = '[long|in length]';

/** These can be checked for a film before it is made. */
export const FORMAT_CHECKS = [
  phrase(
    `${IT} (under|below|within|at most|(no|not) (longer|more) than|(less|shorter) than|max|maximum|up to|<)
      {most:seconds} ${LONG}|${IT} {most:seconds} (or (less|shorter|under)|max|at most)`,
    ({ most = 0 }) => lengthCheck(0, most),
  ),
  phrase(
    `${IT} (over|at least|(no|not) (shorter|less) than|(longer|more) than|min|minimum|>) {least:seconds} ${LONG}`,
    ({ least = 0 }) => lengthCheck(least, Infinity),
  ),
  phrase(`${IT} [between] {least:bound} (and|to|-) {most:seconds} ${LONG}`, ({ least = 0, most = 0 }) =>
    lengthCheck(least, most),
  ),
  phrase(`${IT} [exactly|(about|around|roughly) #rough=yes] {length:seconds} ${LONG}`, ({ length = 0, rough }) => {
    const leeway = Math.max(LEEWAY_SECONDS, rough ? length / 10 : 0);
    return lengthCheck(length - leeway, length + leeway);
  }),
  phrase(
    `${IT} [in] ({aspect:aspect}|{across:count} (x|×) {down:count})`,
    ({ aspect, across, down }): Check =>
      ({ width, height }) => {
        const [wide = 1, tall = 1] = aspect?.split(':').map(Number) ?? [];
        const fits = aspect
          ? Math.abs((width * tall) / (height * wide) - 1) < 0.01
          : width === across && height === down;
        return fits ? undefined : `it is ${width}×${height}`;
      },
  ),
];

const CHECKS = [
  ...FORMAT_CHECKS,
  phrase(`${HAS} (captions|subtitles|captioned|subtitled)`, () => itemCheck('captions', isCaption)),
  phrase(`${HAS} (sound|audio)`, () => itemCheck('sound', (item) => isAudible(item) && !item.muted)),
  phrase(`${HAS} [background] music`, () =>
    itemCheck(
      'music',
      (item) =>
        item.kind === 'audio' &&
        !item.muted &&
        (/music|song/i.test(item.name) || Boolean(item.effects?.some(({ type }) => type === 'duck'))),
    ),
  ),
  phrase(`${HAS} (title|text|words) [says|saying|reads|is] {text:text} [appears|is shown]`, ({ text = '' }) =>
    itemCheck(`text ${quoted(text)}`, (item) =>
      textsOf(item).some((shown) => shown.toLowerCase().includes(text.toLowerCase())),
    ),
  ),
];

/** The checks for one condition, or undefined if any part of it cannot be checked by code. */
export function checksFor(condition: string, context: PlanningContext, known = CHECKS): Check[] | undefined {
  const parseContext = parseContextFor(context);
  const read = (text: string) => {
    const clause = new Clause(text, parseContext);
    const matches = known.flatMap((each) => clause.matches(each).map((found) => ({ ...found, each })));
    const [best] = matches.sort((a, b) => a.penalty - b.penalty);
    return best?.each.read(best.value, best.context);
  };
  const whole = read(condition);
  const parts = whole ? [whole] : condition.split(/,? and |, /).map(read);
  return parts.every((part) => part !== undefined) ? parts : undefined;
}

/** A line for each of a brief's conditions that some result does not meet. */
export function unmetConditions(
  { conditions }: Brief,
  results: Timeline[],
  context: PlanningContext,
  known = CHECKS,
): string[] {
  return conditions.flatMap((condition) => {
    const [shortfall] = (checksFor(condition, context, known) ?? []).flatMap((check) =>
      results.flatMap((result) => check(result) ?? []),
    );
    return shortfall ? `The brief asks for ${quoted(condition)}, but ${shortfall}.` : [];
  });
}
