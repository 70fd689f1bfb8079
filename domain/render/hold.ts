import { max } from 'd3-array';
import { frameLength } from '../time.ts';
import { freezeFrame } from '../timeline/freeze.ts';
import { endOf, isPicture, MAIN_TRACK, mainItems, type Timeline } from '../timeline/timeline.ts';
import type { SoundPlan } from './sound.ts';

/** The timeline as it is drawn: where sound goes on after the last picture, that picture holds until the sound ends. */
export function withPictureHeld(timeline: Timeline, { clips }: SoundPlan): Timeline {
  const last = mainItems(timeline).at(-1);
  const soundEnd = max(clips, ({ item }) => endOf(item)) ?? 0;
  if (!last || !isPicture(last) || soundEnd <= endOf(last)) return timeline;
  const start = endOf(last);
  // It looks as it does at its very end, so one that has faded out stays so.
  const held = freezeFrame(last, start - frameLength(timeline.fps), { start, end: soundEnd }, start);
  const tracks = timeline.tracks.map((track) =>
    track.id === MAIN_TRACK ? { ...track, items: [...track.items, held] } : track,
  );
  return { ...timeline, tracks };
}
