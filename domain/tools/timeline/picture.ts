import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { clamp } from '../../numbers.ts';
import { askFor, phrase, Unclear } from '../../offline-planner/phrase.ts';
import { ranged } from '../../offline-planner/range-phrases.ts';
import { A, A_BIT, A_LOT, ADD, FIX_IT, OF, REMOVE } from '../../offline-planner/vocabulary.ts';
import { during } from '../../planning/during.ts';
import { group, reference } from '../../planning/references.ts';
import { formatSeconds } from '../../time.ts';
import {
  effectOf,
  endOf,
  type Item,
  isPictureOrTemplate,
  type MediaItem,
  mainItems,
  transition,
} from '../../timeline/timeline.ts';
import { count } from '../../words.ts';
import { editItems, nameOf, picturesIn, selectItems, withEffect, withFields } from '../editing/items.ts';
import { mapSelection, SEEN_SECONDS, selectDuring } from '../editing/selection.ts';
import { scope, seconds, toLength } from '../inputs.ts';
import { defineTool, type Tool } from '../tool.ts';

const NEUTRAL = { brightness: 0, contrast: 1, saturation: 1, warmth: 0 };
const LOOKS = {
  none: {},
  blackAndWhite: { saturation: 0, contrast: 1.1 },
  warm: { warmth: 0.35, saturation: 1.05 },
  cool: { warmth: -0.35 },
  vivid: { saturation: 1.4, contrast: 1.1 },
  cinematic: { contrast: 1.2, saturation: 0.85, warmth: -0.1, brightness: -0.03 },
  vintage: { contrast: 0.9, saturation: 0.6, warmth: 0.45 },
};
const LOOK = `((black (and|&) white|b&w|b/w|bw|monochrome|greyscale|grayscale) #look=blackAndWhite|
  (warm|warmer) #look=warm|(cool|cold|cooler|colder) #look=cool|(vivid|vibrant|punchy) #look=vivid|
  (cinematic|filmic) #look=cinematic|(vintage|retro) #look=vintage)`;
const STYLE = '(look|feel|filter|tone|tones|tint|grade|(colour|color) (grade|grading)|style|effect|vibe)';
const DEGREE = `[${A_BIT} #degree=0.5|${A_LOT} #degree=2]`;
const DIAL = `(brightness #dial=brightness|exposure #dial=brightness|contrast #dial=contrast|
  saturation #dial=saturation|warmth #dial=warmth)`;
const COLOURS = `(the (colours|colors|colour|color|picture) [${OF} {target:scope}]|
  {target:scope} [['s] (colours|colors)])` as const;
const DIAL_OF = `([the] ${DIAL}|{target:scope} ['s] ${DIAL}|the (colours|colors) #dial=saturation)` as const;
const STEPS: Record<string, number> = { brightness: 0.1, contrast: 0.2, saturation: 0.3, warmth: 0.3 };
const adjustment = z.number().min(-1).max(1).optional();

function readAdjustment(fields: { target?: unknown; dial?: string; way?: string; degree?: string; percent?: number }) {
  const { target, dial = '', way, degree = 1, percent } = fields;
  return { target, [dial]: (way === 'down' ? -1 : 1) * (percent ?? (STEPS[dial] ?? 0) * Number(degree)) };
}

const grade = defineTool({
  name: 'timeline.grade',
  description:
    'Grade the colour: choose a look, or nudge brightness, contrast, saturation and warmth from where they are.',
  input: z.object({
    target: scope,
    during,
    look: z.enum(Object.keys(LOOKS) as (keyof typeof LOOKS)[]).optional(),
    brightness: adjustment.describe('0.1 is a clear step'),
    contrast: adjustment,
    saturation: adjustment,
    warmth: adjustment,
  }),
  risk: 'edits',
  examples: ['make it black and white', 'brighten the first clip a little'],
  phrases: ranged([
    phrase(
      `(make|turn|convert|change|grade|put) {target:scope} [look|feel] [to|into|in] [more] ${LOOK}|
        give {target:scope} ${A} [more] ${LOOK} ${STYLE}|
        ${ADD} ${A} ${LOOK} (${STYLE} [(to|on|over|for) {target:scope}]|(to|on|for) {target:scope})`,
      (fields, { words }) => (/^make .*\b(cool|warmer|cooler|colder)$/i.test(words) ? undefined : fields),
    ),
    phrase(
      `(desaturate {target:scope} [completely]|(b&w|greyscale|grayscale) {target:scope}|(${REMOVE}|drain|take) [all]
        the (colour|color) (from|out of) {target:scope}) #look=blackAndWhite`,
    ),
    phrase(`(${REMOVE}|reset) the ([colour|color] (grade|grading)|filter) [${OF} {target:scope}] #look=none`),
    phrase(
      `make ${COLOURS} [look|feel] (${DEGREE}|{percent:percent})
        ((brighter|lighter) #dial=brightness|darker #dial=brightness #way=down|warmer #dial=warmth|
        (cooler|colder) #dial=warmth #way=down|((more|less #way=down) (saturated|colourful|colorful|vivid|vibrant)|
        punchier|richer) #dial=saturation|(more|less #way=down) contrasty #dial=contrast|less dark #dial=brightness|less bright #dial=brightness #way=down|
        less (orange|yellow|warm) #dial=warmth #way=down|less (blue|cold) #dial=warmth|
        pop [more] #dial=saturation) [(${OF}) {target:scope}]`,
      (fields, { words }) => (/\bpop\b/i.test(words) && !/colou?rs/i.test(words) ? undefined : readAdjustment(fields)),
    ),
    phrase(
      `((brighten|lighten) #dial=brightness|darken #dial=brightness #way=down|warm #dial=warmth|
        cool #dial=warmth #way=down|saturate #dial=saturation|desaturate #dial=saturation #way=down) [up|down]
        ${COLOURS} [up|down]
        (${DEGREE}|by {percent:percent})`,
      readAdjustment,
    ),
    phrase(
      `{target:scope} (is|looks|'s) ${DEGREE} too (dark|bright #way=down) #dial=brightness ${FIX_IT}`,
      readAdjustment,
    ),
    phrase(
      `(((increase|boost|raise|lift|(bump|turn|crank|pump) up|bump|up|add [some|${A_BIT} #degree=0.5] [more|of]|more)|
        (decrease|reduce|lower|(turn|tone|dial|bring) down|dial back|less) #way=down) ${DIAL_OF}|(turn|bump|bring|take|dial|tone|crank|push|knock) ${DIAL_OF}
        (up|down #way=down)) [(${OF}|to) {target:scope}|${A_BIT} #degree=0.5|${A_LOT} #degree=2|by {percent:percent}]*`,
      readAdjustment,
    ),
    phrase(
      `(fix|adjust|change|improve|do something (about|with)) the (colours|colors|colour|color)
        [(on|in|of) {thing:thing}]|[colour|color] grade {thing:thing}`,
      ({ thing = 'it' }) => {
        const suggestions = ['brighter', 'warmer', 'more vivid', 'black and white'].map(
          (how) => `make ${thing} ${how}`,
        );
        throw new Unclear('In what way?', suggestions);
      },
    ),
    phrase(
      `improve {:items}|${ADD} ${A} [cool|nice] (effect|effects|filter) [(to|on) {:scope}]`,
      askFor('What should change? Answer with the edit that you want.', []),
    ),
    phrase(
      `make {:whole} [look|feel] [a bit|a little] (better|nicer|good|more (interesting|professional|engaging|exciting|
        fun|polished)|pop)|(improve|polish|fix|tidy|spice|jazz) {:whole} [up]|(clean|tidy) {:whole} up`,
      askFor('What would help most?', [
        'cut the silences',
        'normalise the audio',
        'make it more vivid',
        'add captions',
        'fade in and out',
      ]),
    ),
  ]),
  effect({ target, during: when, look, ...nudges }, context) {
    const selection = selectDuring(context, picturesIn(context, target), when, SEEN_SECONDS);
    const dials = Object.entries(nudges).filter(([, by]) => by);
    if (!look && dials.length === 0) refuse('Give a look, or something to adjust.');
    const graded = (item: MediaItem) => {
      const base = look ? { ...NEUTRAL, ...LOOKS[look] } : (effectOf(item, 'grade') ?? NEUTRAL);
      const dial = (name: keyof typeof NEUTRAL, low: number, high: number) =>
        Number(clamp(base[name] + (nudges[name] ?? 0), low, high).toFixed(3));
      const values = {
        brightness: dial('brightness', -1, 1),
        contrast: dial('contrast', 0, 3),
        saturation: dial('saturation', 0, 3),
        warmth: dial('warmth', -1, 1),
      };
      const reset = look === 'none' && dials.length === 0;
      return withEffect(item, 'grade', reset ? undefined : { type: 'grade', ...values });
    };
    const named = look ? [look === 'none' ? 'no look' : look.replace('AndW', ' and w')] : [];
    const how = [...named, ...dials.map(([name, by = 0]) => `${name} ${by > 0 ? '+' : ''}${Math.round(by * 100)}%`)];
    return mapSelection(selection, `Grade ${selection.name}: ${how.join(', ')}`, graded);
  },
});

const KIND = `((crossfade|crossfades|cross (fade|fades|dissolve|dissolves)|dissolve|dissolves) #kind=dissolve|
    (wipe|wipes) #kind=wipe|white (flash|flashes) #kind=white|(dip|dips|fade|fades|flash) (to|through) (black #kind=black|white #kind=white))`;
const TRANSITION = `(${KIND} [transition|transitions|effect]|[fade #kind=dissolve|(slide|sliding) #kind=slide]
  (transition|transitions))`;
const BETWEEN = `(between ({pair:items}|[all|each|every] (clip|clips|cut|cuts|shots|scenes|of them|them))|
    [going|leading] (into|before) {target:items}|after {earlier:item}|[going] from {:items} (to|into) {target:items}|
    (to|on|at) (all [the]|every|each|the) (cut|cuts)|(to|on) {:whole}|everywhere|throughout)`;

const transitionTool = defineTool({
  name: 'timeline.transition',
  description: 'Blend one clip into the next. The length of the timeline stays the same.',
  input: z.object({
    target: reference.optional().describe('The clips that it leads into; every cut when left out'),
    kind: z.enum([...transition.shape.kind.options, 'none']).default('dissolve'),
    seconds: seconds.max(10).default(0.5),
  }),
  risk: 'edits',
  examples: ['add a crossfade between all the clips'],
  phrases: [
    phrase(
      `(${ADD} ${A} [smooth|nice|simple|quick #quick=yes|{seconds:seconds} [long]]* (${TRANSITION}|
        (fade|fades) #bare=yes)|${TRANSITION}|${REMOVE} [all] [the] (transition|transitions|crossfade|crossfades|dissolves)
        #kind=none) [${BETWEEN}|[of|for|lasting|over] {seconds:seconds} [long] [each]]*|(crossfade|cross fade|dissolve)
        [from] ({pair:items}|{:items} (into|to) {target:items}) [(over|for) {seconds:seconds}]|
        (make|have) {:items} (crossfade|cross fade|dissolve|fade|blend|wipe #kind=wipe) (into|to) {target:items}
        [(over|for) {seconds:seconds}]|
        (transition|go|(soften|smooth [out]) the (cut|jump)) ${BETWEEN} (with|using) ${A} [{seconds:seconds}] ${TRANSITION}|
        (fade|wipe #kind=wipe) (from {:items} (into|to)|{:items} into) {target:items}`,
      ({ pair, earlier, target, kind, seconds: length, quick, bare }, { findItems, words, timeline }) => {
        // On its own, "a fade to black" ends the piece.
        if ((bare || kind === 'black' || kind === 'white') && !/between|cut|transition|into|from .* to/i.test(words))
          return undefined;
        const input = { target, kind, seconds: length ?? (quick && 0.25) };
        if (earlier) {
          const [clip, other] = findItems(earlier);
          const next = clip && mainItems(timeline).find(({ start }) => start === endOf(clip));
          return next && !other && !target && !pair ? { ...input, target: { by: 'ids', ids: [next.id] } } : undefined;
        }
        if (!pair || pair.by === 'all') return input;
        const clips = findItems(pair);
        const joined =
          clips.length > 1 && clips.slice(1).every((clip, index) => clip.start === endOf(clips[index] as Item));
        if (!joined) refuse('A transition goes between clips that follow one another.');
        const later = group([pair], [{ by: 'ids', ids: clips.slice(0, 1).map(({ id }) => id) }]);
        return later && { ...input, target: later };
      },
    ),
  ],
  effect({ target, kind, seconds: wanted }, context) {
    const clips = mainItems(context.timeline);
    const joins = new Set(clips.filter((clip, index) => index > 0 && endOf(clips[index - 1] as Item) === clip.start));
    const items = selectItems(context, target, isPictureOrTemplate, 'picture').filter((item) =>
      kind === 'none' ? item.transition : joins.has(item),
    );
    if (items.length === 0 && kind === 'none') refuse('There is no transition to remove.');
    if (items.length === 0) refuse('A transition needs a clip that follows straight on from another.');
    const length = toLength(context.timeline, wanted);
    const blended = items.map((item) =>
      withFields(item, {
        transition: kind === 'none' ? undefined : { kind, duration: Math.min(length, item.duration) },
      }),
    );
    const what = kind === 'black' || kind === 'white' ? `dip to ${kind}` : kind;
    const added = `Add a ${formatSeconds(length)} ${what} into ${nameOf(items)}`;
    return editItems(kind === 'none' ? `Remove ${count(items.length, 'transition')}` : added, blended);
  },
});

export const PICTURE_TOOLS: Tool[] = [grade, transitionTool];
