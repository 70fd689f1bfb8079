import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { withoutUndefined } from '../../lists.ts';
import { phrase, Unclear } from '../../offline-planner/phrase.ts';
import { A, ADD, SAYING } from '../../offline-planner/vocabulary.ts';
import { during } from '../../planning/during.ts';
import { reference, source } from '../../planning/references.ts';
import { addOnFreeTrack } from '../../timeline/insert.ts';
import {
  colour,
  type Item,
  isText,
  itemsOf,
  type MediaItem,
  rangeOf,
  type TextStyle,
  textStyle,
} from '../../timeline/timeline.ts';
import { quoted } from '../../words.ts';
import { edit, editItems, nameOf, selectItems } from '../editing/items.ts';
import { layOver, offsetsFor } from '../editing/layers.ts';
import { describeRanges } from '../editing/selection.ts';
import { overlayRanges, readTimingOrWords, TIMING, TIMING_OR_WORDS, timing } from '../editing/timing.ts';
import { picturesOver, skipSeconds } from '../effects/cutaway.ts';
import { describeArea } from '../effects/regions.ts';
import { userText } from '../inputs.ts';
import { defineTool, type Tool } from '../tool.ts';

const POSITION = '(top #position=top|bottom #position=bottom|(centre|center) #position=centre)';
const ON_SCREEN = `(at|in|on|near|along|across) the (${POSITION} [of the (screen|frame)]|middle of the (screen|frame)
  #position=centre)|(centred|centered) #position=centre|up top #position=top|on [the] screen`;
const SIZE = '((big|large|bigger|larger) #size=1.4|huge #size=2|(small|little|smaller) #size=0.7|tiny #size=0.5)';
const LOOK = `${SIZE}|{colour:colour}|bold|{seconds:seconds}|(opening|intro) #at=start|(closing|ending|end|outro)
  #at=end`;
const TEXT = `(title [card|text|overlay]|heading|headline|text [overlay]|words|overlay|
  (label|lower third|caption|subtitle) #role=label)`;
const STYLE = `${ON_SCREEN}|in [${SIZE}] [{colour:colour}] [bold] (letters|text|font|type)|in {colour:colour}|
  as [a|the] (title|text)|(on|with) a {background:colour} (background|box)`;

const look = {
  position: textStyle.shape.position.optional(),
  colour: colour.optional(),
  background: colour.optional(),
  size: textStyle.shape.size.describe('A multiple of the usual size'),
};

const readLook = ({ position, colour, background, size }: Partial<Record<keyof typeof look, string>>) => ({
  position,
  background,
  colour,
  size: size && Number(size),
});

const nameFor = (words: string) => quoted(words, 80).slice(1, -1);

const text = defineTool({
  name: 'timeline.text',
  description: 'Show a title or a label over the picture.',
  input: z.object({ text: userText, role: z.enum(['title', 'label']).default('title'), ...timing, during, ...look }),
  risk: 'edits',
  examples: ["add the title 'Q3: 100% done'", "put the text 'Thanks' at the bottom for the last 2 seconds"],
  phrases: [
    phrase(
      `(((${ADD}|show|display|overlay|write|create|make) ${A}|a) [${LOOK}]* ${TEXT} [${TIMING}|${STYLE}]*
        ([${SAYING}|of|with|for] {text:text}|(${SAYING}|:) {text:literal})|(${ADD}|show|display|overlay|write|flash|
        flash up) ${A} [(my|our|her|his) (name|handle|website|slogan|tagline)] {text:text} [[as [a|an|the] [${LOOK}]*] ${TEXT}|up]|have {text:text} (appear|show up|come up|
        pop up)|(title [{:whole}]|give {:whole} (a|the) title) [${SAYING}] {text:text}) [${TIMING_OR_WORDS}|${STYLE}]*`,
      // "I want the title to say" means the title that is already there.
      (fields, { known, words, timeline }) =>
        known(fields.text ?? '') ||
        (/^[^"'“‘]*\bthe (title|text) to say\b/i.test(words) && itemsOf(timeline).some(isText))
          ? undefined
          : { text: fields.text, role: fields.role, ...readTimingOrWords(fields), ...readLook(fields) },
    ),
    phrase(
      `${ADD} ${A} (title|text|heading|label) [${TIMING}|${STYLE}]*`,
      (_, { words, timeline }): object | undefined => {
        if (/^(put|place|stick) the /i.test(words) && itemsOf(timeline).some(isText)) return undefined;
        throw new Unclear('What should it say?', [], 'saying');
      },
    ),
  ],
  effect({ text: words, role, position, colour: ink, background, size, ...when }, context) {
    const ranges = overlayRanges(when, context, Math.min(8, Math.max(3, words.length / 15)));
    const { font } = context.workspace.settings.brand;
    const style = {
      role,
      position: position ?? (role === 'title' ? 'centre' : 'bottom'),
      ...withoutUndefined({ colour: ink, background, size, font }),
    } as const;
    const items = ranges.map(({ start, end }): Item => {
      return {
        id: context.newId('item'),
        kind: 'text',
        name: nameFor(words),
        text: words,
        style,
        start,
        duration: end - start,
      };
    });
    const change = `Add the ${role} ${quoted(words)} ${describeRanges(ranges)}`;
    return edit(
      change,
      addOnFreeTrack(context.timeline, items as [Item, ...Item[]], { id: context.newId('track'), name: 'Titles' }),
    );
  },
});

const editText = defineTool({
  name: 'timeline.editText',
  description: 'Change the words, colour, size or position of text that is on the timeline.',
  input: z.object({ target: reference, text: userText.optional(), ...look }),
  risk: 'edits',
  examples: ["change the title to 'Welcome back'", 'make the title yellow'],
  phrases: [
    phrase(
      `(change|rename|update|edit|set|replace|reword|make|have|swap|switch) {target:items} ['s] [text]
        ([from {:text}] (to|with|for) [say|read] {text:text}|[to] (say|read) {text:literal}|
        [say something (else|different)|wording] so it (says|reads) {text:literal})
        [(instead of|not) ({:text}|{:name})]`,
      (fields, { findItems }) => (fields.target && findItems(fields.target).every(isText) ? fields : undefined),
    ),
    phrase(
      `(make|turn|change|set|colour|color) {target:items} ['s] [text|font] [colour|color] [to] [a bit|a little|slightly] (${SIZE} [and {colour:colour}]|
        {colour:colour} [and ${SIZE}])|(change|set|make|switch) the [text|font] (colour|color) (of|on) {target:items} [to]
        {colour:colour}|(move|put) {target:items} [up|down] (to|at) the ${POSITION}
        [of the (screen|frame)]`,
      (fields, { findItems }) =>
        fields.target && findItems(fields.target).every(isText)
          ? { target: fields.target, ...readLook(fields) }
          : undefined,
    ),
    phrase(
      `(change|edit|rename|reword|update) {target:items} [text|wording]|make {target:items} say something
        (else|different)|(change|edit|update) the (text|wording|words) (of|on|in) {target:items}|
        change what {target:items} says|{target:items} needs (different|new|better) (wording|words|text)`,
      ({ target }, { findItems }): object | undefined => {
        if (!target || !findItems(target).length || !findItems(target).every(isText)) return undefined;
        throw new Unclear('What should it say?', [], 'so it says');
      },
    ),
    phrase(
      "change ({target:items} ['s] (colour|color)|the (colour|color) of {target:items})",
      ({ target }, { findItems }): object | undefined => {
        if (!target || !findItems(target).every(isText)) return undefined;
        throw new Unclear('To what colour?', ['to yellow', 'to black', 'to red']);
      },
    ),
    phrase('(change|update|set) the (text|wording|words) (of|on|in) {target:items} to {text:text}'),
    phrase(
      `(change|set|update) {target:items} (text|wording) to {text:literal}|rename {target:items} to {text:literal}|
        replace the (word|words|text) {target:items} with {text:text}`,
      (fields, { findItems }) =>
        fields.target && findItems(fields.target).every(isText) && /^\p{Lu}/u.test(fields.text ?? '')
          ? fields
          : undefined,
    ),
  ],
  effect({ target, text: words, ...style }, context) {
    const items = selectItems(context, target, isText, 'text');
    const asked = withoutUndefined({ text: words && quoted(words), ...style });
    const changes = Object.entries(asked).map(([field, value]) => `${field} to ${value}`);
    if (changes.length === 0) refuse('Say what should change about the text.');
    const edited = items.map((item) => ({
      ...item,
      ...(words && { text: words, name: nameFor(words) }),
      style: { ...item.style, ...(withoutUndefined(style) as Partial<TextStyle>) },
    }));
    return editItems(`Change ${nameOf(items)}: ${changes.join(', ')}`, edited);
  },
});

const CORNER = `[(in|at|on|to|up in|down in) the] (((top|upper) #row=top|(bottom|lower) #row=bottom) (left #column=Left|
  right #column=Right) [hand] [corner]|corner #row=top|(centre|center) #row=centre)`;
const PICTURE_IN_PICTURE_SIZE = 0.32;

const pictureOverlay = defineTool({
  name: 'timeline.overlay',
  description: `Lay a small picture or video over the main one: a logo, a watermark, or at size ${PICTURE_IN_PICTURE_SIZE} a picture-in-picture. It shows throughout unless given a time.`,
  input: z.object({
    source,
    corner: z.enum(['topLeft', 'topRight', 'bottomLeft', 'bottomRight', 'centre']).default('topRight'),
    size: z.number().min(0.02).max(1).default(0.2).describe('A share of the frame'),
    opacity: z.number().min(0.05).max(1).default(1),
    ...timing,
    during,
    skipSeconds,
  }),
  risk: 'edits',
  examples: ['put logo.png in the bottom right corner', 'show logo.png as a picture in picture from 2 to 4 seconds'],
  phrases: [
    phrase(
      `(${ADD}|show|overlay #laid=yes|superimpose #laid=yes|watermark {:whole} with #over=yes) {source:source}
        [${CORNER}|${TIMING_OR_WORDS}|[as [a|an]] (picture in picture|pip|inset) #over=inset|(as (a watermark|an overlay)|watermark|overlay|on top|on [the] screen) #over=yes|
        at {opacity:percent} opacity]*`,
      (fields, context) => {
        const { source: from, row, column = 'Right', over, opacity, always, target } = fields;
        const name = from && 'asset' in from ? context.known(from.asset)?.name : '';
        const logo =
          /logo|watermark/i.test(`${name} ${context.words}`) &&
          ((fields.at === undefined && fields.time === undefined) ||
            /^show|for the (first|last)|from /i.test(context.words));
        const laidOver =
          row ||
          over ||
          fields.laid ||
          fields.during ||
          always ||
          logo ||
          /\b(on|over|onto)\b(?! the timeline)/i.test(context.words) ||
          (target && !/\bto\b/i.test(context.words));
        // "Add it to the end" makes it the last clip.
        const appended =
          !row && !over && !fields.laid && fields.time === undefined && /\bto the end\b/i.test(context.words);
        if (!laidOver || appended || context.kindOf(from) === 'audio') return undefined;
        return {
          source: from,
          corner: row === 'centre' ? row : row && row + column,
          opacity,
          size: over === 'inset' ? PICTURE_IN_PICTURE_SIZE : undefined,
          ...readTimingOrWords(fields),
        };
      },
    ),
  ],
  effect({ source: from, corner, size, opacity, skipSeconds: skip, ...when }, context) {
    const asset = context.asset(from);
    const throughout = when.throughout || (when.at !== 'end' && !when.during);
    const [first, ...rest] = picturesOver(overlayRanges({ ...when, throughout }, context, 3), asset, skip, context);
    const sign = (towardsZero: boolean) => (corner === 'centre' ? 0 : towardsZero ? -1 : 1);
    const place = { x: sign(corner.endsWith('Left')), y: sign(corner.startsWith('top')) };
    const { x, y } = offsetsFor(place, size, asset.picture ?? context.timeline, context.timeline);
    const hold = (value: number) => [{ at: 0, value }];
    const keyframes = { scale: hold(size), x: hold(x), y: hold(y), ...(opacity < 1 && { opacity: hold(opacity) }) };
    const placed = (item: MediaItem): MediaItem => ({ ...item, keyframes });
    const change = `Show ${quoted(asset.name)} at ${describeArea(corner)} ${describeRanges([first, ...rest].map(rangeOf))}`;
    return edit(change, layOver(context, [placed(first), ...rest.map(placed)], 'Overlay'));
  },
});

export const OVERLAY_TOOLS: Tool[] = [text, editText, pictureOverlay];
