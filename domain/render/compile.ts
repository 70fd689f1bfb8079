import { sum } from 'd3-array';
import { framesPerSecond } from '../time.ts';
import { type AssEvent, assScript } from './ass.ts';
import { type FfmpegInput, newDecoders } from './decoders.ts';
import { designClips } from './designs.ts';
import { CONTENTS, type Content } from './formats.ts';
import { type Frames, indexesIn } from './frames.ts';
import { constantRate, newGraph, pixelFormat, renumber, TAG_BT709 } from './graph.ts';
import type { RenderInput } from './input.ts';
import { videoTracks } from './segments.ts';
import { TEXT_FRAMES_PER_SECOND, textIn } from './text.ts';
import { type Appearance, drawTrack } from './tracks.ts';

/** Everything that determines a segment's frames. It holds no item id or timeline position, so it is the cache key. */
export interface SegmentWork {
  frames: number;
  inputs: FfmpegInput[];
  /** Has two outputs: `[picture]`, to encode, and `[checked]`, which feeds the detectors and is discarded. */
  graph: string;
  /** What the graph reads from its folder, by name. */
  files: Record<string, string>;
  /** Stored files to put in the folder `fonts`. */
  fonts: string[];
  content: Content;
}

interface CompiledSegment {
  work: SegmentWork;
  /** Where a source is shown large, unaltered and uncovered, so that the output can be checked against it. */
  checkable: Appearance[];
}

/** freezedetect's tiny tolerance reports only a picture that does not change at all. */
const DETECTORS = 'blackdetect=d=0.5:pix_th=0.05:pic_th=0.99,freezedetect=n=0.000001:d=1';
const CHECKS_PER_SECOND = 4;

export function compileSegment(input: RenderInput, segment: Frames): CompiledSegment {
  const { timeline, assets } = input;
  const { fps } = timeline;
  const graph = newGraph();
  const decoders = newDecoders(graph, fps);
  const files: Record<string, string> = {};

  const tracks = videoTracks(timeline).filter((items) => indexesIn(items, segment, fps).length > 0);
  const layers = (tracks.length > 0 ? tracks : [[]]).map((items, level) => {
    const appearances: Appearance[] = [];
    const track = { input, graph, decoders, transparent: level > 0, appearances };
    return { appearances, stream: drawTrack(track, items, segment) };
  });
  let picture = layers.map(({ stream }) => stream).reduce((below, above) => graph.pipe([below, above], ['overlay']));

  const textTracks = textIn(input, segment);
  const texts = textTracks.flatMap(({ plain }) => plain);
  const fonts = [...new Set(texts.flatMap(({ item }) => assets.get(item.style.font ?? '')?.file ?? []))];
  // libass draws in one pass all the tracks that have no design between them.
  const waiting: AssEvent[] = [];
  function drawWaiting(file: string, after: string[] = []): void {
    if (waiting.length === 0) return;
    files[file] = assScript(timeline, waiting.splice(0));
    const ass = `ass=${file}:shaping=complex${fonts.length > 0 ? ':fontsdir=fonts' : ''}`;
    picture = graph.pipe([picture], [TAG_BT709, ...renumber({ num: TEXT_FRAMES_PER_SECOND, den: 1 }), ass, ...after]);
  }
  for (const [level, { designed, plain }] of textTracks.entries()) {
    for (const { events } of plain) for (const event of events) waiting.push(event);
    if (designed.length === 0) continue;
    drawWaiting(`text-${level}.ass`, renumber(fps));
    const { clips, input: withDesigns } = designClips(input, designed, segment);
    const appearances: Appearance[] = [];
    const stream = drawTrack({ input: withDesigns, graph, decoders, transparent: true, appearances }, clips, segment);
    layers.push({ appearances, stream });
    picture = graph.pipe([picture, stream], ['overlay']);
  }
  drawWaiting('text.ass');

  const sampled = graph.label();
  const output = [pixelFormat(false), 'setsar=1', TAG_BT709, ...renumber(fps), constantRate(fps)];
  graph.split(graph.pipe([picture], output), ['[picture]', sampled]);
  graph.pipe([sampled], [`framestep=${Math.ceil(framesPerSecond(fps) / CHECKS_PER_SECOND)}`, DETECTORS], '[checked]');
  const inputs = decoders.finish(files);

  const checkable = layers.flatMap(({ appearances }, level) => {
    const above = [...layers.slice(level + 1).flatMap((layer) => layer.appearances), ...texts];
    const hidden = ({ from, to }: Frames) =>
      sum(above, (each) => (each.from < to && each.to > from ? each.coverage : 0));
    return appearances.filter((each) => each.sourceRect && each.coverage >= 0.25 && hidden(each) < each.coverage / 3);
  });
  const shown = layers.flatMap(({ appearances }) => appearances.map((each) => each.content));
  const content = CONTENTS.findLast((each) => shown.includes(each)) ?? 'stills';
  return { work: { frames: segment.to - segment.from, inputs, graph: graph.text(), files, fonts, content }, checkable };
}
