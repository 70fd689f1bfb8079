import { range } from 'd3-array';
import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { LIMITS } from '../../limits.ts';
import { reference } from '../../planning/references.ts';
import { formatSeconds, type Range, snap, toSeconds } from '../../time.ts';
import { addOnFreeTrack as layOver } from '../../timeline/insert.ts';
import { durationOf, endOf, type Item, isCaption, isVisible, itemsOf, type TextItem } from '../../timeline/timeline.ts';
import { quoted } from '../../words.ts';
import { edit, editItems, nameOf, picturesIn, selectItems, withEffect } from '../editing/items.ts';
import { type OverlayTiming, overlaySpan, timing } from '../editing/timing.ts';
import { scope, toLength } from '../inputs.ts';
import { defineTool, type Tool, type ToolContext } from '../tool.ts';
import { fillOverlay, withMotion } from './apply.ts';
import type { Overlay } from './pack.ts';
import { LOOK_PHRASES, MOTION_PHRASES, OVERLAY_PHRASES } from './phrases.ts';
import { requireEntry } from './policy.ts';

const name = z
  .string()
  .min(1)
  .max(LIMITS.nameCharacters)
  .describe("One of the workspace's plugins, or else the name that the person used");
const words = z.string().trim().max(300).optional();

/** An overlay placed after the timeline overlaps its end by this much, to fade in over the last picture. */
const OVERLAP_SECONDS = 0.4;
const MAX_COUNTS = 60;
/** Two lines of captions, as a share of the shorter side. */
const CAPTION_ROOM = 0.16;

function rangeFor(template: Overlay, when: OverlayTiming, context: ToolContext): Range {
  const { timeline } = context;
  const placed = when.target || when.throughout;
  if (template.at === 'after' && !placed && (when.at ?? 'end') === 'end') {
    const start = Math.max(0, durationOf(timeline) - toLength(timeline, OVERLAP_SECONDS));
    return { start, end: start + toLength(timeline, when.seconds ?? template.seconds) };
  }
  const usual = placed ? undefined : template.at === 'start' ? 'start' : 'end';
  const { start, duration } = overlaySpan({ ...when, at: when.at ?? usual }, context, template.seconds);
  return { start, end: start + duration };
}

/** The numbers of a countdown, about a second each, ending where the range does. */
function countdown({ start, end }: Range, { timeline }: ToolContext): (Range & { text: string })[] {
  const total = Math.max(1, Math.round(toSeconds(end - start)));
  if (total > MAX_COUNTS) refuse(`A countdown lasts at most ${MAX_COUNTS} seconds.`);
  const edge = (index: number) => snap(start + ((end - start) * index) / total, timeline.fps);
  return range(total).map((index) => ({ start: edge(index), end: edge(index + 1), text: `${total - index}` }));
}

/** Keyframes that move an overlay clear of any captions shown in the same place at the same time. */
function clearOfCaptions({ position }: Overlay, { start, end }: Range, { timeline }: ToolContext) {
  const clashes = (item: Item) =>
    isCaption(item) && item.style.position === position && item.start < end && endOf(item) > start;
  if (position === 'centre' || !itemsOf(timeline).some(clashes)) return {};
  const room = (CAPTION_ROOM * Math.min(timeline.width, timeline.height)) / timeline.height;
  return { keyframes: { y: [{ at: 0, value: position === 'top' ? room : -room }] } };
}

const overlay = defineTool({
  name: 'plugin.overlay',
  description:
    'Show a designed overlay from a plugin, such as a lower third, a call to action, a countdown or an end card.',
  input: z.object({
    name,
    text: words.describe('Its main line'),
    detail: words.describe('A smaller second line'),
    action: words.describe("An end card's button"),
    ...timing,
  }),
  risk: 'edits',
  phrases: OVERLAY_PHRASES,
  examples: [
    "finish with a 'Book now' call to action",
    "add a lower third for 'Ada Okafor' with the role 'Head baker'",
    'start with a countdown from 3',
    "add an end card saying 'See you soon'",
  ],
  effect({ name: wanted, text, detail, action, ...when }, context) {
    const { id, entry: template, pack, names } = requireEntry(context.workspace, 'overlays', wanted);
    if (template.counts && text) refuse('A countdown has no text of its own. Give the words as its detail.');
    const { colours = [], font } = context.workspace.settings.brand;
    const range = rangeFor(template, when, context);
    const motion = template.motion && pack.motions[template.motion];
    const lifted = clearOfCaptions(template, range, context);
    const accents = colours.length ? colours : [pack.accent];
    const label = (names[0] ?? id).replaceAll('-', ' ');

    const items = (template.counts ? countdown(range, context) : [{ ...range, text }]).map((part) => {
      const { design, text: lines } = fillOverlay(template, { text: part.text, detail, action }, accents);
      const item: TextItem = {
        id: context.newId('item'),
        kind: 'text',
        start: part.start,
        duration: part.end - part.start,
        text: lines,
        name: label,
        ...lifted,
        style: { role: 'label', position: template.position, design, ...(font && { font }) },
      };
      return motion ? withMotion(item, motion) : item;
    }) as [TextItem, ...TextItem[]];

    const reading = items[0].text.split('\n').map((line) => quoted(line));
    const what = template.counts ? `counting down from ${items.length}` : `reading ${reading.join(', ')}`;
    return edit(
      `Add the ${id} overlay, ${what}, from ${formatSeconds(range.start)} to ${formatSeconds(range.end)}`,
      layOver(context.timeline, items, { id: context.newId('track'), name: 'Graphics' }),
    );
  },
});

const look = defineTool({
  name: 'plugin.look',
  description: "Grade the colour with a plugin's look, in place of any grade that is there.",
  input: z.object({ name, target: scope }),
  risk: 'edits',
  phrases: LOOK_PHRASES,
  examples: ['give it the golden hour look', 'apply the noir look to the first clip'],
  effect({ name: wanted, target }, context) {
    const { id, entry } = requireEntry(context.workspace, 'looks', wanted);
    const { description: _description, aliases: _aliases, ...grade } = entry;
    const items = picturesIn(context, target);
    if (items.length === 0) refuse('There is no picture on the timeline.');
    const graded = items.map((item) => withEffect(item, 'grade', { type: 'grade', ...grade }));
    return editItems(`Give ${nameOf(items)} the ${id} look`, graded);
  },
});

const motion = defineTool({
  name: 'plugin.motion',
  description: "Animate pictures or text with a plugin's motion preset.",
  input: z.object({ name, target: reference }),
  risk: 'edits',
  phrases: MOTION_PHRASES,
  examples: ['animate the title with the rise preset'],
  effect({ name: wanted, target }, context) {
    const { id, entry } = requireEntry(context.workspace, 'motions', wanted);
    const items: Item[] = selectItems(context, target, isVisible, 'picture or text');
    return editItems(
      `Animate ${nameOf(items)} with ${id}`,
      items.map((item) => withMotion(item, entry)),
    );
  },
});

export const PLUGIN_TOOLS: Tool[] = [overlay, look, motion];
