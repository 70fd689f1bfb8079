import { Refusal } from '../errors.ts';
import { hashOf } from '../hash.ts';
import { withoutUndefined } from '../lists.ts';
import type { Asset } from '../projects/asset.ts';
import type { Graphic } from '../templates/graphic.ts';
import { type FrameRate, toSeconds } from '../time.ts';
import { type Item, MAIN_TRACK, type TemplateItem } from '../timeline/timeline.ts';
import { quoted } from '../words.ts';
import type { Content } from './formats.ts';
import { rateOf } from './graph.ts';
import type { RenderInput, Size } from './input.ts';

/** Part of every graphic's cache key. Raise it when the same graphic would be drawn otherwise. */
const ENGINE_VERSION = 5;

/** A source that is drawn as it is needed, and has no file. */
export interface GraphicAsset extends Asset {
  graphic: Graphic;
}

/** Consecutive frames of a graphic, from a time in seconds. */
export interface GraphicFrames {
  engine: number;
  graphic: Graphic;
  start: number;
  speed: number;
  fps: FrameRate;
  frames: number;
}

export const isGraphic = (asset: Asset): asset is GraphicAsset => 'graphic' in asset;

export const contentOf = ({ media }: Graphic): Content =>
  Object.values(media).some(({ kind }) => kind === 'video') ? 'footage' : 'graphics';

export const graphicFrames = (frames: Omit<GraphicFrames, 'engine'>): GraphicFrames => ({
  ...frames,
  engine: ENGINE_VERSION,
});

/** Tells ffmpeg what the frames are. */
export const rawVideoOptions = ({ graphic: { transparent, width, height }, fps }: GraphicFrames): string[] => [
  ...['-f', 'rawvideo', '-pixel_format', transparent ? 'yuva420p' : 'yuv420p'],
  ...['-video_size', `${width}x${height}`, '-framerate', rateOf(fps)],
];

/** What a template item shows on a canvas. */
export function graphicOf(
  item: TemplateItem,
  assets: RenderInput['assets'],
  canvas: Size,
  transparent: boolean,
): Graphic {
  function stored(assetId: string) {
    const asset = assets.get(assetId);
    if (!asset) throw new Refusal('not_found', `The media of ${quoted(item.name)} is not in the library.`);
    const { file, kind, duration, picture, plays } = asset;
    return withoutUndefined({ file, kind, duration, picture, plays });
  }
  return withoutUndefined({
    html: item.template.html,
    values: item.values,
    media: Object.fromEntries(Object.entries(item.media).map(([slot, assetId]) => [slot, stored(assetId)])),
    colours: item.colours,
    font: item.font && stored(item.font).file,
    seconds: toSeconds(item.length),
    width: canvas.width,
    height: canvas.height,
    transparent,
  });
}

/**
 * The timeline as it is drawn: each template becomes a silent clip of a source that is drawn at the canvas's size. So
 * transitions, fades and motion work on it as on any footage. Its source has no file while any of its media has none.
 */
export function withGraphics<T extends Pick<RenderInput, 'timeline' | 'assets'>>(input: T): T {
  const { timeline } = input;
  const assets = new Map(input.assets);
  function asClip(item: Item, transparent: boolean): Item {
    if (item.kind !== 'template') return item;
    const graphic = graphicOf(item, input.assets, timeline, transparent);
    const { id, name, start, duration, sourceStart, speed, keyframes, transition } = item;
    const key = `graphic-${hashOf(graphic)}`;
    const picture = { width: timeline.width, height: timeline.height, alpha: transparent };
    const file = Object.values(graphic.media).every((each) => each.file) ? key : '';
    const asset: GraphicAsset = { id: key, name, kind: 'video', file, duration: item.length, picture, graphic };
    if (!assets.has(key)) assets.set(key, asset);
    return withoutUndefined({
      id,
      name,
      kind: 'video',
      asset: key,
      start,
      duration,
      sourceStart,
      speed,
      keyframes,
      transition,
    });
  }
  const tracks = timeline.tracks.map((track) => ({
    ...track,
    items: track.items.map((item) => asClip(item, track.id !== MAIN_TRACK)),
  }));
  return { ...input, timeline: { ...timeline, tracks }, assets };
}
