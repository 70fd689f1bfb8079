import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { phrase, Unclear } from '../../offline-planner/phrase.ts';
import { A, A_BIT, A_LOT, ADD, FIX_IT, MAKE, OF, PLATFORM, REMOVE, SET } from '../../offline-planner/vocabulary.ts';
import { group, reference } from '../../planning/references.ts';
import { formatSeconds, framesPerSecond, nearestFrameRate } from '../../time.ts';
import {
  canvasSide,
  endOf,
  type Item,
  isPicture,
  mainItems,
  transition as transitionShape,
} from '../../timeline/timeline.ts';
import { count } from '../../words.ts';
import {
  aspect,
  changed,
  edit,
  lengthOn,
  nameOf,
  replacing,
  scope,
  seconds,
  sizeFor,
  suitable,
} from '../editing/inputs.ts';
import { refitCaptions } from '../footage/captions.ts';
import { defineTool, type Tool } from '../tool.ts';
import { withEffect } from './sound.ts';

const CANVAS = `({:whole}|[the] [project] (canvas|frame|aspect ratio|aspect|ratio|format|resolution|size|orientation|
  canvas size) [of {:whole}])`;
const SHAPE = `[a|an] ({aspect:aspect} [{also:aspect}] [video|format|aspect ratio|ratio|mode|orientation|canvas|frame|
  version [of {:whole}]|crop]|{width:number} (x|×|by) {height:number} [pixels|px]|{lines:number} p|4 k #named=2160|
  full hd #named=1080)`;
const FIT = `[(without cropping|[but|and] (dont|do not) crop|[with] no cropping) [it|anything]|with [black] bars|
  letterboxed|[and] letterbox it]`;

const resize = defineTool({
  name: 'timeline.resize',
  description:
    'Change the shape or size of the canvas. Clips are cropped about their centre to fill it, unless asked to fit.',
  input: z.object({
    aspect: aspect.optional(),
    shortSide: canvasSide.optional().describe('Pixels, such as 1080; the present one when left out'),
    width: canvasSide.optional().describe('With height, in place of aspect'),
    height: canvasSide.optional(),
    fit: z.enum(['cover', 'contain']).default('cover').describe('contain shows the whole picture, with bars'),
  }),
  risk: 'edits',
  examples: ['make it vertical', 'resize to 1080x1080'],
  phrases: [
    phrase(
      `((${SET}|convert|resize|crop|reformat|format|flip|get) [${CANVAS}] [to|into|as|in|work|fit|ready|to fit]|go|
        ${MAKE}|(i|we) (want|need) {:whole} [in|as|to be]|{:whole} (should|needs to) be|) [for ${PLATFORM}] ${SHAPE}
        [(for|so it (fits|works) [on|for]|so i can post it (on|to)) (${PLATFORM}|{also:aspect})] ${FIT}`,
      ({ aspect: ratio, also, width, height, lines, named }, { words }) => {
        // To flip something vertically is to turn it upside down.
        if ((also && also !== ratio && !/for|so /i.test(words)) || /^flip(?!.* (in)?to )/i.test(words))
          return undefined;
        const fit = /without|\bno\b|not|n.?t\b|bars|letterbox/i.test(words) ? 'contain' : 'cover';
        return { aspect: ratio, width, height, shortSide: lines ?? (named && Number(named)), fit };
      },
    ),
    phrase(
      '(resize|crop) {:whole}|(change|adjust) the (aspect ratio|format|size|shape|dimensions) [of {:whole}]|resize|make {:whole} a different (size|shape|format)',
      () => {
        throw new Unclear('To what shape?', ['to 9:16', 'to 1:1', 'to 4:5', 'to 16:9']);
      },
    ),
    phrase('(make|resize|crop|format) {:whole} (fit|for|to fit) [on] [a|my] (phone [screen]|phones|mobile)', () => ({
      aspect: '9:16',
    })),
  ],
  effect({ aspect: ratio, shortSide, width, height, fit }, { timeline, newId }) {
    if (Boolean(width) !== Boolean(height) || !(width || ratio || shortSide))
      refuse('Give an aspect, a short side, or a width and a height.');
    const shape = ratio ?? `${timeline.width}:${timeline.height}`;
    const size =
      width && height ? { width, height } : sizeFor(shape, shortSide ?? Math.min(timeline.width, timeline.height));
    const reshaped = Boolean(ratio || width);
    const clips = reshaped ? mainItems(timeline).filter(isPicture) : [];
    const how = clips.length
      ? fit === 'cover'
        ? ', cropping to fill the frame'
        : ', with bars where the picture falls short'
      : '';
    return edit(`Resize the canvas to ${size.width}×${size.height}${how}`, [
      { type: 'setCanvas', ...size },
      ...replacing(clips.map((clip) => changed(clip, { fit: fit === 'cover' ? fit : undefined }))),
      ...refitCaptions({ ...timeline, ...size }, [], newId),
    ]);
  },
});

const frameRate = defineTool({
  name: 'timeline.frameRate',
  description: "Change the project's frame rate. Nothing plays faster or slower.",
  input: z.object({ fps: z.number().min(1).max(120) }),
  risk: 'edits',
  examples: ['set the frame rate to 24 fps'],
  phrases: [
    phrase(
      `(${SET}|drop|bump|lower|raise|increase) [the] [project|timeline|video] ['s] (frame rate|framerate|fps)
        [of {:whole}] [up|down] to {fps:number} [fps|frames (per|a) second]|(${SET}|convert|use|go|drop|bump|run)
        [{:whole}] [up|down|run|over] [to|at] {fps:number} (fps|frames (per|a) second)|{fps:number} fps|
        (frame rate|framerate) [to] {fps:number} [fps]`,
    ),
    phrase('(change|adjust|set) the (frame rate|framerate|fps)', () => {
      throw new Unclear('To what rate?', ['to 24 fps', 'to 25 fps', 'to 30 fps', 'to 60 fps']);
    }),
  ],
  effect({ fps: wanted }) {
    const fps = nearestFrameRate(wanted);
    const shown = Number(framesPerSecond(fps).toFixed(3));
    if (Math.abs(shown - wanted) > 0.01)
      refuse(`${wanted} is not a frame rate that a project can have; the nearest is ${shown}.`);
    return edit(`Set the frame rate to ${shown} fps`, [{ type: 'setFrameRate', fps }]);
  },
});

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
const change = z.number().min(-1).max(1).optional();

function turned(heard: { target?: unknown; dial?: string; way?: string; degree?: string; percent?: number }) {
  const { target, dial = '', way, degree = 1, percent } = heard;
  return { target, [dial]: (way === 'down' ? -1 : 1) * (percent ?? (STEPS[dial] ?? 0) * Number(degree)) };
}

const grade = defineTool({
  name: 'timeline.grade',
  description:
    'Grade the colour: choose a look, or nudge brightness, contrast, saturation and warmth from where they are.',
  input: z.object({
    target: scope,
    look: z.enum(Object.keys(LOOKS) as (keyof typeof LOOKS)[]).optional(),
    brightness: change.describe('0.1 is a clear step'),
    contrast: change,
    saturation: change,
    warmth: change,
  }),
  risk: 'edits',
  examples: ['make it black and white', 'brighten the first clip a little'],
  phrases: [
    phrase(
      `(make|turn|convert|change|grade|put) {target:scope} [look|feel] [to|into|in] [more] ${LOOK}|
        give {target:scope} ${A} [more] ${LOOK} ${STYLE}|
        ${ADD} ${A} ${LOOK} (${STYLE} [(to|on|over|for) {target:scope}]|(to|on|for) {target:scope})`,
      (heard, { words }) => (/^make .*\b(cool|warmer|cooler|colder)$/i.test(words) ? undefined : heard),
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
      (heard, { words }) => (/\bpop\b/i.test(words) && !/colou?rs/i.test(words) ? undefined : turned(heard)),
    ),
    phrase(
      `((brighten|lighten) #dial=brightness|darken #dial=brightness #way=down|warm #dial=warmth|
        cool #dial=warmth #way=down|saturate #dial=saturation|desaturate #dial=saturation #way=down) [up|down]
        ${COLOURS} [up|down]
        (${DEGREE}|by {percent:percent})`,
      turned,
    ),
    phrase(`{target:scope} (is|looks|'s) ${DEGREE} too (dark|bright #way=down) #dial=brightness ${FIX_IT}`, turned),
    phrase(
      `(((increase|boost|raise|lift|(bump|turn|crank|pump) up|bump|up|add [some|${A_BIT} #degree=0.5] [more|of]|more)|
        (decrease|reduce|lower|(turn|tone|dial|bring) down|dial back|less) #way=down) ${DIAL_OF}|(turn|bump|bring|take|dial|tone|crank|push|knock) ${DIAL_OF}
        (up|down #way=down)) [(${OF}|to) {target:scope}|${A_BIT} #degree=0.5|${A_LOT} #degree=2|by {percent:percent}]*`,
      turned,
    ),
    phrase(
      `(fix|adjust|change|improve|do something (about|with)) the (colours|colors|colour|color)
        [(on|in|of) {thing:thing}]|[colour|color] grade {thing:thing}`,
      ({ thing = 'it' }) => {
        throw new Unclear(
          'In what way?',
          ['brighter', 'warmer', 'more vivid', 'black and white'].map((look) => `make ${thing} ${look}`),
        );
      },
    ),
    phrase(`improve {:items}|${ADD} ${A} [cool|nice] (effect|effects|filter) [(to|on) {:scope}]`, () => {
      throw new Unclear('What should change? Answer with the edit that you want.', []);
    }),
    phrase(
      `make {:whole} [look|feel] [a bit|a little] (better|nicer|good|more (interesting|professional|engaging|exciting|
        fun|polished)|pop)|(improve|polish|fix|tidy|spice|jazz) {:whole} [up]|(clean|tidy) {:whole} up`,
      () => {
        throw new Unclear('What would help most?', [
          'cut the silences',
          'normalise the audio',
          'make it more vivid',
          'add captions',
          'fade in and out',
        ]);
      },
    ),
  ],
  effect({ target, look, ...nudges }, context) {
    const pictures = suitable(context, target, isPicture, 'picture');
    // A logo keeps its own colours when the piece is graded.
    const items = target ? pictures : mainItems(context.timeline).filter(isPicture);
    const dials = Object.entries(nudges).filter(([, by]) => by);
    if (!look && dials.length === 0) refuse('Give a look, or something to adjust.');
    const graded = items.map((item) => {
      const base = look
        ? { ...NEUTRAL, ...LOOKS[look] }
        : (item.effects?.find((each) => each.type === 'grade') ?? NEUTRAL);
      const dial = (name: keyof typeof NEUTRAL, low: number, high: number) =>
        Number(Math.min(high, Math.max(low, base[name] + (nudges[name] ?? 0))).toFixed(3));
      const values = {
        brightness: dial('brightness', -1, 1),
        contrast: dial('contrast', 0, 3),
        saturation: dial('saturation', 0, 3),
        warmth: dial('warmth', -1, 1),
      };
      return withEffect(
        item,
        'grade',
        look === 'none' && dials.length === 0 ? undefined : { type: 'grade', ...values },
      );
    });
    const named = look ? [look === 'none' ? 'no look' : look.replace('AndW', ' and w')] : [];
    const how = [...named, ...dials.map(([name, by = 0]) => `${name} ${by > 0 ? '+' : ''}${Math.round(by * 100)}%`)];
    return edit(`Grade ${nameOf(items)}: ${how.join(', ')}`, replacing(graded));
  },
});

const KIND = `((crossfade|crossfades|cross (fade|fades|dissolve|dissolves)|dissolve|dissolves) #kind=dissolve|
    (wipe|wipes) #kind=wipe|white (flash|flashes) #kind=white|(dip|dips|fade|fades|flash) (to|through) (black #kind=black|white #kind=white))`;
const TRANSITION = `(${KIND} [transition|transitions|effect]|[fade #kind=dissolve|(slide|sliding) #kind=slide]
  (transition|transitions))`;
const BETWEEN = `(between ({pair:items}|[all|each|every] (clip|clips|cut|cuts|shots|scenes|of them|them))|
    [going|leading] (into|before) {target:items}|after {earlier:item}|[going] from {:items} (to|into) {target:items}|
    (to|on|at) (all [the]|every|each|the) (cut|cuts)|(to|on) {:whole}|everywhere|throughout)`;

const transition = defineTool({
  name: 'timeline.transition',
  description: 'Blend one clip into the next. The length of the timeline stays the same.',
  input: z.object({
    target: reference.optional().describe('The clips that it leads into; every cut when left out'),
    kind: z.enum([...transitionShape.shape.kind.options, 'none']).default('dissolve'),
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
    const items = suitable(context, target, isPicture, 'picture').filter((item) =>
      kind === 'none' ? item.transition : joins.has(item),
    );
    if (items.length === 0)
      refuse(
        kind === 'none'
          ? 'There is no transition to remove.'
          : 'A transition needs a clip that follows straight on from another.',
      );
    const length = lengthOn(context.timeline, wanted);
    const blended = items.map((item) =>
      changed(item, { transition: kind === 'none' ? undefined : { kind, duration: Math.min(length, item.duration) } }),
    );
    const what = kind === 'black' || kind === 'white' ? `dip to ${kind}` : kind;
    const added = `Add a ${formatSeconds(length)} ${what} into ${nameOf(items)}`;
    return edit(kind === 'none' ? `Remove ${count(items.length, 'transition')}` : added, replacing(blended));
  },
});

export const PICTURE_TOOLS: Tool[] = [resize, frameRate, grade, transition];
