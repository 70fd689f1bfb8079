import { afterAll, expect, inject, test } from 'vitest';
import { toSeconds, toTicks } from '../../domain/time.ts';
import { mainItems } from '../../domain/timeline/timeline.ts';
import { cameraPath } from '../../domain/tools/footage/camera.ts';
import { openMediaKit } from '../support/media.ts';
import { faceAt, openCuttingRoom } from './cutting-room.ts';

const kit = openMediaKit(inject('settings').programs);
afterAll(kit.close);

const face = (x, size = 0.1) => ({ x, y: 0.4, size });
/** One entry for each half second: the faces seen then. */
const pathOf = (seen) =>
  cameraPath(
    seen.map((faces, index) => ({ at: toTicks(index / 2), faces })),
    { x: 0.3, y: 1 },
    'x',
  );
const placesOf = (seen) => [...new Set(pathOf(seen).map(({ value }) => value))];
const times = (amount, faces) => Array(amount).fill(faces);

test('the camera holds still for a fidget, a glance away and a false sighting', () => {
  const fidget = [0.7, 0.71, 0.69, 0.72, 0.7].map((x) => [face(x)]);
  expect(placesOf([...fidget, [], [], [face(0.2)], [], ...fidget])).toEqual([0.7]);
});

test('the camera glides back to the centre when the face has left', () => {
  const places = placesOf([...times(6, [face(0.8)]), ...times(20, [])]);
  expect(places[0]).toBeCloseTo(0.8, 1);
  expect(places.at(-1)).toBeCloseTo(0.5, 1);
  expect(Math.max(...places.slice(1).map((place, index) => places[index] - place))).toBeLessThan(0.1);
});

test('two people share the frame if they fit, and otherwise the camera keeps to one', () => {
  expect(placesOf(times(4, [face(0.6), face(0.76)]))).toEqual([0.68]);
  expect(placesOf([0.11, 0.09, 0.11, 0.09].map((size) => [face(0.2, size), face(0.8)]))).toEqual([0.2]);
});

test('a cut between shots moves the camera on that frame, with no glide', async () => {
  const room = openCuttingRoom(kit);
  const filter = `${faceAt('if(lt(t,1.25),70,250)')},drawbox=0:0:160:180:black:fill:enable='gte(t,1.25)'`;
  await room.add(await kit.video('cut.mp4', { seconds: 2.5, fps: 10, filter, sound: false }));
  expect((await room.run('reframe')).change).toBe('Reframe to 180×320, following the face');

  const curve = mainItems(room.timeline)[0].keyframes.focusX;
  const jump = curve.findIndex(({ value }) => value > 0.5);
  expect(curve[jump - 1]).toMatchObject({ easing: 'hold', value: expect.closeTo(70 / 320, 1) });
  expect(curve[jump].value).toBeCloseTo(250 / 320, 1);
  expect(toSeconds(curve[jump].at)).toBeCloseTo(1.29, 2);
});

test('a picture with no face is cropped about its centre', async () => {
  const room = openCuttingRoom(kit);
  await room.add(await kit.video('pattern.mp4'));
  await room.add(await kit.image('still.png'));
  expect((await room.run('reframe', { aspect: '1:1' })).change).toBe('Reframe to 180×180, centred');
  expect(mainItems(room.timeline).map(({ fit, keyframes }) => [fit, keyframes])).toEqual(
    times(2, ['cover', undefined]),
  );
});
