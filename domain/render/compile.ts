import { sum } from 'd3-array';
import type { Asset } from '../projects/asset.ts';
import { framesPerSecond } from '../time.ts';
import { type AssEvent, assScript } from './ass.ts';
import { type Decoders, type FfmpegInput, newDecoders } from './decoders.ts';
import { designClips } from './designs.ts';
import { CONTENTS, type Content } from './formats.ts';
import { type Frames, indexesIn } from './frames.ts';
import { constantRate, type Graph, newGraph, pixelFormat, renumber, TAG_BT709 } from './graph.ts';
import { isGraphic } from './graphics.ts';
import type { RenderInput } from './input.ts';
import { videoTracks } from './segments.ts';
import { TEXT_FRAMES_PER_SECOND, textIn } from './text.ts';
import { type Appearance, drawTrack } from './tracks.ts';

/** Everything that determines a segment's frames. It holds no item id or timeline position, so it is the cache key. */
export interface SegmentWork {
  frames: number;
  inputs: FfmpegInput[];
  /** Has the outputs that `outputsOf` names, for each picture. */
  graph: string;
  /** What the graph reads from its folder, by name. */
  files: Record<string, string>;
  /** Stored files to put in the folder `fonts`. */
  fonts: string[];
}

/** What the graph gives for one of its pictures. */
export const outputsOf = (index: number) => ({
  picture: `[picture${index}]`,
  /** Feeds the detectors, and is discarded. */
  checked: `[checked${index}]`,
  /** The file that the detectors write to. */
  detections: `detections-${index}`,
});

interface CompiledPicture {
  content: Content;
  /** Set where nothing but these recordings, held still, makes it footage. If they are all of screens, so is it. */
  recordings?: Asset[];
  /** Where a source is shown large, unaltered and uncovered, so that the output can be checked against it. */
  checkable: Appearance[];
}

/** freezedetect's tiny tolerance reports only a picture that does not change at all. */
const DETECTORS = 'blackdetect=d=0.5:pix_th=0.05:pic_th=0.99,freezedetect=n=0.000001:d=1';
const CHECKS_PER_SECOND = 4;

/** What the pictures of one graph have in common. */
interface Stage {
  graph: Graph;
  decoders: Decoders;
  files: Record<string, string>;
  fonts: Set<string>;
}

const isPlainRecording = ({ item, asset }: Appearance) => item.kind === 'video' && !item.keyframes && !isGraphic(asset);

function drawPicture(stage: Stage, input: RenderInput, segment: Frames, index: number): CompiledPicture {
  const { graph, decoders, files } = stage;
  const { timeline, assets } = input;
  const { fps } = timeline;

  const tracks = videoTracks(timeline).filter((items) => indexesIn(items, segment, fps).length > 0);
  const layers = (tracks.length > 0 ? tracks : [[]]).map((items, level) => {
    const appearances: Appearance[] = [];
    const track = { input, graph, decoders, transparent: level > 0, appearances };
    return { appearances, stream: drawTrack(track, items, segment) };
  });
  let picture = layers.map(({ stream }) => stream).reduce((below, above) => graph.pipe([below, above], ['overlay']));

  const textTracks = textIn(input, segment);
  const texts = textTracks.flatMap(({ plain }) => plain);
  const fonts = texts.flatMap(({ item }) => assets.get(item.style.font ?? '')?.file ?? []);
  for (const font of fonts) stage.fonts.add(font);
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
    drawWaiting(`text-${index}-${level}.ass`, renumber(fps));
    const { clips, input: withDesigns } = designClips(input, designed, segment);
    const appearances: Appearance[] = [];
    const stream = drawTrack({ input: withDesigns, graph, decoders, transparent: true, appearances }, clips, segment);
    layers.push({ appearances, stream });
    picture = graph.pipe([picture, stream], ['overlay']);
  }
  drawWaiting(`text-${index}.ass`);

  const [sampled, outputs] = [graph.label(), outputsOf(index)];
  const output = [pixelFormat(false), 'setsar=1', TAG_BT709, ...renumber(fps), constantRate(fps)];
  graph.split(graph.pipe([picture], output), [outputs.picture, sampled]);
  const step = `framestep=${Math.ceil(framesPerSecond(fps) / CHECKS_PER_SECOND)}`;
  graph.pipe([sampled], [step, DETECTORS, `metadata=print:file=${outputs.detections}`], outputs.checked);

  const checkable = layers.flatMap(({ appearances }, level) => {
    const above = [...layers.slice(level + 1).flatMap((layer) => layer.appearances), ...texts];
    const hidden = ({ from, to }: Frames) =>
      sum(above, (each) => (each.from < to && each.to > from ? each.coverage : 0));
    return appearances.filter((each) => each.sourceRect && each.coverage >= 0.25 && hidden(each) < each.coverage / 3);
  });
  const shown = layers.flatMap(({ appearances }) => appearances);
  const content = CONTENTS.findLast((each) => shown.some((appearance) => appearance.content === each)) ?? 'stills';
  const footage = shown.filter((appearance) => appearance.content === 'footage');
  const isRecorded = footage.length > 0 && footage.every(isPlainRecording);
  return { content, recordings: isRecorded ? footage.map(({ asset }) => asset) : undefined, checkable };
}

/**
 * One graph that draws the same frames of some timelines, which have one frame rate, and decodes what they share once.
 * With `keepsShape` it draws them sooner, and fails if a recording changes shape.
 */
export function compileSegment(
  timelines: [RenderInput, ...RenderInput[]],
  segment: Frames,
  { keepsShape = false } = {},
) {
  const graph = newGraph();
  const decoders = newDecoders(graph, timelines[0].timeline.fps, keepsShape);
  const stage: Stage = { graph, decoders, files: {}, fonts: new Set() };
  const pictures = timelines.map((input, index) => drawPicture(stage, input, segment, index));
  const { files, fonts } = stage;
  const inputs = decoders.finish(files);
  const work: SegmentWork = {
    frames: segment.to - segment.from,
    inputs,
    graph: graph.text(),
    files,
    fonts: [...fonts],
  };
  return { work, pictures: pictures as [CompiledPicture, ...CompiledPicture[]] };
}
