import { refuse } from '../../errors.ts';
import type { Highlight, Word } from '../../projects/analysis.ts';
import { formatSeconds, mergeRanges, type Ticks, toTicks } from '../../time.ts';
import { applyCommands, type Command, commandsFor } from '../../timeline/commands.ts';
import { onTimeline, spanOf, subtract } from '../../timeline/ranges.ts';
import {
  durationOf,
  isCaption,
  itemsOf,
  type MediaItem,
  mainItems,
  rangeOf,
  type Timeline,
} from '../../timeline/timeline.ts';
import { count } from '../../words.ts';
import { replaceItems } from '../editing/items.ts';
import type { DerivedProject, ToolContext } from '../tool.ts';
import { voicesOf } from '../transcript/speech.ts';
import { CAPTION_STYLE, captionItems, refitCaptions, replaceCaptions } from './captions.ts';
import { captionFollower } from './follow-speech.ts';
import { hookCommands, opensOnTitle, quotedHook, withSafeTitles, writtenHook } from './hooks.ts';
import { pastFillers } from './openings.ts';
import { bestPassages, boundariesOf, evenBoundaries, type Lengths, withoutOverlaps } from './passages.ts';
import { reframe } from './reframe.ts';
import { assetsOf, foreground, type SoundAnalysis, speechAssets, wordsByTrack } from './speech.ts';
import { type HighlightOrder, withHighlight, withWordsTimed } from './word-highlights.ts';

const SHORT_CANVAS = { width: 1080, height: 1920 };
const SHORT_LUFS = -14;
const DEFAULT_LENGTH = toTicks(40);
/** Every platform takes a minute as a short. */
const DEFAULT_MAX_LENGTH = toTicks(60);
const MIN_LENGTH = toTicks(1);

interface ShortsOrder extends HighlightOrder {
  count: number;
  seconds?: number;
  maxSeconds?: number;
  captions?: boolean;
  hook?: boolean;
  ranking: 'model' | 'speech';
}

function lengthsFor(order: ShortsOrder, duration: Ticks): Lengths {
  const cap = toTicks(order.maxSeconds ?? Infinity);
  if (order.seconds) {
    const ideal = Math.min(cap, toTicks(order.seconds));
    return { min: 0.75 * ideal, ideal, max: Math.min(cap, 1.25 * ideal) };
  }
  const max = order.maxSeconds ? cap : DEFAULT_MAX_LENGTH;
  const ideal = Math.min(DEFAULT_LENGTH, 0.8 * max, duration / order.count);
  return { min: Math.max(MIN_LENGTH, ideal / 4), ideal, max };
}

function highlightsOf(items: MediaItem[], analyses: Map<string, SoundAnalysis>, context: ToolContext): Highlight[] {
  const transcribed = assetsOf(items).filter((asset) => analyses.get(asset)?.words.length);
  const found = context.analyses('highlights', transcribed);
  return withoutOverlaps(items.flatMap((item) => onTimeline(item, found.get(item.asset)?.passages ?? [])));
}

/** The shorts' ranges on the timeline. If a model found `highlights`, the best comes first. */
export function chooseShorts(order: ShortsOrder, analyses: Map<string, SoundAnalysis>, context: ToolContext) {
  const { timeline } = context;
  // Music may run on after the picture has ended.
  const duration = spanOf(mainItems(timeline).map(rangeOf)).end;
  const voices = speechAssets(analyses);
  const speaking = foreground(timeline).filter((item) => voices.has(item.asset));
  const speech = mergeRanges(speaking.flatMap((item) => onTimeline(item, analyses.get(item.asset)?.sound ?? [])));
  const highlights = order.ranking === 'model' ? highlightsOf(speaking, analyses, context) : [];

  const lengths = lengthsFor(order, duration);
  const boundaries = speaking.length
    ? boundariesOf(speech, wordsByTrack(timeline, speaking, analyses), duration, timeline.fps)
    : evenBoundaries(duration, lengths.ideal / 8, timeline.fps);
  const said = { timeline, analyses, voices: voicesOf(timeline, (asset) => analyses.get(asset)?.words) };
  const ranges = bestPassages(pastFillers(boundaries, said), order.count, lengths, { speech, highlights });
  if (ranges.length < order.count) {
    const sized = order.seconds ? ` of about ${order.seconds} s` : '';
    refuse(
      `This ${formatSeconds(duration)} piece has room for ${count(ranges.length, 'short')}${sized} between sentences or pauses, not ${order.count}. Ask for ${ranges.length ? 'fewer, or for ' : ''}another length.`,
    );
  }
  const transcribed = [...context.known('transcript', assetsOf(speaking)).values()].flatMap(({ words }) => words);
  return { ranges, highlights: withSafeTitles(highlights, transcribed, said.voices.flat()) };
}

/** The project's own captions are carried over; where it has none, they come from the transcript. */
function captionsFor(short: Timeline, voices: Word[][], order: ShortsOrder, context: ToolContext): Command[] {
  const existing = itemsOf(short).filter(isCaption);
  if (order.captions === false) return replaceCaptions(short, existing, [], context.newId);
  const { brand } = context.workspace.settings;
  if (existing.length) {
    const restyled = replaceItems(
      existing.map((each) => ({ ...each, style: withHighlight(each.style, order, brand) })),
    );
    return [...restyled, ...refitCaptions(applyCommands(short, restyled), voices, context.newId)];
  }
  const plain = { ...CAPTION_STYLE, ...(brand.font && { font: brand.font }) };
  const style = withHighlight(plain, { ...order, highlight: order.highlight ?? 'colour' }, brand);
  return replaceCaptions(short, [], captionItems(voices, short, context.newId, style), context.newId);
}

/** Each range of the timeline, with all its tracks, as a vertical project of its own. */
export function cutShorts(
  { ranges, highlights }: ReturnType<typeof chooseShorts>,
  order: ShortsOrder,
  analyses: Map<string, SoundAnalysis>,
  context: ToolContext,
) {
  const whole = { start: 0, end: durationOf(context.timeline) };
  const vertical = applyCommands(context.timeline, reframe(context.timeline, SHORT_CANVAS, context).commands);
  const withCaptionsInStep = captionFollower(vertical, context);
  const shorts = ranges.map((range) => {
    const outside = subtract([whole], [range]);
    const cutting = withCaptionsInStep([{ type: 'cut', ranges: outside, seed: context.newId('cut') }]);
    const cut = applyCommands(vertical, cutting);
    const voices = wordsByTrack(cut, foreground(cut), analyses);
    const captioning = captionsFor(cut, voices, order, context);
    const captioned = applyCommands(vertical, withWordsTimed(vertical, [...cutting, ...captioning], context));
    const wantsHook = order.hook ?? !opensOnTitle(cut);
    const hook = wantsHook ? (writtenHook(range, highlights) ?? quotedHook(voices, order.hook === true)) : undefined;
    return { hook, timeline: applyCommands(captioned, hook ? hookCommands(captioned, hook, context) : []) };
  });
  const offshoots = shorts.map(({ timeline }, index): DerivedProject => {
    const tracks = timeline.tracks.filter((track) => track.items.length > 0);
    const commands = commandsFor({ ...timeline, tracks, markers: [], loudness: SHORT_LUFS });
    return { name: `short-${index + 1}`, commands };
  });
  const captioned = shorts.some(({ timeline }) => itemsOf(timeline).some(isCaption));
  return { offshoots, captioned, hooks: shorts.map(({ hook }) => hook) };
}
