import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { phrase, Unclear } from '../../offline-planner/phrase.ts';
import { A, ADD, OF } from '../../offline-planner/vocabulary.ts';
import { reference } from '../../planning/references.ts';
import { type Ticks, toTicks } from '../../time.ts';
import { animate, mapKeyframes, restingValue } from '../../timeline/keyframes.ts';
import { easing, type Item, isPicture, isVisible, itemsOf, type Keyframe, mainItems } from '../../timeline/timeline.ts';
import { editItems, nameOf, selectItems } from '../editing/items.ts';
import { scope, seconds } from '../inputs.ts';
import { defineTool, type Tool } from '../tool.ts';
import { OVER } from './fade.ts';

const entrance = { target: reference, seconds: seconds.max(10).default(0.5) };
const entranceLength = (item: Item, length: number): Ticks => Math.min(toTicks(length), item.duration / 2);

/** The ways to ask for a named animation, such as "make the title pop" and "add a pop to the title". */
const requestsFor = <const Name extends string>(name: Name) =>
  `((make|have|let) {target:items} ${name}|${ADD} ${A} [subtle|gentle|little] ${name} [effect|animation] (to|on)
    {target:items}|give {target:items} a ${name} [effect|animation]|animate {target:items} with a ${name}
    [effect|animation])` as const;

const SIDE = '[the] (left #side=left|right #side=right|(top|above) #side=top|(bottom|below) #side=bottom) [side]';
const SLIDE = '(slide|fly) (in #direction=in|(out|off) #direction=out)';

const slide = defineTool({
  name: 'motion.slide',
  description: 'Slide items into or out of the frame.',
  input: z.object({
    ...entrance,
    direction: z.enum(['in', 'out']).default('in'),
    side: z.enum(['left', 'right', 'top', 'bottom']).default('left'),
  }),
  risk: 'edits',
  examples: ['slide the title in from the left'],
  phrases: [
    phrase(
      `(${requestsFor(SLIDE)}|${SLIDE} {target:items}|slide {target:items} (in #direction=in|(out|off) #direction=out)) [(from #direction=in|to #direction=out) ${SIDE}|${OVER}]*`,
    ),
  ],
  effect({ target, direction, side, seconds: length }, context) {
    const items = selectItems(context, target, isVisible, 'picture or text');
    const axis = side === 'left' || side === 'right' ? 'x' : 'y';
    const slid = items.map((item) => {
      const rest = restingValue(item, axis);
      const away = rest + (side === 'left' || side === 'top' ? -1 : 1);
      const span = entranceLength(item, length);
      const [start, from, to] = direction === 'in' ? [0, away, rest] : [item.duration - span, rest, away];
      return animate(item, axis, direction, [
        { at: start, value: from, easing: direction === 'in' ? 'out' : 'in' },
        { at: start + span, value: to },
      ]);
    });
    return editItems(`Slide ${nameOf(items)} ${direction === 'in' ? 'in from' : 'out to'} the ${side}`, slid);
  },
});

const pop = defineTool({
  name: 'motion.pop',
  description: 'Make items spring up to their size as they appear.',
  input: z.object(entrance),
  risk: 'edits',
  examples: ['make the title pop in'],
  phrases: [
    // "Make it pop" is said of colour too, so only text and overlays pop without "in".
    phrase(
      `(${requestsFor('pop [in|up]')}|pop in {target:items}|pop {target:items} in) [${OVER}]`,
      (fields, { words, findItems, timeline }) =>
        /pop\W+(in|up|effect|animation)|in$/i.test(words) ||
        (fields.target && findItems(fields.target).some((item) => !mainItems(timeline).includes(item)))
          ? fields
          : undefined,
    ),
    phrase(
      `animate {target:items}|${ADD} ${A} animation (to|on) {target:items}`,
      ({ target }, { findItems }): object | undefined => {
        if (!target || !findItems(target).every(({ kind }) => kind === 'text')) return undefined;
        throw new Unclear('How should it move?', ['with a pop', 'with a bounce', 'with a slide in', 'with a pulse']);
      },
    ),
  ],
  effect({ target, seconds: length }, context) {
    const items = selectItems(context, target, isVisible, 'picture or text');
    const popped = items.map((item) => {
      const [rest, span] = [restingValue(item, 'scale'), entranceLength(item, length)];
      return animate(item, 'scale', 'in', [
        { at: 0, value: rest * 0.2, easing: 'out' },
        { at: span * 0.65, value: rest * 1.12, easing: 'inOut' },
        { at: span, value: rest },
      ]);
    });
    return editItems(`Pop ${nameOf(items)} in`, popped);
  },
});

/** Each is a fraction of the animation's time, and the height above the resting position. */
const BOUNCES = [
  [0, 0.3],
  [0.4, 0],
  [0.58, 0.08],
  [0.76, 0],
  [0.88, 0.025],
  [1, 0],
] as const;

const bounce = defineTool({
  name: 'motion.bounce',
  description: 'Drop items in so that they bounce to rest.',
  input: z.object({ ...entrance, seconds: seconds.max(10).default(1) }),
  risk: 'edits',
  examples: ['make the title bounce'],
  phrases: [phrase(`(${requestsFor('(bounce|bouncing|bouncy) [in]')}|bounce [in] {target:items} [in]) [${OVER}]`)],
  effect({ target, seconds: length }, context) {
    const items = selectItems(context, target, isVisible, 'picture or text');
    const bounced = items.map((item) => {
      const [rest, span] = [restingValue(item, 'y'), entranceLength(item, length)];
      const path = BOUNCES.map(
        ([time, height]): Keyframe => ({ at: span * time, value: rest - height, easing: height ? 'in' : 'out' }),
      );
      return animate(item, 'y', 'in', path);
    });
    return editItems(`Bounce ${nameOf(items)} in`, bounced);
  },
});

const MAX_BEATS = 600;

const pulse = defineTool({
  name: 'motion.pulse',
  description: 'Make items swell and shrink gently for as long as they show.',
  input: z.object({ target: reference, everySeconds: z.number().min(0.2).max(60).default(1) }),
  risk: 'edits',
  examples: ['make the title pulse'],
  phrases: [
    phrase(`(${requestsFor('(pulse|pulsing|pulsate|throb)')}|pulse {target:items}) [every {everySeconds:span}]`),
  ],
  effect({ target, everySeconds }, context) {
    const items = selectItems(context, target, isVisible, 'picture or text');
    const pulsed = items.map((item) => {
      const halves = 2 * Math.max(1, Math.round(item.duration / toTicks(everySeconds)));
      if (halves > 2 * MAX_BEATS)
        refuse(`${nameOf([item])} would pulse ${halves / 2} times; the most is ${MAX_BEATS}.`);
      const rest = item.keyframes?.scale?.at(-1)?.value ?? 1;
      const beat = (_: unknown, index: number): Keyframe => ({
        at: (item.duration * index) / halves,
        value: rest * (index % 2 ? 1.08 : 1),
        easing: 'inOut',
      });
      return animate(item, 'scale', 'all', Array.from({ length: halves + 1 }, beat));
    });
    return editItems(`Make ${nameOf(items)} pulse`, pulsed);
  },
});

const ZOOM = '(zoom|push) [in|out #zoom=out]';

const kenBurns = defineTool({
  name: 'motion.kenBurns',
  description: 'Zoom and drift slowly across pictures.',
  input: z.object({
    target: reference.optional().describe('The stills on the main track when left out'),
    zoom: z.enum(['in', 'out']).default('in'),
  }),
  risk: 'edits',
  examples: ['add a Ken Burns effect to the last clip'],
  phrases: [
    phrase(
      `(${ADD}|do|) ${A} [slow|subtle|gentle] (ken burns [${ZOOM}]|pan and zoom|(slow|gentle|subtle) ${ZOOM})
        [effect|move] [(to|on|for|over) {target:items}]`,
    ),
    phrase(`give {target:items} ${A} [slow|subtle|gentle] (ken burns|slow ${ZOOM}) [effect]|ken burns {target:items}`),
    phrase(
      `(slowly|gently|gradually) ${ZOOM} (on|into|of|from) {target:items}|(make|have) {target:items} (slowly|gently)
        ${ZOOM}|${ZOOM} (slowly (on|into) {target:items}|(on|into) {target:items} slowly)`,
    ),
  ],
  effect({ target, zoom }, context) {
    const items = target
      ? selectItems(context, target, isPicture, 'picture')
      : mainItems(context.timeline).filter(({ kind }) => kind === 'image');
    if (items.length === 0) refuse('The main track has no stills. Name the clips to zoom on.');
    const onMain = new Set(mainItems(context.timeline));
    const moving = items.map((item, index) => {
      const sweep = (from: number, to: number) =>
        (zoom === 'in' ? [from, to] : [to, from]).map((value, end) => ({ at: end * item.duration, value }));
      // A picture that fills the frame starts from its full size, however it was animated before.
      const [size, x] = onMain.has(item) ? [1, 0] : [restingValue(item, 'scale'), restingValue(item, 'x')];
      // Bars beside a photo would zoom away with it.
      const filled = item.kind === 'image' && onMain.has(item) ? { ...item, fit: 'cover' as const } : item;
      const zoomed = animate(filled, 'scale', 'all', sweep(size, size * 1.15));
      return animate(zoomed, 'x', 'all', sweep(x, x + size * (index % 2 ? -0.03 : 0.03)));
    });
    return editItems(`Zoom slowly ${zoom} on ${nameOf(items)}`, moving);
  },
});

const CURVE = '(ease (in [and] [ease] out #easing=inOut|in #easing=in|out #easing=out)|linear #easing=linear)';
const MOTION = `(the (animation|animations|motion|keyframes|easing) [${OF} {target:scope}]|
  {target:items} ['s] (animation|motion|easing))`;

const easingTool = defineTool({
  name: 'motion.easing',
  description: 'Change how the animations that items already have speed up and slow down.',
  input: z.object({ target: scope, easing: easing.default('inOut') }),
  risk: 'edits',
  examples: ['fade in the title and make the animation linear'],
  phrases: [
    phrase(
      `(make|set|change) ${MOTION} [to] (${CURVE}|smooth|smoother)|(smooth [out]|ease) ${MOTION}|
        ${ADD} ${A} (${CURVE} [easing]|easing) [(to|on|for) ({target:scope}|${MOTION})]`,
    ),
  ],
  effect({ target, easing: shape }, context) {
    const moves = (item: Item) => Object.values(item.keyframes ?? {}).some((keyframes) => keyframes.length > 1);
    const items = (target ? context.items(target) : itemsOf(context.timeline)).filter(moves);
    if (items.length === 0) refuse('There is no animation there to ease.');
    // A hold is a cut, such as a reframe that jumps to the next speaker, and stays one.
    const ease = (keyframe: Keyframe) => (keyframe.easing === 'hold' ? keyframe : { ...keyframe, easing: shape });
    const eased = items.map((item) => mapKeyframes(item, (keyframes) => keyframes.map(ease)));
    return editItems(`Set the easing of ${nameOf(items)} to ${shape === 'inOut' ? 'in and out' : shape}`, eased);
  },
});

export const ANIMATION_TOOLS: Tool[] = [slide, pop, bounce, pulse, kenBurns, easingTool];
