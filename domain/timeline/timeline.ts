import { z } from 'zod';
import { LIMITS } from '../limits.ts';
import { TEMPLATE_LIMITS } from '../templates/limits.ts';
import { frameLength, type Range, TICKS_PER_SECOND, type Ticks } from '../time.ts';
import { designSchemas } from './design.ts';

const ticks = z.int().min(0);
export const id = z.string().min(1).max(100);
const name = z.string().max(LIMITS.nameCharacters);
export const colour = z.string().regex(/^#[0-9a-f]{6}$/i, 'Expected a colour such as #ff8800');
export const canvasSide = z.int().min(16).max(LIMITS.canvasPixels).multipleOf(2);

export const frameRate = z
  .object({ num: z.int().min(1), den: z.int().min(1) })
  .refine((rate) => Number.isInteger(frameLength(rate)) && frameLength(rate) >= TICKS_PER_SECOND / 120, {
    message: 'Expected a standard frame rate of at most 120',
  });

export const lufs = z.number().min(-36).max(-6);
export const easing = z.enum(['linear', 'in', 'out', 'inOut', 'hold']);

/** `at` counts from the item's start, and may lie outside it after a trim. `easing` applies up to the next one. */
const keyframe = z.object({ at: z.int(), value: z.number(), easing: easing.optional() });

/**
 * opacity and gain: 0 to 1. scale: 1 is the fitted size. x and y: the offset of the item's centre, in canvas widths
 * and heights. focusX and focusY: the point of the source, 0 to 1, that a `cover` crop keeps nearest the centre.
 * zoom: how much of the item's `zoom` effect applies, from 0 to 1.
 */
export const property = z.enum(['opacity', 'scale', 'x', 'y', 'focusX', 'focusY', 'gain', 'zoom']);

const share = z.number().min(0).max(1);
/** A rectangle by its top left corner and its size, in shares of a picture's width and height. */
export const region = z.object({ x: share, y: share, width: share.positive(), height: share.positive() });
export const zoomFactor = z.number().min(1).max(8);

export const effect = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('grade'),
    brightness: z.number().min(-1).max(1),
    contrast: z.number().min(0).max(3),
    saturation: z.number().min(0).max(3),
    warmth: z.number().min(-1).max(1),
  }),
  // Regions are of the source, so they hold in any shape of canvas. With no `factor`, the region fills the frame.
  z.object({ type: z.literal('zoom'), region: region.optional(), factor: zoomFactor.optional() }),
  z.object({ type: z.literal('blur'), region }),
  z.object({ type: z.literal('normalise'), lufs }),
  z.object({ type: z.literal('denoise') }),
  z.object({ type: z.literal('mono') }),
  // A tone plays in place of these parts of its asset, which are sorted.
  z.object({ type: z.literal('bleep'), ranges: z.array(z.object({ start: ticks, end: ticks })).min(1) }),
  // The audio tracks of its file to play, from 1, in place of the usual ones.
  z.object({ type: z.literal('tracks'), numbers: z.array(z.int().min(1)).min(1).max(LIMITS.audioTracks) }),
  // Lowers this item while anything that is not ducked can be heard.
  z.object({ type: z.literal('duck') }),
]);

/** Plays over the start of its item, while the item before runs on. It never changes the timeline's length. */
export const transition = z.object({
  kind: z.enum(['dissolve', 'black', 'white', 'wipe', 'slide']),
  duration: ticks.min(1),
});

/** How a caption marks the word being said: it takes the colour, sits on a box of it, appears in turn, or shows alone. */
export const highlightStyle = z.enum(['colour', 'box', 'reveal', 'single']);

export const textStyle = z.object({
  role: z.enum(['title', 'caption', 'label']),
  position: z.enum(['top', 'centre', 'bottom']),
  colour: colour.optional(),
  background: colour.optional(),
  /** A multiple of the role's usual size. */
  size: z.number().min(0.25).max(4).optional(),
  /** A font asset's id. */
  font: id.optional(),
  highlight: z.object({ style: highlightStyle, colour }).optional(),
  /** Replaces the role's default look. Each line of the text takes one row of the design. */
  design: designSchemas(colour).design.optional(),
});

const itemFields = {
  id,
  name,
  start: ticks,
  duration: ticks.min(1),
  keyframes: z.partialRecord(property, z.array(keyframe).min(1)).optional(),
};

const mediaItem = z.object({
  ...itemFields,
  /** An `image` of a video asset is a freeze frame: the frame at `sourceStart`. */
  kind: z.enum(['video', 'audio', 'image']),
  asset: id,
  sourceStart: ticks,
  /** Source time that passes for each unit of timeline time; 1 when absent. */
  speed: z.number().min(0.1).max(16).optional(),
  volume: z.number().min(0).max(8).optional(),
  muted: z.boolean().optional(),
  /** `contain` when absent. */
  fit: z.enum(['contain', 'cover']).optional(),
  effects: z.array(effect).max(LIMITS.itemEffects).optional(),
  transition: transition.optional(),
});

const textItem = z.object({
  ...itemFields,
  kind: z.literal('text'),
  text: z.string().min(1).max(LIMITS.textCharacters),
  style: textStyle,
  /** For a caption with a highlight: when each of its words begins, counted from its start. */
  wordStarts: z.array(ticks).optional(),
  /** Who says a caption's words. */
  speaker: name.min(1).optional(),
});

/** It holds its template whole, so a project looks the same whatever becomes of the stored one. */
const templateItem = z.object({
  ...itemFields,
  ...mediaItem.pick({ sourceStart: true, speed: true, transition: true }).shape,
  kind: z.literal('template'),
  template: z.object({ name, version: z.int().min(1).optional(), html: z.string().max(TEMPLATE_LIMITS.characters) }),
  /** By slot: the text, numbers and colours, and the asset ids of the pictures and videos. */
  values: z.record(name, z.string().max(LIMITS.textCharacters)),
  media: z.record(name, id),
  /** The brand's, with its font as an asset id. */
  colours: z.array(colour).max(6).optional(),
  font: id.optional(),
  /** The length that its animations are timed for, which a split leaves as it was. */
  length: ticks.min(1),
});

export const item = z.discriminatedUnion('kind', [mediaItem, textItem, templateItem]);
export const trackHeader = z.object({ id, kind: z.enum(['video', 'audio', 'text']), name });
export const marker = z.object({ id, at: ticks, label: name, chapter: z.literal(true).optional() });

/** The word of an asset's transcript that starts `at`, and reads `was`, is to read `text`. With none, it joins the word before. */
export const correction = z.object({ asset: id, at: ticks, was: z.string(), text: z.string() });

/** Tracks are listed bottom first. A track's items are sorted by start, lie on frames, and never overlap. */
export const timeline = z.object({
  version: z.literal(1),
  width: canvasSide,
  height: canvasSide,
  fps: frameRate,
  tracks: z.array(trackHeader.extend({ items: z.array(item) })),
  markers: z.array(marker),
  /** In the order made. */
  corrections: z.array(correction).optional(),
  /** The loudness that the whole mix is brought to, in LUFS. */
  loudness: lufs.optional(),
});

export type Timeline = z.infer<typeof timeline>;
export type Track = Timeline['tracks'][number];
export type Item = z.infer<typeof item>;
export type MediaItem = z.infer<typeof mediaItem>;
export type TextItem = z.infer<typeof textItem>;
export type TemplateItem = z.infer<typeof templateItem>;
export type TextStyle = z.infer<typeof textStyle>;
export type Correction = z.infer<typeof correction>;
export type Keyframe = z.infer<typeof keyframe>;
export type Property = z.infer<typeof property>;
export type ItemEffect = z.infer<typeof effect>;
export type Region = z.infer<typeof region>;
export type Transition = z.infer<typeof transition>;

export const MAIN_TRACK = 'main';

export const EMPTY_TIMELINE: Timeline = {
  version: 1,
  width: 1280,
  height: 720,
  fps: { num: 30, den: 1 },
  tracks: [{ id: MAIN_TRACK, kind: 'video', name: 'Main', items: [] }],
  markers: [],
};

export const endOf = (item: Item): Ticks => item.start + item.duration;
export const rangeOf = (item: Item): Range => ({ start: item.start, end: endOf(item) });
export const isMedia = (item: Item): item is MediaItem => item.kind !== 'text' && item.kind !== 'template';
export const itemsOf = (of: Timeline): Item[] => of.tracks.flatMap((track) => track.items);
export const mainItems = (of: Timeline): Item[] => of.tracks.find((track) => track.id === MAIN_TRACK)?.items ?? [];
export const trackKindFor = ({ kind }: Item): Track['kind'] =>
  kind === 'image' || kind === 'template' ? 'video' : kind;

export function trackEnd(track: Track): Ticks {
  const last = track.items.at(-1);
  return last ? endOf(last) : 0;
}

export const durationOf = (of: Timeline): Ticks => Math.max(0, ...of.tracks.map(trackEnd));

/** The library assets that a timeline needs in order to render. */
export function assetIdsOf(of: Timeline): string[] {
  const idsOf = (each: Item) => {
    if (each.kind === 'template') return [...Object.values(each.media), ...(each.font ? [each.font] : [])];
    return isMedia(each) ? each.asset : (each.style.font ?? []);
  };
  return [...new Set(itemsOf(of).flatMap(idsOf))];
}

export const isAudible = (item: Item): item is MediaItem => item.kind === 'video' || item.kind === 'audio';
export const isPicture = (item: Item): item is MediaItem => item.kind === 'video' || item.kind === 'image';
export const isTemplate = (item: Item): item is TemplateItem => item.kind === 'template';
export const isPictureOrTemplate = (item: Item): item is MediaItem | TemplateItem =>
  isPicture(item) || isTemplate(item);
export const isVisible = (item: Item): item is Item => item.kind !== 'audio';
export const isCaption = (item: Item): item is TextItem => item.kind === 'text' && item.style.role === 'caption';
export const isText = (item: Item): item is TextItem => item.kind === 'text';
export const isSilenced = (item: MediaItem): boolean => item.muted === true || item.volume === 0;
export const isDucked = (item: MediaItem): boolean => effectOf(item, 'duck') !== undefined;

export const effectsOf = <T extends ItemEffect['type']>({ effects = [] }: MediaItem, type: T) =>
  effects.filter((effect): effect is Extract<ItemEffect, { type: T }> => effect.type === type);
export const effectOf = <T extends ItemEffect['type']>(item: MediaItem, type: T) => effectsOf(item, type).at(0);
