import { Refusal } from '../../errors.ts';
import type { Highlight } from '../../projects/analysis.ts';
import { spanOf } from '../../projects/transcript.ts';
import { formatSeconds, mergeRanges, type Range, type Ticks, toTicks } from '../../time.ts';
import { applyCommands, type Command } from '../../timeline/commands.ts';
import {
  durationOf,
  isCaption,
  itemsOf,
  MAIN_TRACK,
  type MediaItem,
  mainItems,
  rangeOf,
  type Timeline,
} from '../../timeline/timeline.ts';
import { count } from '../../words.ts';
import type { DerivedProject, ToolContext } from '../tool.ts';
import { assetsOf, audible, foreground, type Heard, soundsLikeSpeech, wordsByTrack } from './audible.ts';
import { CAPTION_STYLE, captionItems, refitCaptions, replaceCaptions } from './captions.ts';
import { bestPassages, boundariesOf, evenBoundaries, type Lengths, withoutOverlaps } from './passages.ts';
import { onTimeline, subtract } from './ranges.ts';
import { reframe } from './reframe.ts';

const SHORT_CANVAS = { width: 1080, height: 1920 };

const SHORT_LUFS = -14;

const USUAL = toTicks(40);
/** Every platform takes a minute as a short. */
const USUAL_MOST = toTicks(60);
const SHORTEST = toTicks(1);

export interface ShortsOrder {
  count: number;
  seconds?: number;
  maxSeconds?: number;
  ranking: 'model' | 'speech';
}

function lengthsFor(order: ShortsOrder, duration: Ticks): Lengths {
  const cap = toTicks(order.maxSeconds ?? Infinity);
  if (order.seconds) {
    const ideal = Math.min(cap, toTicks(order.seconds));
    return { least: 0.75 * ideal, ideal, most: Math.min(cap, 1.25 * ideal) };
  }
  const most = order.maxSeconds ? cap : USUAL_MOST;
  const ideal = Math.min(USUAL, 0.8 * most, duration / order.count);
  return { least: Math.max(SHORTEST, ideal / 4), ideal, most };
}

function highlightsOf(items: MediaItem[], heard: Map<string, Heard>, context: ToolContext): Highlight[] {
  const transcribed = assetsOf(items).filter((asset) => heard.get(asset)?.words.length);
  const found = context.analyses('highlights', transcribed);
  return withoutOverlaps(items.flatMap((item) => onTimeline(item, found.get(item.asset)?.passages ?? [])));
}

/** Where the shorts lie on the timeline, and whether a model had a say. */
export function chooseShorts(order: ShortsOrder, heard: Map<string, Heard>, context: ToolContext) {
  const { timeline } = context;
  // Music may run on after the picture has ended.
  const duration = spanOf(mainItems(timeline).map(rangeOf)).end;
  const voices = new Set([...heard].filter(([, sound]) => soundsLikeSpeech(sound)).map(([asset]) => asset));
  const speaking = foreground(timeline).filter((item) => voices.has(item.asset));
  const speech = mergeRanges(speaking.flatMap((item) => onTimeline(item, heard.get(item.asset)?.sound ?? [])));
  const highlights = order.ranking === 'model' ? highlightsOf(speaking, heard, context) : [];

  const lengths = lengthsFor(order, duration);
  const boundaries = speaking.length
    ? boundariesOf(speech, wordsByTrack(timeline, speaking, heard), duration, timeline.fps)
    : evenBoundaries(duration, lengths.ideal / 8, timeline.fps);
  const ranges = bestPassages(boundaries, order.count, lengths, { speech, highlights });
  if (ranges.length < order.count) {
    const sized = order.seconds ? ` of about ${order.seconds} s` : '';
    throw new Refusal(
      'bad_input',
      `This ${formatSeconds(duration)} piece has room for ${count(ranges.length, 'short')}${sized} between sentences or pauses, not ${order.count}. Ask for ${ranges.length ? 'fewer, or for ' : ''}another length.`,
    );
  }
  return { ranges, ranked: highlights.length > 0 };
}

function commandsThatBuild({ width, height, fps, tracks }: Timeline): Command[] {
  const filled = tracks.filter((track) => track.items.length > 0);
  return [
    { type: 'setCanvas', width, height },
    { type: 'setFrameRate', fps },
    ...filled.flatMap(({ items, ...track }): Command[] => [
      ...(track.id === MAIN_TRACK ? [] : [{ type: 'addTrack', track } as const]),
      { type: 'addItems', track: track.id, items },
    ]),
  ];
}

/** The project's own captions are carried over; where it has none, they come from the transcript. */
function captionsFor(short: Timeline, heard: Map<string, Heard>, context: ToolContext, wanted: boolean): Command[] {
  const existing = itemsOf(short).filter(isCaption);
  if (!wanted) return replaceCaptions(short, existing, [], context.newId);
  const voices = wordsByTrack(short, foreground(short), heard);
  if (existing.length) return refitCaptions(short, voices, context.newId);
  const { font } = context.workspace.settings.brand;
  const fresh = captionItems(voices, short, context.newId, { ...CAPTION_STYLE, ...(font && { font }) });
  return replaceCaptions(short, [], fresh, context.newId);
}

/** Speech is brought to the platforms' loudness, unless that would upset its balance with sound on other tracks. */
function normalising(short: Timeline, context: ToolContext): Command[] {
  const clips = audible(mainItems(short), context);
  const isPlain = ({ volume, effects }: MediaItem) => !volume && !effects?.some(({ type }) => type === 'normalise');
  if (clips.length < audible(itemsOf(short), context).length || !clips.every(isPlain)) return [];
  const effect = { type: 'normalise', lufs: SHORT_LUFS } as const;
  return [
    { type: 'replaceItems', items: clips.map((clip) => ({ ...clip, effects: [...(clip.effects ?? []), effect] })) },
  ];
}

/** Each range of the timeline, with all its tracks, as a vertical project of its own. */
export function cutShorts(ranges: Range[], heard: Map<string, Heard>, context: ToolContext, withCaptions: boolean) {
  const whole = { start: 0, end: durationOf(context.timeline) };
  const vertical = applyCommands(context.timeline, reframe(context.timeline, SHORT_CANVAS, context).commands);
  const shorts = ranges.map((range) => {
    const cut = applyCommands(vertical, [
      { type: 'cut', ranges: subtract([whole], [range]), seed: context.newId('cut') },
    ]);
    return applyCommands(cut, [...normalising(cut, context), ...captionsFor(cut, heard, context, withCaptions)]);
  });
  return {
    offshoots: shorts.map(
      (short, index): DerivedProject => ({ name: `short-${index + 1}`, commands: commandsThatBuild(short) }),
    ),
    captioned: shorts.some((short) => itemsOf(short).some(isCaption)),
  };
}
