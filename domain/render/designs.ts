import { range } from 'd3-array';
import { viewportOf } from '../templates/canvas.ts';
import { type Design, designTemplate } from '../templates/design.ts';
import { frameLength } from '../time.ts';
import type { MediaItem, TemplateItem, TextItem, Track } from '../timeline/timeline.ts';
import { type Frames, runsOfEqual } from './frames.ts';
import { withGraphics } from './graphics.ts';
import type { RenderInput } from './input.ts';
import { fontsOf, isRightToLeft, marginsOf, type TextTransform, transformsIn } from './text.ts';

/** A shorter pause in an item's motion is not worth a drawing of its own. */
const MIN_HELD_FRAMES = 12;
/** Each frame of a motion is a keyframe of its template, whose size is limited. */
const MAX_MOVING_FRAMES = 480;

/** Splits an item's frames into those where it rests, which are drawn once, and those where it moves. */
function partsOf(transforms: TextTransform[]): (Frames & { held: boolean })[] {
  const holds = runsOfEqual(transforms).flatMap(({ from, to }) => {
    const held = to - from >= Math.min(MIN_HELD_FRAMES, transforms.length);
    return range(from, to).map((frame) => ({ held, part: held ? from : Math.floor(frame / MAX_MOVING_FRAMES) }));
  });
  return runsOfEqual(holds).map(({ from, to, value: { held } }) => ({ from, to, held }));
}

/** The text items that have a design, over one segment, as clips of templates, with the input that holds their sources. */
export function designClips(input: RenderInput, items: TextItem[], segment: Frames) {
  const { timeline } = input;
  const frame = frameLength(timeline.fps);
  const canvas = { ...viewportOf(timeline), margins: marginsOf(timeline) };
  const parts = items.flatMap((item) => {
    const { id, name, text, style } = item;
    const given = style.design as Design;
    const design = isRightToLeft(text) && given.align === 'left' ? { ...given, align: 'right' as const } : given;
    const { from: first, transforms } = transformsIn(item, segment, timeline.fps);
    return partsOf(transforms).map(({ from, to, held }) => {
      const poses = transforms.slice(from, held ? from + 1 : to);
      const { html, values } = designTemplate({ text, style, design, fonts: fontsOf(input, item), poses }, canvas);
      const template: TemplateItem = {
        ...{ id, name, kind: 'template', template: { name, html }, values, media: {}, font: style.font },
        ...{ start: (first + from) * frame, duration: (to - from) * frame, sourceStart: 0 },
        length: poses.length * frame,
      };
      return { held, template };
    });
  });
  const track: Track = { id: 'designs', kind: 'video', name: '', items: parts.map(({ template }) => template) };
  const drawn = withGraphics({ ...input, timeline: { ...timeline, tracks: [track] } });
  const clips = (drawn.timeline.tracks[0]?.items ?? []) as MediaItem[];
  return {
    input: drawn,
    clips: clips.map((clip, index): MediaItem => (parts[index]?.held ? { ...clip, kind: 'image' } : clip)),
  };
}
