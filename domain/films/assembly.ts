import { sum } from 'd3-array';
import type { Word } from '../projects/analysis.ts';
import type { Asset } from '../projects/asset.ts';
import { splitWords, spreadEvenly } from '../projects/transcript.ts';
import { frameLength, snap, type Ticks, toTicks } from '../time.ts';
import {
  EMPTY_TIMELINE,
  type Item,
  isMedia,
  MAIN_TRACK,
  type MediaItem,
  type TextItem,
  type Timeline,
  type Track,
} from '../timeline/timeline.ts';
import { CAPTION_STYLE, captionItems } from '../tools/footage/captions.ts';
import { type Shot, wordsOf } from './board.ts';
import { FILM_RATE, type FilmBrief } from './brief.ts';
import { paletteFor } from './palette.ts';
import { enforceMinimums } from './timing.ts';

/** A shot with its generated media. Until it has a picture, its item points at an asset that does not exist. */
export interface Footage {
  number: number;
  shot: Shot;
  picture?: Asset;
  voice?: Asset;
  words?: Word[];
}

interface TimedShot extends Footage {
  start: Ticks;
  duration: Ticks;
}

const FRAME = frameLength(FILM_RATE);
const frames = (amount: number): Ticks => amount * FRAME;
const [LEAD_IN, LEAD_OUT, DISSOLVE, MIN_LENGTH] = [frames(6), frames(3), frames(10), frames(12)];
const MUSIC_FADE = toTicks(1.5);

const spokenLength = (voice: Asset): Ticks => snap(voice.duration, FILM_RATE, Math.ceil);

/** A line that came out longer than planned lengthens its shot, and other shots give the time back. */
function layOut(footage: readonly Footage[]): TimedShot[] {
  const wanted = footage.map(({ shot }) => Math.round(toTicks(shot.seconds) / FRAME));
  const minimums = footage.map(({ voice }) => (voice ? LEAD_IN + spokenLength(voice) + LEAD_OUT : MIN_LENGTH) / FRAME);
  const total = sum(wanted);
  const lengths = enforceMinimums(total, wanted, minimums);
  let end = 0;
  return footage.map((each, index) => {
    const [start, duration] = [end, frames(lengths[index] ?? 0)];
    end += duration;
    return { ...each, start, duration };
  });
}

const constant = (value: number) => [{ at: 0, value }];

function cameraMove(camera: Shot['camera'], duration: Ticks): MediaItem['keyframes'] {
  const travel = (from: number, to: number) => [...constant(from), { at: duration, value: to }];
  return {
    push: { scale: travel(1, 1.08) },
    pull: { scale: travel(1.08, 1) },
    left: { scale: constant(1.06), x: travel(-0.025, 0.025) },
    right: { scale: constant(1.06), x: travel(0.025, -0.025) },
    hold: { scale: travel(1, 1.02) },
  }[camera];
}

/** A clip that is shorter than its shot is slowed to fill it. */
function speedFor(clip: Asset, duration: Ticks): Pick<MediaItem, 'speed'> {
  const speed = Math.max(0.1, Math.floor((1000 * clip.duration) / duration) / 1000);
  return clip.duration >= duration ? {} : { speed };
}

function pictureItem({ number, shot, picture, start, duration }: TimedShot): MediaItem {
  const dissolves = shot.transition === 'dissolve' && start > 0 && duration >= 3 * DISSOLVE;
  const item = {
    id: `shot-${number}`,
    name: `Shot ${number}`,
    asset: picture?.id ?? 'unmade',
    start,
    duration,
    ...({ sourceStart: 0, fit: 'cover' } as const),
    ...(dissolves && { transition: { kind: 'dissolve' as const, duration: DISSOLVE } }),
  };
  if (picture?.kind === 'video') return { ...item, kind: 'video', muted: true, ...speedFor(picture, duration) };
  return { ...item, kind: 'image', keyframes: cameraMove(shot.camera, duration) };
}

function narrationItem({ number, voice, start }: TimedShot): MediaItem[] {
  if (!voice) return [];
  const names = { id: `narration-${number}`, name: `Narration ${number}`, asset: voice.id };
  return [{ ...names, kind: 'audio', start: start + LEAD_IN, duration: spokenLength(voice), sourceStart: 0 }];
}

function titleItem({ brand, tier, about }: FilmBrief, { number, shot, start, duration }: TimedShot): TextItem[] {
  if (!shot.title) return [];
  const onCard = tier === 'draft' && !shot.asset;
  const palette = brand.colours?.length ? paletteFor(about, brand.colours) : undefined;
  const style: TextItem['style'] = {
    role: 'title',
    position: 'centre',
    size: shot.title.length <= 16 ? 1.25 : shot.title.length <= 36 ? 1 : 0.7,
    ...(palette && (onCard ? { colour: palette.accent } : { background: palette.mid })),
    ...(brand.font && { font: brand.font }),
  };
  // The title starts after the dissolve, so that it never lies over the shot before.
  const wait = start > 0 && duration >= 3 * DISSOLVE ? DISSOLVE : 0;
  const keyframes = wait ? { opacity: [...constant(0), { at: frames(6), value: 1 }] } : undefined;
  const timing = { start: start + wait, duration: duration - wait, keyframes };
  return [{ id: `title-${number}`, kind: 'text', name: `Title ${number}`, text: shot.title, style, ...timing }];
}

const lettersOf = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** A shot's captions depend on that shot alone, so it can be encoded before the others are made. */
function captionsOf(brief: FilmBrief, canvas: Timeline, { number, shot, voice, words, start, duration }: TimedShot) {
  const onScreen = shot.title || (brief.tier === 'draft' && !shot.asset ? shot.prompt : '');
  const said = wordsOf(shot);
  if (!said || lettersOf(onScreen) === lettersOf(said) || (voice && !brief.captions)) return [];
  const spoken = words ?? spreadEvenly(splitWords(said), { start: 0, end: voice?.duration ?? duration - LEAD_IN });
  let made = 0;
  const style = { ...CAPTION_STYLE, ...(brief.brand.font && { font: brief.brand.font }) };
  const blank = pictureItem({ number, shot, start: 0, duration: duration - LEAD_IN });
  const alone = { ...canvas, tracks: canvas.tracks.map((track) => ({ ...track, items: [blank] })) };
  const items = captionItems([spoken], alone, () => `caption-${number}-${++made}`, style);
  return items.map((item) => ({ ...item, start: start + LEAD_IN + item.start }));
}

function logoItem({ width, height }: FilmBrief, logo: Asset, duration: Ticks): MediaItem {
  const { picture = { width, height } } = logo;
  const unit = Math.min(width, height) / 100;
  const wanted = Math.min((24 * unit) / picture.width, (11 * unit) / picture.height);
  const scale = wanted / Math.min(width / picture.width, height / picture.height);
  const x = 0.5 - (4 * unit + (picture.width * wanted) / 2) / width;
  const y = (4 * unit + (picture.height * wanted) / 2) / height - 0.5;
  const keyframes = { scale: constant(scale), x: constant(x), y: constant(y) };
  return { id: 'logo', kind: 'image', name: 'Logo', asset: logo.id, start: 0, duration, sourceStart: 0, keyframes };
}

/** Repeats to the end of the film, under the narration, and fades out. */
function musicItems(music: Asset, total: Ticks, narrated: boolean): MediaItem[] {
  const length = Math.max(FRAME, snap(music.duration, FILM_RATE, Math.floor));
  // A last repeat that would only be a blip is left out.
  const repeats = Math.max(1, Math.ceil((total - MUSIC_FADE) / length));
  return Array.from({ length: repeats }, (_, index) => {
    const [start, duration] = [index * length, Math.min(length, total - index * length)];
    const gain = [
      { at: Math.max(0, duration - MUSIC_FADE), value: 1 },
      { at: duration, value: 0 },
    ];
    return {
      id: `music-${index + 1}`,
      name: 'Music',
      asset: music.id,
      start,
      duration,
      sourceStart: 0,
      kind: 'audio',
      ...(narrated && { volume: 0.7, effects: [{ type: 'duck' as const }] }),
      ...(index === repeats - 1 && { keyframes: { gain } }),
    };
  });
}

/** Lays a film out as an ordinary timeline, which any tool can then edit. */
export function assemble(
  brief: FilmBrief,
  footage: readonly Footage[],
  extras: { music?: Asset; logo?: Asset },
): Timeline {
  const canvas = { ...EMPTY_TIMELINE, width: brief.width, height: brief.height, fps: FILM_RATE };
  const placed = layOut(footage);
  const total = sum(placed, ({ duration }) => duration);
  const narration = placed.flatMap(narrationItem);
  const track = (id: string, kind: Track['kind'], name: string, items: Item[]) =>
    items.length ? [{ id, kind, name, items }] : [];
  const titles = placed.flatMap((each) => titleItem(brief, each));
  const captions = placed.flatMap((each) => captionsOf(brief, canvas, each));
  const tracks = [
    ...track(MAIN_TRACK, 'video', 'Main', placed.map(pictureItem)),
    ...track('logo', 'video', 'Logo', extras.logo ? [logoItem(brief, extras.logo, total)] : []),
    ...track('titles', 'text', 'Titles', titles),
    ...track('captions', 'text', 'Captions', captions),
    ...track('narration', 'audio', 'Narration', narration),
    ...track('music', 'audio', 'Music', extras.music ? musicItems(extras.music, total, narration.length > 0) : []),
  ];
  return { ...canvas, tracks };
}

/** Replaces one picture in a film's timeline, keeping any edits. */
export function withPictureSwapped(timeline: Timeline, old: string, picture: Asset): Timeline {
  const swap = (item: Item): Item => {
    if (!isMedia(item) || item.asset !== old) return item;
    if (picture.kind !== 'video') return { ...item, kind: 'image', asset: picture.id };
    const fits = item.sourceStart + item.duration * (item.speed ?? 1) <= picture.duration;
    const refitted = fits ? {} : { sourceStart: 0, speed: undefined, ...speedFor(picture, item.duration) };
    return { ...item, kind: 'video', asset: picture.id, ...refitted };
  };
  return { ...timeline, tracks: timeline.tracks.map((track) => ({ ...track, items: track.items.map(swap) })) };
}
