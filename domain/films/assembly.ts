import { sum } from 'd3-array';
import type { Asset } from '../projects/asset.ts';
import type { Ticks } from '../time.ts';
import {
  EMPTY_TIMELINE,
  type Item,
  MAIN_TRACK,
  type MediaItem,
  type TextItem,
  type Timeline,
  type Track,
} from '../timeline/timeline.ts';
import { type BoardHead, hasTextOnTop, type Shot } from './board.ts';
import { FILM_RATE, type FilmBrief } from './brief.ts';
import { captionsOf } from './captions.ts';
import { clipSpeed, type Footage, frames, layOutShots, type TimedShot } from './layout.ts';
import { paletteFor } from './palette.ts';
import { isOwnClip } from './pieces.ts';
import { soundTracks, underSpeech } from './soundtrack.ts';
import { speaksInClip } from './speech.ts';

const DISSOLVE = frames(10);

/** A design is laid out when it is rendered, so a title suits whatever shape the film is given. */
const TITLE_DESIGN: TextItem['style']['design'] = {
  align: 'centre',
  rows: [{ size: 0.1, colour: '#ffffff', bold: true, typeface: 'grotesque', gap: 0 }],
};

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

/** A draft's card pans where its shot would zoom, which takes a third off the time to render it. */
function cameraOf({ tier }: FilmBrief, { number, shot }: TimedShot): Shot['camera'] {
  if (tier !== 'draft' || shot.asset || shot.camera === 'left' || shot.camera === 'right') return shot.camera;
  return number % 2 ? 'left' : 'right';
}

function speedFor(clip: Asset, duration: Ticks, playsToEnd?: boolean): Pick<MediaItem, 'speed'> {
  const speed = clipSpeed(clip, duration, playsToEnd);
  return speed === 1 ? {} : { speed };
}

/** Sound that came with a generated clip is heard. A lip-synced clip's is a copy of the lines, which have their own track. */
function clipSound(brief: FilmBrief, { shot, picture, lipSynced, muted }: Footage): Partial<MediaItem> {
  if (!picture?.sound || lipSynced || muted || isOwnClip(brief, shot)) return { muted: true };
  return speaksInClip(brief, shot) ? {} : underSpeech(0.8);
}

function pictureItem(brief: FilmBrief, timed: TimedShot): MediaItem {
  const { number, shot, picture, playsToEnd, start, duration } = timed;
  const joined = shot.continues && picture?.kind === 'video';
  const dissolves = shot.transition === 'dissolve' && !joined && start > 0 && duration >= 3 * DISSOLVE;
  const item = {
    id: `shot-${number}`,
    name: `Shot ${number}`,
    asset: picture?.id ?? 'unmade',
    start,
    duration,
    ...({ sourceStart: 0, fit: 'cover' } as const),
    ...(dissolves && { transition: { kind: 'dissolve' as const, duration: DISSOLVE } }),
  };
  if (picture?.kind === 'video')
    return { ...item, kind: 'video', ...clipSound(brief, timed), ...speedFor(picture, duration, playsToEnd) };
  return { ...item, kind: 'image', keyframes: cameraMove(cameraOf(brief, timed), duration) };
}

function titleItem({ brand, tier, about }: FilmBrief, { number, shot, start, duration }: TimedShot): TextItem[] {
  if (!shot.title) return [];
  const onCard = tier === 'draft' && !shot.asset;
  const palette = brand.colours?.length ? paletteFor(about, brand.colours) : undefined;
  const style: TextItem['style'] = {
    role: 'title',
    position: 'centre',
    size: shot.title.length <= 16 ? 1.25 : shot.title.length <= 36 ? 1 : 0.7,
    design: TITLE_DESIGN,
    ...(palette && (onCard ? { colour: palette.accent } : { background: palette.mid })),
    ...(brand.font && { font: brand.font }),
  };
  // The title starts after the dissolve, so that it never lies over the shot before.
  const wait = start > 0 && duration >= 3 * DISSOLVE ? DISSOLVE : 0;
  const keyframes = wait ? { opacity: [...constant(0), { at: frames(6), value: 1 }] } : undefined;
  const timing = { start: start + wait, duration: duration - wait, keyframes };
  return [{ id: `title-${number}`, kind: 'text', name: `Title ${number}`, text: shot.title, style, ...timing }];
}

/** Smaller words over the picture. */
function onScreenTextItem(
  { brand, about, width, height }: FilmBrief,
  { number, shot, start, duration }: TimedShot,
): TextItem[] {
  if (!shot.onScreenText) return [];
  const style: TextItem['style'] = {
    role: 'label',
    position: hasTextOnTop(shot) ? 'top' : 'bottom',
    size: width > height && shot.onScreenText.length <= 40 ? 1.5 : 1.1,
    ...(brand.colours?.length && { background: paletteFor(about, brand.colours).mid }),
    ...(brand.font && { font: brand.font }),
  };
  return [
    { id: `text-${number}`, kind: 'text', name: `Text ${number}`, text: shot.onScreenText, style, start, duration },
  ];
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

/** Lays a film out as an ordinary timeline, which any tool can then edit. The canvas is the brief's. */
export function assemble(
  { brief, head }: { brief: FilmBrief; head: BoardHead },
  footage: readonly Footage[],
  extras: { music?: Asset; logo?: Asset },
): Timeline {
  const canvas = { ...EMPTY_TIMELINE, width: brief.width, height: brief.height, fps: FILM_RATE };
  const placed = layOutShots(footage);
  const total = sum(placed, ({ duration }) => duration);
  const track = (id: string, kind: Track['kind'], name: string, items: Item[]) =>
    items.length ? [{ id, kind, name, items }] : [];
  const pictures = placed.map((each) => pictureItem(brief, each));
  const titles = placed.flatMap((each) => titleItem(brief, each));
  const text = placed.flatMap((each) => onScreenTextItem(brief, each));
  const captions = placed.flatMap((each) => captionsOf(brief, head, canvas, each));
  const tracks = [
    ...track(MAIN_TRACK, 'video', 'Main', pictures),
    ...track('logo', 'video', 'Logo', extras.logo ? [logoItem(brief, extras.logo, total)] : []),
    ...track('titles', 'text', 'Titles', titles),
    ...track('text', 'text', 'On-screen text', text),
    ...track('captions', 'text', 'Captions', captions),
    ...soundTracks(placed, total, extras.music),
  ];
  return { ...canvas, tracks };
}
