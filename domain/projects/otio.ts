import { assetOf } from '../render/input.ts';
import { frameLength, framesPerSecond, type Ticks } from '../time.ts';
import { endOf, type Item, isMedia, type Timeline, type Track } from '../timeline/timeline.ts';
import type { Asset } from './asset.ts';

interface OtioSource {
  timeline: Timeline;
  assets: ReadonlyMap<string, Asset>;
  /** Where an editor will find a stored file. */
  urlOf(asset: Asset): string;
  /** A bundle allows only external and missing references, so its texts and templates have no generator. */
  inBundle?: boolean;
}

/**
 * A file's place in a bundle, whose one folder needs names that differ even in lower case. The path is also a URL that
 * some readers decode and some do not, so it has no character to encode.
 */
export function bundledPath({ name, file }: Asset): string {
  const words = name
    .replace(/\.\w{2,4}$/, '')
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .match(/[a-z\d]+/gi) ?? ['media'];
  return `media/${words.join('-').slice(0, 60)}-${file.slice(0, 12)}${file.slice(file.lastIndexOf('.'))}`;
}

type Node = Record<string, unknown>;

const node = (schema: string, name: string, fields: Node, greenlight?: Node): Node => ({
  OTIO_SCHEMA: schema,
  metadata: greenlight ? { greenlight } : {},
  name,
  ...fields,
});

/** The fields that every clip, gap, track and stack has. */
const ITEM = { source_range: null, effects: [], markers: [], enabled: true };

/** An OpenTimelineIO document. What its schema lacks, such as keyframes, goes under `metadata.greenlight`. */
export function otioOf(source: OtioSource): string {
  const { timeline } = source;
  const rate = framesPerSecond(timeline.fps);
  const time = (ticks: Ticks) => ({ OTIO_SCHEMA: 'RationalTime.1', rate, value: ticks / frameLength(timeline.fps) });
  const range = (start: Ticks, length: Ticks) => ({
    OTIO_SCHEMA: 'TimeRange.1',
    duration: time(length),
    start_time: time(start),
  });

  function reference(item: Item): Node {
    const bounds = { available_range: null, available_image_bounds: null };
    if (!isMedia(item)) {
      if (source.inBundle) return node('MissingReference.1', item.name, bounds);
      const generator =
        item.kind === 'text'
          ? { generator_kind: 'Text', parameters: { text: item.text, ...item.style } }
          : { generator_kind: 'Template', parameters: { template: item.template.name, slots: item.values } };
      return node('GeneratorReference.1', item.name, { ...bounds, ...generator });
    }
    const asset = assetOf(source, item);
    const available_range = asset.duration > 0 ? range(0, asset.duration) : null;
    return node('ExternalReference.1', asset.name, { ...bounds, available_range, target_url: source.urlOf(asset) });
  }

  function clip(item: Item, kind: string): Node {
    const { name, start: _start, duration, ...details } = item;
    const { sourceStart = 0, speed = 1 } = item.kind === 'text' ? {} : item;
    const warp = node('LinearTimeWarp.1', '', { effect_name: 'LinearTimeWarp', time_scalar: speed });
    const freeze = node('FreezeFrame.1', '', { effect_name: 'FreezeFrame', time_scalar: 0 });
    const fields = {
      ...ITEM,
      // A time warp leaves a clip's length in its track alone, so this is the length on the timeline.
      source_range: range(sourceStart, duration),
      effects:
        isMedia(item) && item.kind === 'image' && assetOf(source, item).kind === 'video'
          ? [freeze]
          : speed === 1
            ? []
            : [warp],
      enabled: !(kind === 'Audio' && isMedia(item) && item.muted),
      media_references: { DEFAULT_MEDIA: reference(item) },
      active_media_reference_key: 'DEFAULT_MEDIA',
    };
    return node('Clip.2', name, fields, details);
  }

  function transitionInto(item: Item): Node[] {
    if (item.kind === 'text' || !item.transition) return [];
    const { kind, duration } = item.transition;
    // It starts at the cut and reaches into the incoming clip, over the outgoing one's handle.
    const offsets = { in_offset: time(0), out_offset: time(Math.min(duration, item.duration)) };
    const transition_type = kind === 'dissolve' ? 'SMPTE_Dissolve' : 'Custom_Transition';
    return [node('Transition.1', kind, { ...offsets, transition_type }, { kind })];
  }

  function track(name: string, kind: 'Video' | 'Audio', items: Item[]): Node[] {
    const children = items.flatMap((item, index) => {
      const before = items[index - 1];
      const space = item.start - (before ? endOf(before) : 0);
      const gap = space > 0 ? [node('Gap.1', '', { ...ITEM, source_range: range(0, space) })] : [];
      return [...gap, ...transitionInto(item), clip(item, kind)];
    });
    return items.length > 0 ? [node('Track.1', name, { ...ITEM, children, kind })] : [];
  }

  const ofKind = (kind: Track['kind']) => timeline.tracks.filter((each) => each.kind === kind);
  const sounding = (items: Item[]) => items.filter((item) => isMedia(item) && assetOf(source, item).sound);
  const children = [
    ...[...ofKind('video'), ...ofKind('text')].flatMap(({ name, items }) => track(name, 'Video', items)),
    // Editors keep a clip's sound on a track of its own.
    ...[...ofKind('video'), ...ofKind('audio')].flatMap(({ name, items }) => track(name, 'Audio', sounding(items))),
  ];
  const markers = timeline.markers.map(({ label, at }) =>
    node('Marker.2', label, { color: 'RED', marked_range: range(at, 0), comment: '' }),
  );
  const tracks = node('Stack.1', 'tracks', { ...ITEM, markers, children });
  const { width, height, fps } = timeline;
  const document = node('Timeline.1', 'Greenlight', { global_start_time: time(0), tracks }, { width, height, fps });
  return `${JSON.stringify(document, null, 2)}\n`;
}
