import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { formatSeconds, mergeRanges, toTicks, totalLength } from '../../time.ts';
import { applyCommands } from '../../timeline/commands.ts';
import { overlapping } from '../../timeline/ranges.ts';
import { isAudible, isCaption, isDucked, itemsOf, mainItems, rangeOf, textStyle } from '../../timeline/timeline.ts';
import { count, quoted } from '../../words.ts';
import { edit, nameOf, selectItems } from '../editing/items.ts';
import { aspect, scope, sizeFor } from '../inputs.ts';
import { defineTool, type Tool } from '../tool.ts';
import { alignWordsOf } from '../transcript/speech.ts';
import { CAPTION_STYLE, captionItems, cuesPastEnd, refitCaptions, replaceCaptions } from './captions.ts';
import { CAPTION_PHRASES, REFRAME_PHRASES, SHORTS_PHRASES, SILENCE_PHRASES } from './phrases.ts';
import { reframe as reframeClips } from './reframe.ts';
import { chooseShorts, cutShorts } from './shorts.ts';
import { pausesToCut } from './silences.ts';
import {
  analyseSound,
  analyseSpeech,
  audible,
  estimatedTimes,
  foreground,
  musicIds,
  requireUsualTracks,
  wordsByTrack,
} from './speech.ts';
import { highlightInputs, withHighlight } from './word-highlights.ts';

/** Enough for a word to die away, and never so much that the shortest pause has nothing left to cut. */
const defaultPadding = (minSeconds: number) => Math.min(0.16, 0.4 * minSeconds);

const silences = defineTool({
  name: 'footage.silences',
  description: 'Cut the pauses out of speech. Every track closes up with it, and no word is cut.',
  input: z.object({
    target: scope,
    minSeconds: z.number().min(0.2).max(600).default(0.4).describe('Shorter pauses stay'),
    paddingSeconds: z.number().min(0.03).max(5).optional().describe('Kept on each side of speech'),
  }),
  risk: 'removes',
  phrases: SILENCE_PHRASES,
  examples: ['cut the silences', 'take out the pauses longer than 1 second'],
  effect({ target, minSeconds, paddingSeconds = defaultPadding(minSeconds) }, context) {
    const { timeline } = context;
    if (itemsOf(timeline).length === 0) refuse('The timeline is empty: there are no pauses to cut.');
    const voices = audible(itemsOf(timeline), context).filter((item) => !isDucked(item));
    const onMain = audible(mainItems(timeline), context);
    const targets = target ? audible(context.items(target), context) : onMain.length ? onMain : voices;
    if (targets.length === 0) return edit('Cut no pauses: there is no sound to find them in', []);

    const ids = new Set(targets.map((item) => item.id));
    const others = voices.filter((item) => !ids.has(item.id));
    requireUsualTracks([...targets, ...others], context);
    const analyses = analyseSound([...targets, ...others], context);
    const [minPause, padding] = [toTicks(minSeconds), toTicks(paddingSeconds)];
    const ranges = pausesToCut({ targets, others, analyses, minPause, padding, fps: timeline.fps });
    if (ranges.length === 0) {
      const silent = targets.every((item) => !analyses.get(item.asset)?.sound.length);
      return edit(`Cut no pauses: ${silent ? 'the sound is silent throughout' : 'none is long enough'}`, []);
    }
    const music = musicIds(context, analyses).filter((id) => !ids.has(id));
    const change = `Cut ${count(ranges.length, 'pause')}, ${formatSeconds(totalLength(ranges))} in all`;
    return edit(change, [{ type: 'cut', ranges, seed: context.newId('cut'), ...(music.length > 0 && { music }) }]);
  },
});

const captions = defineTool({
  name: 'footage.captions',
  description: 'Caption the speech from its transcript. Earlier captions of the same clips are replaced.',
  input: textStyle.pick({ colour: true, background: true, size: true }).extend({
    target: scope,
    position: textStyle.shape.position.default(CAPTION_STYLE.position),
    ...highlightInputs,
  }),
  risk: 'edits',
  phrases: CAPTION_PHRASES,
  examples: ['caption it', 'add yellow subtitles at the top', 'caption it word by word'],
  effect({ target, highlight, highlightColour, ...look }, context) {
    const { timeline, newId } = context;
    const clips = target ? selectItems(context, target, isAudible, 'video or audio') : foreground(timeline);
    if (clips.length === 0) refuse('There is nothing to caption: no clip on the timeline can be heard.');

    const analyses = analyseSpeech(clips, context, clips.length === 1);
    if (highlightColour || (highlight ?? 'none') !== 'none') alignWordsOf(analyses, context);
    const { brand } = context.workspace.settings;
    const style = withHighlight(
      { ...CAPTION_STYLE, ...look, ...(brand.font && { font: brand.font }) },
      { highlight, highlightColour },
      brand,
    );
    const fresh = captionItems(wordsByTrack(timeline, clips, analyses), timeline, newId, style);
    const [outside] = [...analyses].flatMap(([asset, { words }]) => cuesPastEnd(context.asset({ asset }), words) ?? []);
    if (fresh.length === 0) {
      if (outside) refuse(`There is nothing to caption: ${outside}. Check that the subtitles are of this recording.`);
      refuse(`No speech was found in ${nameOf(clips)}. To caption it anyway, give a .srt or .vtt file after it.`);
    }

    const covered = mergeRanges([...clips, ...fresh].map(rangeOf));
    const old = itemsOf(timeline).filter(
      (item) => isCaption(item) && (!target || overlapping(covered, rangeOf(item)).length),
    );
    const change = `Add ${count(fresh.length, style.highlight ? 'word-by-word caption' : 'caption')}${old.length ? ` in place of the ${old.length} there` : ''}`;
    const described = [change, outside, estimatedTimes(analyses, context)].filter(Boolean).join('; ');
    return edit(described, replaceCaptions(timeline, old, fresh, newId));
  },
});

const reframe = defineTool({
  name: 'footage.reframe',
  description: 'Crop to a new shape, following the nearest face. Where there is no face, the crop is centred.',
  input: z.object({
    aspect: aspect.optional().describe('When left out, 9:16 for a wide project; any other keeps its shape'),
  }),
  risk: 'edits',
  phrases: REFRAME_PHRASES,
  examples: ['reframe it to 9:16', 'make it square and follow the speaker'],
  effect(input, context) {
    const { timeline } = context;
    const { width, height } = timeline;
    if (mainItems(timeline).length === 0) refuse('There is no picture on the timeline to reframe.');
    const shape = input.aspect ?? (width > height ? '9:16' : undefined);
    const canvas = shape ? sizeFor(shape, Math.min(width, height)) : { width, height };

    const { commands, follows } = reframeClips(timeline, canvas, context);
    const captioned = itemsOf(timeline).some(isCaption) ? foreground(timeline) : [];
    const voices = wordsByTrack(timeline, captioned, analyseSound(captioned, context));
    const refitted = refitCaptions(applyCommands(timeline, commands), voices, context.newId);
    const how = follows ? 'following the face' : 'centred';
    return edit(`Reframe to ${canvas.width}×${canvas.height}, ${how}`, [...commands, ...refitted]);
  },
});

const length = z.number().min(1).max(600).optional();

const shorts = defineTool({
  name: 'footage.shorts',
  description: 'Cut self-contained vertical shorts, each as a new project. This project is left as it is.',
  input: z.object({
    count: z.int().min(1).max(50).default(3),
    seconds: length.describe('About how long each is; up to a minute when left out'),
    maxSeconds: length,
    captions: z
      .boolean()
      .optional()
      .describe('When left out, they are captioned if there are captions or a transcript'),
    ...highlightInputs,
    hook: z.boolean().optional().describe('A title as each opens. When left out, it has one if a good one is found'),
    ranking: z.enum(['model', 'speech']).default('model').describe('speech skips asking a model for the best passages'),
  }),
  risk: 'edits',
  phrases: SHORTS_PHRASES,
  examples: ['give me 3 vertical shorts', 'cut it into two 30-second reels with captions'],
  effect(order, context) {
    const { timeline } = context;
    if (mainItems(timeline).length === 0) refuse('There is no picture on the timeline to cut shorts from.');
    const needsWords = order.hook || (order.captions && !itemsOf(timeline).some(isCaption));
    const analyses = (needsWords ? analyseSpeech : analyseSound)(foreground(timeline), context);

    alignWordsOf(analyses, context);

    const chosen = chooseShorts(order, analyses, context);
    const { ranges, highlights } = chosen;
    const { offshoots, captioned, hooks } = cutShorts(chosen, order, analyses, context);
    if (order.hook && !hooks.some(Boolean))
      refuse('No speech was found to take titles from. Ask for the shorts without titles.');
    if (order.captions && !captioned) refuse('No speech was found to caption. Ask for the shorts without captions.');
    const made = count(ranges.length, captioned ? 'captioned vertical short' : 'vertical short');
    const where = ranges
      .map(
        ({ start, end }, index) =>
          `${formatSeconds(start)} to ${formatSeconds(end)}${hooks[index] ? ` titled ${quoted(hooks[index])}` : ''}`,
      )
      .join(', ');
    const change = `Make ${made}, ${ranges.length > 1 ? 'each' : 'as'} a new project${highlights.length ? ', best first' : ''}: ${where}`;
    const described = [change, estimatedTimes(analyses, context)].filter(Boolean).join('; ');
    return { kind: 'edit', change: described, commands: [], offshoots };
  },
});

export const FOOTAGE_TOOLS: Tool[] = [silences, captions, reframe, shorts];
