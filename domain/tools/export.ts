import { z } from 'zod';
import { refuse } from '../errors.ts';
import { meansFinishedFilm } from '../films/delivery-phrases.ts';
import { phrase } from '../offline-planner/phrase.ts';
import { chapterText } from '../projects/chapters.ts';
import { CONTAINERS, isMediaFormat } from '../render/formats.ts';
import { formatSeconds } from '../time.ts';
import { isVisible, itemsOf } from '../timeline/timeline.ts';
import { startFor } from './editing/timing.ts';
import { aspect, moment } from './inputs.ts';
import { defineTool, RENDER_FORMATS } from './tool.ts';

const FORMAT = `(mp4 #format=mp4|mov #format=mov|mkv #format=mkv|webm #format=webm|mp3 #format=mp3|wav #format=wav|
  m4a #format=m4a|srt #format=srt|vtt #format=vtt|(otio|opentimelineio) #format=otio|
  (otioz|(otio|opentimelineio) bundle) #format=otioz)`;
const WHAT = `({:whole}|the (result|(final|finished) (video|cut|version|thing|file))|the (audio|sound) [only] #part=mp3|
    the (captions|subtitles) #part=srt|the chapters #part=txt)`;

const shapeList = z
  .union([z.array(aspect).min(1).max(8), z.string().regex(/^[1-9]\d?:[1-9]\d?([, ]+[1-9]\d?:[1-9]\d?){0,7}$/)], {
    error: 'Expected up to 8 shapes, such as 9:16, 1:1, 16:9',
  })
  .describe('One video in each shape, such as 9:16 and 1:1. The project keeps its own');

export const exportTool = defineTool({
  name: 'export.render',
  description:
    'Render the project to a file: a video, its sound alone, its captions, its chapters (txt), or a timeline for another editor (otioz holds its media).',
  input: z.object({ format: z.enum(RENDER_FORMATS).default('mp4'), shapes: shapeList.optional() }),
  risk: 'exports',
  examples: ['export it as an mp4', 'export it as an otioz'],
  phrases: [
    phrase(
      `(export|render|output|download|extract #extract=yes) [out] [only] [${WHAT}] [out]
        [[as|to|in] [a|an] (${FORMAT} [file|format|video]|[video] file)] [for youtube]|(save|convert) [${WHAT}] (as|to)
        [a|an] ${FORMAT} [file]|(give me|send me|(i|we) need|make|spit out|get me) [${WHAT} (as|in)] (a|an|the) [final]
        ${FORMAT} [file|export|version] [of {:whole}]|(give|send|get) me the (final|finished) (file|video)|
        give me the file|(do|run|start) (a|an|the) [final] (export|render)`,
      ({ format, part, extract }) =>
        (extract && !part) || (part && /mp4|mov|mkv|webm/.test(format ?? '')) ? undefined : { format: format ?? part },
    ),
    phrase(`(export|render) [{:whole}] [as [a|an] ${FORMAT}] (in|as) {shapes:shapes}`, ({ format, shapes }, context) =>
      meansFinishedFilm(context) ? undefined : { format, shapes },
    ),
  ],
  effect({ format, shapes: given }, { timeline }) {
    if (itemsOf(timeline).length === 0) refuse('The timeline is empty, so there is nothing to render.');
    if (format === 'txt') chapterText(timeline);
    const change = `Render the project as ${format.toUpperCase()}`;
    if (!given) return { kind: 'render', format, change };
    if (!isMediaFormat(format) || !CONTAINERS[format].video)
      refuse(`A .${format} file has no picture, so it has no shapes.`);
    const shapes = [...new Set(typeof given === 'string' ? given.split(/[, ]+/) : given)];
    return { kind: 'render', format, shapes, change: `${change} in ${shapes.join(', ')}` };
  },
});

export const thumbnailTool = defineTool({
  name: 'export.thumbnail',
  description:
    'Save one frame as a picture, with no captions on it. Unless given a time, it picks a sharp one, with a face if there is any.',
  input: z.object({ at: moment.optional(), format: z.enum(['jpg', 'png']).default('jpg') }),
  risk: 'exports',
  examples: ['give me a thumbnail', 'grab the frame at 0:02 as a png'],
  phrases: [
    phrase(
      `((give me|get me|(i|we) (need|want)|make [me]|create|pick|choose|find|grab|export|save|extract) [a|the] [good|nice|best] (thumbnail|poster frame)|
        (grab|export|save|extract) (a|the) (frame|still)) [(of|for|from) {:whole}|for youtube|(at|from) {at:time}|[from] {at:said}|as a (jpg|jpeg|png #format=png|thumbnail)]*`,
    ),
  ],
  effect({ at, format }, { timeline }) {
    if (!itemsOf(timeline).some(isVisible)) refuse('There is no picture on the timeline to take a thumbnail from.');
    if (at === undefined)
      return { kind: 'render', format, change: `Save the best frame as a ${format.toUpperCase()} thumbnail` };
    const time = startFor(timeline, at, 0);
    return {
      kind: 'render',
      format,
      at: time,
      change: `Save the frame at ${formatSeconds(time)} as a ${format.toUpperCase()} thumbnail`,
    };
  },
});
