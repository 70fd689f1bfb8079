import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { meansFinishedFilm } from '../../films/delivery-phrases.ts';
import { askFor, phrase } from '../../offline-planner/phrase.ts';
import { MAKE, PLATFORM, SET } from '../../offline-planner/vocabulary.ts';
import { framesPerSecond, nearestFrameRate } from '../../time.ts';
import { canvasSide } from '../../timeline/timeline.ts';
import { edit, replaceItems, withFields } from '../editing/items.ts';
import { fullFramePictures, insetsFor } from '../editing/layers.ts';
import { refitCaptions } from '../footage/captions.ts';
import { aspect, sizeFor } from '../inputs.ts';
import { defineTool, type Tool } from '../tool.ts';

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
      ({ aspect: ratio, also, width, height, lines, named }, context) => {
        const { words } = context;
        if (meansFinishedFilm(context) && /\b(film|trailer|ad|teaser|promo|explainer|movie|version)\b/i.test(words))
          return undefined;
        // To flip something vertically is to turn it upside down.
        if ((also && also !== ratio && !/for|so /i.test(words)) || /^flip(?!.* (in)?to )/i.test(words))
          return undefined;
        const fit = /without|\bno\b|not|n.?t\b|bars|letterbox/i.test(words) ? 'contain' : 'cover';
        return { aspect: ratio, width, height, shortSide: lines ?? (named && Number(named)), fit };
      },
    ),
    phrase(
      '(resize|crop) {:whole}|(change|adjust) the (aspect ratio|format|size|shape|dimensions) [of {:whole}]|resize|make {:whole} a different (size|shape|format)',
      askFor('To what shape?', ['to 9:16', 'to 1:1', 'to 4:5', 'to 16:9']),
    ),
    phrase('(make|resize|crop|format) {:whole} (fit|for|to fit) [on] [a|my] (phone [screen]|phones|mobile)', () => ({
      aspect: '9:16',
    })),
  ],
  effect({ aspect: ratio, shortSide, width, height, fit }, context) {
    const { timeline, newId } = context;
    if (Boolean(width) !== Boolean(height) || !(width || ratio || shortSide))
      refuse('Give an aspect, a short side, or a width and a height.');
    const shape = ratio ?? `${timeline.width}:${timeline.height}`;
    const size =
      width && height ? { width, height } : sizeFor(shape, shortSide ?? Math.min(timeline.width, timeline.height));
    const reshaped = Boolean(ratio || width);
    const clips = reshaped ? fullFramePictures(timeline, context) : [];
    const fitting = fit === 'cover' ? ', cropping to fill the frame' : ', with bars where the picture falls short';
    const how = clips.length ? fitting : '';
    return edit(`Resize the canvas to ${size.width}×${size.height}${how}`, [
      { type: 'setCanvas', ...size },
      ...replaceItems([
        ...clips.map((clip) => withFields(clip, { fit: fit === 'cover' ? fit : undefined })),
        ...insetsFor(timeline, size, context),
      ]),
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
    phrase(
      '(change|adjust|set) the (frame rate|framerate|fps)',
      askFor('To what rate?', ['to 24 fps', 'to 25 fps', 'to 30 fps', 'to 60 fps']),
    ),
  ],
  effect({ fps: wanted }) {
    const fps = nearestFrameRate(wanted);
    const shown = Number(framesPerSecond(fps).toFixed(3));
    if (Math.abs(shown - wanted) > 0.01)
      refuse(`${wanted} is not a frame rate that a project can have; the nearest is ${shown}.`);
    return edit(`Set the frame rate to ${shown} fps`, [{ type: 'setFrameRate', fps }]);
  },
});

export const CANVAS_TOOLS: Tool[] = [resize, frameRate];
