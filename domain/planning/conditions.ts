import { Clause } from '../offline-planner/clause.ts';
import { phrase } from '../offline-planner/phrase.ts';
import { parseContextFor } from '../offline-planner/plan-builder.ts';
import { pendingAsset } from '../projects/asset.ts';
import { addCosts } from '../purchases/models.ts';
import { formatSeconds, frameLength, toTicks } from '../time.ts';
import { applyCommands } from '../timeline/commands.ts';
import { append } from '../timeline/insert.ts';
import { durationOf, EMPTY_TIMELINE, type Item, isAudible, itemsOf, type Timeline } from '../timeline/timeline.ts';
import { quoted } from '../words.ts';
import type { Blocker } from './blocker.ts';
import { type Brief, creditsIn } from './brief.ts';
import type { PlanningContext } from './context.ts';
import { removes } from './gates.ts';
import type { Rehearsal, Rehearsed } from './rehearsal.ts';

/** Says what is so instead, if a timeline falls short. */
type Check = (timeline: Timeline) => string | undefined;

/** A film comes within this of the length asked for. */
const LEEWAY_SECONDS = 0.5;

const lasting =
  (least: number, most: number): Check =>
  (timeline) => {
    const [length, frame] = [durationOf(timeline), frameLength(timeline.fps)];
    return length > toTicks(least) - frame && length < toTicks(most) + frame
      ? undefined
      : `it is ${formatSeconds(length)} long`;
  };
const having =
  (what: string, fits: (item: Item) => boolean): Check =>
  (timeline) =>
    itemsOf(timeline).some(fits) ? undefined : `it has no ${what}`;

const IT = `[it|[the] (video|film|result|trailer|file|project|cut|length|duration|runtime|format|aspect ratio)|
  each [short|one]] [is|'s|lasts|runs|must be|should be|stays|:]`;
const HAS = `${IT} [has|includes|contains|shows|with|there (is|are)] [a|the]`;
const LONG = '[long|in length]';

/** These can be judged of a film before it is made. */
const FORMAT_CHECKS = [
  phrase(
    `${IT} (under|below|within|at most|(no|not) (longer|more) than|(less|shorter) than|max|maximum|up to|<)
      {most:seconds} ${LONG}|${IT} {most:seconds} (or (less|shorter|under)|max|at most)`,
    ({ most = 0 }) => lasting(0, most),
  ),
  phrase(
    `${IT} (over|at least|(no|not) (shorter|less) than|(longer|more) than|min|minimum|>) {least:seconds} ${LONG}`,
    ({ least = 0 }) => lasting(least, Infinity),
  ),
  phrase(`${IT} [between] {least:bound} (and|to|-) {most:seconds} ${LONG}`, ({ least = 0, most = 0 }) =>
    lasting(least, most),
  ),
  phrase(`${IT} [exactly|(about|around|roughly) #rough=yes] {length:seconds} ${LONG}`, ({ length = 0, rough }) => {
    const leeway = Math.max(LEEWAY_SECONDS, rough ? length / 10 : 0);
    return lasting(length - leeway, length + leeway);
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
  phrase(`${HAS} (captions|subtitles|captioned|subtitled)`, () =>
    having('captions', (item) => item.kind === 'text' && item.style.role === 'caption'),
  ),
  phrase(`${HAS} (sound|audio)`, () => having('sound', (item) => isAudible(item) && !item.muted)),
  phrase(`${HAS} [background] music`, () =>
    having(
      'music',
      (item) =>
        item.kind === 'audio' &&
        !item.muted &&
        (/music|song/i.test(item.name) || Boolean(item.effects?.some(({ type }) => type === 'duck'))),
    ),
  ),
  phrase(`${HAS} (title|text|words) [says|saying|reads|is] {text:text} [appears|is shown]`, ({ text = '' }) =>
    having(
      `text ${quoted(text)}`,
      (item) => item.kind === 'text' && item.text.toLowerCase().includes(text.toLowerCase()),
    ),
  ),
];

/** The checks that a condition comes to; or undefined, if code cannot judge all of it. */
function checksFor(condition: string, context: PlanningContext, known = CHECKS): Check[] | undefined {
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

const spends = ({ step }: Rehearsed) => step.cost.high > 0;

const GATES: [RegExp, (step: Rehearsed) => boolean][] = [
  [/^(spend|buy|pay|generat|purchas)\w*( (any |anything|money|credits)+)?$/, spends],
  [/^(delet|remov|cut|trimm?)\w*( (any ?|anything|footage|clips?|out ?)+)?$/, removes],
  [/^(publish|post|upload|shar)\w*( (it|anything|anywhere))?$/, ({ step }) => step.tool.startsWith('publish.')],
  [/^(render|export)\w*( (it|anything))?$/, ({ effect }) => effect.kind === 'render'],
];

/** A gate that code cannot read always applies: asking once too often is the safe mistake. */
function applies(gate: string, { steps }: Rehearsal): boolean {
  const line = /^(?:you )?spend\w* (?:more than|over|above) \S+(?: credits| dollars)?$/i.test(gate)
    ? creditsIn(gate)
    : undefined;
  if (line !== undefined) return addCosts(steps.map(({ step }) => step.cost)).high > line;
  return gate.split(/,? (?:and|or) |, /).some((part) => {
    const [, trips] = GATES.find(([words]) => words.test(part.toLowerCase().replace(/^you /, ''))) ?? [];
    return !trips || steps.some(trips);
  });
}

/** The shape and length that a film will have, so that nothing is spent on one that is sure to fall short. */
function filmOutline({ effect }: Rehearsed): Timeline[] {
  if (effect.kind !== 'film') return [];
  const film = pendingAsset('film', effect.name, effect.output);
  return [
    applyCommands(
      EMPTY_TIMELINE,
      append(EMPTY_TIMELINE, film, (prefix) => prefix),
    ),
  ];
}

/** What a brief adds to the card of one plan. */
export function termsOfBrief(brief: Brief, rehearsal: Rehearsal, context: PlanningContext) {
  const { steps } = rehearsal;
  const foreseen =
    steps.length > 0 &&
    rehearsal.problems.length === 0 &&
    steps.every(({ step, effect }) => !step.chained && effect.kind !== 'film');
  const offshoots = steps.flatMap(({ effect }) => (effect.kind === 'edit' && effect.offshoots) || []);
  const results = offshoots.length
    ? offshoots.map(({ commands }) => applyCommands(EMPTY_TIMELINE, commands))
    : [rehearsal.after];
  const checked = brief.conditions.filter((condition) => checksFor(condition, context));
  const unmet = foreseen
    ? unmetConditions(brief, results, context)
    : unmetConditions(brief, steps.flatMap(filmOutline), context, FORMAT_CHECKS);
  return {
    blockers: unmet.map((text): Blocker => ({ code: 'brief_unmet', text })),
    notes: checked.map((condition) => `The result will be checked for ${quoted(condition)}.`),
    confirmations: [
      ...brief.askBefore
        .filter((gate) => applies(gate, rehearsal))
        .map((gate) => `The brief says to ask before ${quoted(gate)}.`),
      ...brief.conditions
        .filter((condition) => !checked.includes(condition))
        .map((condition) => `Only you can judge ${quoted(condition)}; it will not be checked.`),
    ],
  };
}
