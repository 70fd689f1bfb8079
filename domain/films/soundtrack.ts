import { splitAfter } from '../lists.ts';
import type { Asset } from '../projects/asset.ts';
import { type Range, type Ticks, toTicks } from '../time.ts';
import { endOf, type MediaItem, type Track } from '../timeline/timeline.ts';
import { isNarrator } from './board.ts';
import { cueLines, downToFrame, FRAME, type TimedShot, upToFrame } from './layout.ts';

export const MUSIC_FADE = toTicks(1.5);
export const AMBIENCE_FADE = toTicks(0.25);

/** Plays at a volume, and lower still while anyone speaks. */
export const underSpeech = (volume: number): Pick<MediaItem, 'volume' | 'effects'> => ({
  volume,
  effects: [{ type: 'duck' }],
});

const sound = (id: string, name: string, { id: asset }: Asset, start: Ticks, duration: Ticks): MediaItem => ({
  ...{ id, name, asset, start, duration },
  kind: 'audio',
  sourceStart: 0,
});

function speechItems(timed: TimedShot): MediaItem[] {
  const { number } = timed;
  return cueLines(timed).flatMap(({ line: { speaker }, voice, start, duration }, index) => {
    if (!voice) return [];
    const [id, name] =
      isNarrator(speaker) && index === 0
        ? [`narration-${number}`, `Narration ${number}`]
        : [`line-${number}-${index + 1}`, `Line ${number}.${index + 1}`];
    return sound(id, name, voice.asset, timed.start + start, duration);
  });
}

/** Repeats to fill a range, and fades out. A last repeat that would be no longer than the fade is left out. */
export function looped(id: string, name: string, asset: Asset, { start, end }: Range, fade: Ticks): MediaItem[] {
  const length = Math.max(FRAME, downToFrame(asset.duration));
  const repeats = Math.max(1, Math.ceil((end - start - fade) / length));
  return Array.from({ length: repeats }, (_, index) => {
    const from = start + index * length;
    const item = sound(`${id}-${index + 1}`, name, asset, from, Math.min(length, end - from));
    const gain = [
      { at: Math.max(0, item.duration - fade), value: 1 },
      { at: item.duration, value: 0 },
    ];
    return index === repeats - 1 ? { ...item, keyframes: { gain } } : item;
  });
}

/** A scene's ambience runs on across its cuts. */
function ambienceItems(shots: TimedShot[]): MediaItem[] {
  return splitAfter(shots, (one, next) => one.ambience?.id !== next.ambience?.id).flatMap((run) => {
    const [first, last] = [run[0], run.at(-1)];
    if (!first?.ambience || !last) return [];
    const range = { start: first.start, end: last.start + last.duration };
    return looped(`ambience-${first.number}`, 'Ambience', first.ambience, range, AMBIENCE_FADE);
  });
}

/** Effects that sound at once go on tracks of their own. */
function effectLanes(shots: TimedShot[]): MediaItem[][] {
  const items = shots.flatMap(({ number, start, duration, effects = [] }) =>
    effects.map(({ asset, at }, index) => {
      const length = Math.min(upToFrame(asset.duration), duration - at);
      return sound(`sound-${number}-${index + 1}`, `Sound ${number}.${index + 1}`, asset, start + at, length);
    }),
  );
  const lanes: MediaItem[][] = [];
  for (const item of items.toSorted((a, b) => a.start - b.start)) {
    const free = lanes.find((lane) => endOf(lane.at(-1) as MediaItem) <= item.start);
    if (free) free.push(item);
    else lanes.push([item]);
  }
  return lanes;
}

/** All speech shares one track, where the mixer brings the voices level with each other. The rest is ducked under it. */
export function soundTracks(shots: TimedShot[], total: Ticks, music?: Asset): Track[] {
  const speech = shots.flatMap(speechItems);
  const hasDialogue = shots.some(({ shot }) => shot.lines.some(({ speaker }) => !isNarrator(speaker)));
  const hasSpeech = speech.length > 0 || shots.some(({ shot, playsWhole }) => playsWhole && shot.lines.length > 0);
  const track = (id: string, name: string, items: MediaItem[], level?: ReturnType<typeof underSpeech>): Track[] =>
    items.length ? [{ id, kind: 'audio', name, items: items.map((item) => ({ ...item, ...level })) }] : [];
  const tune = music ? looped('music', 'Music', music, { start: 0, end: total }, MUSIC_FADE) : [];
  return [
    ...track('narration', hasDialogue ? 'Dialogue' : 'Narration', speech),
    ...effectLanes(shots).flatMap((lane, index) => track(`sounds-${index + 1}`, 'Sounds', lane, underSpeech(0.9))),
    ...track('ambience', 'Ambience', ambienceItems(shots), underSpeech(0.4)),
    ...track('music', 'Music', tune, hasSpeech ? underSpeech(0.7) : undefined),
  ];
}
