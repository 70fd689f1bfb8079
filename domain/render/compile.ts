import { framesPerSecond } from '../time.ts';
import { assScript } from './ass.ts';
import type { Frames } from './curves.ts';
import { evenly, newGraph, pixelFormat, renumber, TAG_BT709 } from './graph.ts';
import { indexesIn, type RenderInput } from './input.ts';
import { drawLane, type Showing } from './lanes.ts';
import { type Input, newReaders } from './readers.ts';
import { videoLanes } from './segments.ts';
import { TEXT_FRAMES_PER_SECOND, textIn } from './text.ts';

/** All that decides a segment's pictures. It names no item and no place on the timeline, so it serves as a cache key. */
export interface SegmentWork {
  frames: number;
  inputs: Input[];
  /** Ends in `[picture]`, to encode, and `[checked]`, to throw away. */
  graph: string;
  /** What the graph reads from its folder, by name. */
  files: Record<string, string>;
  /** Stored files to put in the folder `fonts`. */
  fonts: string[];
}

export interface CompiledSegment {
  work: SegmentWork;
  /** Where a source should be plainly visible, in frames of the timeline. */
  watched: Showing[];
}

/** The detectors see a few frames a second. A frozen picture is one that does not change at all. */
const DETECTORS = 'blackdetect=d=0.5:pix_th=0.05:pic_th=0.99,freezedetect=n=0.000001:d=1';
const LOOKS_PER_SECOND = 4;

export function compileSegment(input: RenderInput, segment: Frames): CompiledSegment {
  const { timeline, assets } = input;
  const { fps } = timeline;
  const graph = newGraph();
  const readers = newReaders(graph, fps);
  const files: Record<string, string> = {};

  const busy = videoLanes(timeline).filter((items) => indexesIn(items, segment, fps).length > 0);
  const layers = (busy.length > 0 ? busy : [[]]).map((items, level) => {
    const showings: Showing[] = [];
    return { showings, stream: drawLane({ stage: input, graph, readers, clear: level > 0, showings }, items, segment) };
  });
  let picture = layers.map(({ stream }) => stream).reduce((below, above) => graph.pipe([below, above], ['overlay']));

  const texts = textIn(input, segment);
  const fonts = [...new Set(texts.flatMap(({ item }) => assets.get(item.style.font ?? '')?.file ?? []))];
  if (texts.length > 0) {
    files['text.ass'] = assScript(
      timeline,
      texts.flatMap(({ events }) => events),
    );
    const ass = `ass=text.ass:shaping=complex${fonts.length > 0 ? ':fontsdir=fonts' : ''}`;
    picture = graph.pipe([picture], [TAG_BT709, ...renumber({ num: TEXT_FRAMES_PER_SECOND, den: 1 }), ass]);
  }

  const sampled = graph.label();
  graph.split(graph.pipe([picture], [pixelFormat(false), 'setsar=1', TAG_BT709, ...renumber(fps), evenly(fps)]), [
    '[picture]',
    sampled,
  ]);
  graph.pipe([sampled], [`framestep=${Math.ceil(framesPerSecond(fps) / LOOKS_PER_SECOND)}`, DETECTORS], '[checked]');
  const inputs = readers.finish(files);

  const watched = layers.flatMap(({ showings }, level) => {
    const above = [...layers.slice(level + 1).flatMap((layer) => layer.showings), ...texts];
    const hidden = ({ from, to }: Frames) =>
      above.reduce((sum, each) => sum + (each.from < to && each.to > from ? each.share : 0), 0);
    return showings.filter((showing) => showing.plain && showing.share >= 0.25 && hidden(showing) < showing.share / 3);
  });
  return { work: { frames: segment.to - segment.from, inputs, graph: graph.text(), files, fonts }, watched };
}
