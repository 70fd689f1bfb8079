import { expect, test } from 'vitest';
import { toFrames, toTicks } from '../../domain/time.ts';
import { durationOf, easing, property, transition } from '../../domain/timeline/timeline.ts';
import { seeded } from '../support/seeded.ts';
import { clip, timelineOf, words } from '../support/timelines.ts';
import { counting, openCuttingRoom } from './cutting-room.ts';

const room = openCuttingRoom();
const sources = await Promise.all(
  [
    room.video('wide.mp4', { seconds: 6, size: '128x72' }),
    room.video('tall.mkv', { seconds: 6, size: '54x96', fps: 24, sound: false }),
    room.video('loop.gif', { seconds: 6, size: '32x32', fps: 5, sound: false }),
    room.image('photo.jpg', { size: '300x200' }),
    room.image('sliver.png', { size: '200x2', filter: 'format=rgba' }),
  ].map(room.keep),
);

function drawTracks(random) {
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const sometimes = (fields) => (random() < 0.35 ? fields : {});
  const keyframe = (at) => ({
    at: toTicks(at),
    value: pick([-1, 0, 0.01, 0.5, 1, 1, 1.2, 3]),
    easing: pick(easing.options),
  });
  const moves = () =>
    Object.fromEntries([0, 1].map(() => [pick(property.options), pick([[0], [0, 0.3], [-1, 0.5, 2]]).map(keyframe)]));
  const track = (make) => {
    let end = 0;
    return counting(0, pick([1, 3, 5])).map(() => {
      const [start, seconds] = [end + pick([0, 0, 0, 0.2]), pick([0.1, 0.2, 0.7, 1.5])];
      end = start + seconds;
      return make(start, seconds, { ...(random() < 0.6 && { keyframes: moves() }) });
    });
  };
  const media = (start, seconds, more) =>
    clip(pick(sources), start, seconds, {
      ...more,
      from: pick([0, 1.3, 4.5]),
      ...sometimes({ fit: 'cover' }),
      ...sometimes({ speed: pick([0.1, 0.7, 4]) }),
      ...sometimes({
        transition: { kind: pick(transition.shape.kind.options), duration: toTicks(pick([0.001, 0.1, 0.5, 9])) },
      }),
      ...sometimes({
        effects: [{ type: 'grade', brightness: pick([-1, 0.1]), contrast: 1.2, saturation: 0.5, warmth: -1 }],
      }),
    });
  return [
    ...counting(0, pick([1, 2, 3])).map(() => track(media)),
    track((start, seconds, more) => words('Hello', start, seconds, {}, more)),
  ];
}

test.each(counting(1, Number(process.env.RENDER_SEEDS ?? 6)))(
  'random timeline %i renders, frame for frame',
  async (seed) => {
    const tracks = drawTracks(seeded(seed));
    const canvas = {
      width: [96, 54][seed % 2],
      height: 54,
      fps: [
        { num: 10, den: 1 },
        { num: 30_000, den: 1001 },
        { num: 120, den: 1 },
      ][seed % 3],
    };
    const frames = toFrames(durationOf(timelineOf(tracks, canvas)), canvas.fps);
    expect(await room.frameCount(await room.render(tracks, { canvas }))).toBe(frames);
  },
);
