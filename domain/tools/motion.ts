import { z } from 'zod';
import { phrase, Unclear } from '../offline/phrase.ts';
import { A, ADD, END, FIRST, LAST, OF, START } from '../offline/vocabulary.ts';
import { reference } from '../plan/references.ts';
import { formatSeconds, type Ticks, toTicks } from '../time.ts';
import {
  easing as curve,
  endOf,
  type Item,
  itemsOf,
  type Keyframe,
  mainItems,
  type Property,
} from '../timeline/timeline.ts';
import {
  edit,
  isAudible,
  isPicture,
  isVisible,
  lengthOn,
  nameOf,
  refuse,
  replacing,
  scope,
  seconds,
  suitable,
} from './editing/inputs.ts';
import { animate, fadeIn, fadeOut, restingValue } from './editing/keyframes.ts';
import { defineTool, type Tool } from './tool.ts';

const WAY =
  '((in|up) [from black] #direction=in|(out [to black]|to black|away) #direction=out|from black #direction=in|in (and|&|/) [a] [fade] out #direction=both)';
const FADED = `({target:scope}|[the] (audio|sound) #only=sound [${OF} {target:scope}]|{target:items} 's (audio|sound) #only=sound)`;
const OVER = '(over|for|in|lasting|of|across|taking) {seconds:seconds}';
const FADE_DETAIL = `[${OVER}|[over|during|in|for] (${FIRST} #direction=in|${LAST} #direction=out) {seconds:span}|(at|to|on) (${START} #direction=in|${END} #direction=out) [of {target:scope}]|over {seconds:count}|{seconds:seconds} [long]|(slowly|gently|gradually) #slow=yes|smoothly|nicely|to black #direction=out|from black #direction=in]*`;

const fade = defineTool({
  name: 'motion.fade',
  description: 'Fade picture and sound in or out. With no target, the piece as a whole fades at its start or end.',
  input: z.object({
    target: scope,
    direction: z.enum(['in', 'out', 'both']),
    seconds: seconds.max(60).optional().describe('1 when left out'),
    only: z.enum(['picture', 'sound']).optional(),
  }),
  risk: 'edits',
  examples: ['fade out at the end', 'fade in the first clip over 2 seconds', 'fade the music out'],
  phrases: [
    phrase(
      `([slowly #slow=yes|gently #slow=yes] fade (${WAY} [on] [${FADED}]|${FADED} [${WAY}])|(make|have|let) ${FADED} fade ${WAY}|${FADED} should fade ${WAY}|(${ADD}|end with|start with|open with|finish with) ${A} [{seconds:seconds}|(slow|gentle|long) #slow=yes|quick #quick=yes|short #quick=yes|nice|smooth|(audio|sound) #only=sound]* (fade [${WAY}]|fadeout #direction=out|fadein #direction=in) [effect] [(to|on|for) ${FADED}]|give ${FADED} a [{seconds:seconds}] fade ${WAY}|(start|open|end|finish) [{:whole}] (with|on) a [{seconds:seconds}] fade [${WAY}]) ${FADE_DETAIL}`,
      ({ slow, quick, ...heard }, { words, it, peek, timeline }) => {
        const direction =
          heard.direction ?? (/^(start|open)/i.test(words) ? 'in' : /^(end|finish)/i.test(words) ? 'out' : undefined);
        if (!direction) throw new Unclear('In, out or both?', ['in', 'out', 'in and out']);
        // After a clause about one item, a bare "fade out" may be of that item or of the piece.
        const edge = mainItems(timeline).at(direction === 'in' ? 0 : -1);
        if (
          it &&
          it.by !== 'all' &&
          !('target' in heard) &&
          !/start|begin|open|end|finish|first|last|final|closing|black/i.test(words) &&
          !peek(it).every((item) => item === edge)
        ) {
          const way = direction === 'both' ? 'in and out' : direction;
          const length = heard.seconds ? ` over ${heard.seconds} s` : '';
          throw new Unclear('Fade that, or the whole piece?', [
            `fade it ${way}${length}`,
            `fade the whole video ${way}${length}`,
          ]);
        }
        return { seconds: slow ? 2 : quick && 0.5, ...heard, direction };
      },
    ),
  ],
  effect({ target, direction, seconds: wanted, only }, scene) {
    const fits = (item: Item): item is Item =>
      only === 'sound' ? isAudible(item) : only !== 'picture' || isVisible(item);
    const items = suitable(scene, target, fits, only ?? 'picture or sound');
    const spanOf = (some: Item[]) => ({
      start: some.reduce((first, item) => Math.min(first, item.start), Infinity),
      end: some.reduce((last, item) => Math.max(last, endOf(item)), 0),
    });
    // The pieces of one sound fade as one, as the whole timeline does.
    const together =
      !target || items.every((item) => item.kind === 'audio' && item.name === items[0].name)
        ? spanOf(items)
        : undefined;
    const asked = lengthOn(scene.timeline, wanted ?? 1);

    const faded = items.flatMap((item) => {
      const { start, end } = together ?? spanOf([item]);
      const room = (end - start) / (direction === 'both' ? 2 : 1);
      if (wanted && asked > room)
        refuse(`${together ? 'It' : nameOf([item])} is only ${formatSeconds(end - start)} long.`);
      const length = wanted ? asked : Math.min(asked, Math.floor((end - start) / 2));
      const properties: Property[] = [];
      if (only !== 'sound' && isVisible(item)) properties.push('opacity');
      if (only !== 'picture' && isAudible(item)) properties.push('gain');
      let result = item;
      for (const property of properties) {
        if (direction !== 'out' && item.start < start + length)
          result = fadeIn(result, property, { start, end: start + length });
        if (direction !== 'in' && endOf(item) > end - length)
          result = fadeOut(result, property, { start: end - length, end });
      }
      return result === item ? [] : result;
    });
    const what = `${only ? `the ${only} of ` : ''}${target ? nameOf(items) : 'the whole piece'}`;
    return edit(
      `Fade ${what} ${direction === 'both' ? 'in and out' : direction} over ${formatSeconds(asked)}`,
      replacing(faded),
    );
  },
});

const entrance = { target: reference, seconds: seconds.max(10).default(0.5) };
const within = (item: Item, length: number): Ticks => Math.min(toTicks(length), item.duration / 2);

/** The ways to ask for a named animation, such as "make the title pop" and "add a pop to the title". */
const asking = <const Name extends string>(name: Name) =>
  `((make|have|let) {target:items} ${name}|${ADD} ${A} [subtle|gentle|little] ${name} [effect|animation] (to|on) {target:items}|give {target:items} a ${name} [effect|animation]|animate {target:items} with a ${name} [effect|animation])` as const;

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
      `(${asking(SLIDE)}|${SLIDE} {target:items}|slide {target:items} (in #direction=in|(out|off) #direction=out)) [(from #direction=in|to #direction=out) ${SIDE}|${OVER}]*`,
    ),
  ],
  effect({ target, direction, side, seconds: length }, scene) {
    const items = suitable(scene, target, isVisible, 'picture or text');
    const axis = side === 'left' || side === 'right' ? 'x' : 'y';
    const slid = items.map((item) => {
      const rest = restingValue(item, axis);
      const away = rest + (side === 'left' || side === 'top' ? -1 : 1);
      const span = within(item, length);
      const path: Keyframe[] =
        direction === 'in'
          ? [
              { at: 0, value: away, easing: 'out' },
              { at: span, value: rest },
            ]
          : [
              { at: item.duration - span, value: rest, easing: 'in' },
              { at: item.duration, value: away },
            ];
      return animate(item, axis, direction, path);
    });
    return edit(`Slide ${nameOf(items)} ${direction === 'in' ? 'in from' : 'out to'} the ${side}`, replacing(slid));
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
      `(${asking('pop [in|up]')}|pop in {target:items}|pop {target:items} in) [${OVER}]`,
      (heard, { words, peek, timeline }) =>
        /pop\W+(in|up|effect|animation)|in$/i.test(words) ||
        (heard.target && peek(heard.target).some((item) => !mainItems(timeline).includes(item)))
          ? heard
          : undefined,
    ),
    phrase(
      `animate {target:items}|${ADD} ${A} animation (to|on) {target:items}`,
      ({ target }, { peek }): object | undefined => {
        if (!target || !peek(target).every(({ kind }) => kind === 'text')) return undefined;
        throw new Unclear('How should it move?', ['with a pop', 'with a bounce', 'with a slide in', 'with a pulse']);
      },
    ),
  ],
  effect({ target, seconds: length }, scene) {
    const items = suitable(scene, target, isVisible, 'picture or text');
    const popped = items.map((item) => {
      const [rest, span] = [restingValue(item, 'scale'), within(item, length)];
      return animate(item, 'scale', 'in', [
        { at: 0, value: rest * 0.2, easing: 'out' },
        { at: span * 0.65, value: rest * 1.12, easing: 'inOut' },
        { at: span, value: rest },
      ]);
    });
    return edit(`Pop ${nameOf(items)} in`, replacing(popped));
  },
});

/** A share of the time, and the height above the resting place. */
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
  phrases: [phrase(`(${asking('(bounce|bouncing|bouncy) [in]')}|bounce [in] {target:items} [in]) [${OVER}]`)],
  effect({ target, seconds: length }, scene) {
    const items = suitable(scene, target, isVisible, 'picture or text');
    const path = (item: Item) =>
      BOUNCES.map(
        ([share, height]): Keyframe => ({
          at: within(item, length) * share,
          value: restingValue(item, 'y') - height,
          easing: height ? 'in' : 'out',
        }),
      );
    return edit(`Bounce ${nameOf(items)} in`, replacing(items.map((item) => animate(item, 'y', 'in', path(item)))));
  },
});

const MOST_BEATS = 600;

const pulse = defineTool({
  name: 'motion.pulse',
  description: 'Make items swell and shrink gently for as long as they show.',
  input: z.object({ target: reference, everySeconds: z.number().min(0.2).max(60).default(1) }),
  risk: 'edits',
  examples: ['make the title pulse'],
  phrases: [phrase(`(${asking('(pulse|pulsing|pulsate|throb)')}|pulse {target:items}) [every {everySeconds:span}]`)],
  effect({ target, everySeconds }, scene) {
    const items = suitable(scene, target, isVisible, 'picture or text');
    const pulsed = items.map((item) => {
      const halves = 2 * Math.max(1, Math.round(item.duration / toTicks(everySeconds)));
      if (halves > 2 * MOST_BEATS)
        refuse(`${nameOf([item])} would pulse ${halves / 2} times; the most is ${MOST_BEATS}.`);
      const rest = item.keyframes?.scale?.at(-1)?.value ?? 1;
      const beat = (_: unknown, index: number): Keyframe => ({
        at: (item.duration * index) / halves,
        value: rest * (index % 2 ? 1.08 : 1),
        easing: 'inOut',
      });
      return animate(item, 'scale', 'all', Array.from({ length: halves + 1 }, beat));
    });
    return edit(`Make ${nameOf(items)} pulse`, replacing(pulsed));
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
      `(${ADD}|do|) ${A} [slow|subtle|gentle] (ken burns [${ZOOM}]|pan and zoom|(slow|gentle|subtle) ${ZOOM}) [effect|move] [(to|on|for|over) {target:items}]`,
    ),
    phrase(`give {target:items} ${A} [slow|subtle|gentle] (ken burns|slow ${ZOOM}) [effect]|ken burns {target:items}`),
    phrase(
      `(slowly|gently|gradually) ${ZOOM} (on|into|of|from) {target:items}|(make|have) {target:items} (slowly|gently) ${ZOOM}|${ZOOM} (slowly (on|into) {target:items}|(on|into) {target:items} slowly)`,
    ),
  ],
  effect({ target, zoom }, scene) {
    const items = target
      ? suitable(scene, target, isPicture, 'picture')
      : mainItems(scene.timeline).filter(({ kind }) => kind === 'image');
    if (items.length === 0) refuse('The main track has no stills. Name the clips to zoom on.');
    const onMain = new Set(mainItems(scene.timeline));
    const moving = items.map((item, index) => {
      const sweep = (from: number, to: number) =>
        (zoom === 'in' ? [from, to] : [to, from]).map((value, end) => ({ at: end * item.duration, value }));
      // A picture that fills the frame starts from its full size, however it was animated before.
      const [size, x] = onMain.has(item) ? [1, 0] : [restingValue(item, 'scale'), restingValue(item, 'x')];
      const zoomed = animate(item, 'scale', 'all', sweep(size, size * 1.15));
      return animate(zoomed, 'x', 'all', sweep(x, x + size * (index % 2 ? -0.03 : 0.03)));
    });
    return edit(`Zoom slowly ${zoom} on ${nameOf(items)}`, replacing(moving));
  },
});

const CURVE = '(ease (in [and] [ease] out #easing=inOut|in #easing=in|out #easing=out)|linear #easing=linear)';
const MOTION = `(the (animation|animations|motion|keyframes|easing) [${OF} {target:scope}]|{target:items} ['s] (animation|motion|easing))`;

const easing = defineTool({
  name: 'motion.easing',
  description: 'Change how the animations that items already have speed up and slow down.',
  input: z.object({ target: scope, easing: curve.default('inOut') }),
  risk: 'edits',
  examples: ['fade in the title and make the animation linear'],
  phrases: [
    phrase(
      `(make|set|change) ${MOTION} [to] (${CURVE}|smooth|smoother)|(smooth [out]|ease) ${MOTION}|${ADD} ${A} (${CURVE} [easing]|easing) [(to|on|for) ({target:scope}|${MOTION})]`,
    ),
  ],
  effect({ target, easing: shape }, scene) {
    const moves = (item: Item) => Object.values(item.keyframes ?? {}).some((keyframes) => keyframes.length > 1);
    const items = (target ? scene.items(target) : itemsOf(scene.timeline)).filter(moves);
    if (items.length === 0) refuse('There is no animation there to ease.');
    const eased = items.map((item) => {
      // A hold is a cut, such as a reframe that jumps to the next speaker, and stays one.
      const ease = (keyframe: Keyframe) => (keyframe.easing === 'hold' ? keyframe : { ...keyframe, easing: shape });
      return {
        ...item,
        keyframes: Object.fromEntries(
          Object.entries(item.keyframes ?? {}).map(([name, keyframes]) => [name, keyframes.map(ease)]),
        ),
      };
    });
    return edit(`Set the easing of ${nameOf(items)} to ${shape === 'inOut' ? 'in and out' : shape}`, replacing(eased));
  },
});

export const MOTION_TOOLS: Tool[] = [fade, slide, pop, bounce, pulse, kenBurns, easing];
