import fc from 'fast-check';
import { expect, test } from 'vitest';
import { endOfStream, isSteady, JUMP_SECONDS, layOutClock, newClockReader } from '../../domain/projects/clock.ts';
import { newMotionMeter } from '../../domain/projects/motion.ts';

const STEP = 0.04;
const timesOf = (start, seconds, step = STEP) =>
  Array.from({ length: Math.round(seconds / step) }, (_, at) => start + at * step);
const packet = (stream, time) => ({ stream, pts: time, dts: time, seconds: STEP });
const both = (start, seconds) => timesOf(start, seconds).flatMap((time) => [packet(0, time), packet(1, time)]);

function layOut(packets) {
  const reader = newClockReader();
  for (const each of packets) reader.add(each);
  return layOutClock(reader.stretches, JUMP_SECONDS);
}

test('parts play one after another wherever their clocks start, with sound and picture moved alike', () => {
  const part = fc.record({
    start: fc.nat(900).map((hundreds) => 100 * hundreds),
    seconds: fc.integer({ min: 2, max: 8 }),
  });
  const holds = (parts) => {
    const placed = layOut(parts.flatMap(({ start, seconds }) => both(start, seconds)));
    const shifts = (stream) => placed.filter((each) => each.stream === stream).map(({ shift }) => shift);
    expect(shifts(1)).toEqual(shifts(0));
    const extra = endOfStream(placed, 0, true) - parts.reduce((sum, { seconds }) => sum + seconds, 0);
    expect(extra).toBeCloseTo(0.025 * (parts.length - 1), 3);
    expect(isSteady(placed, parts[0].start)).toBe(parts.length === 1);
  };
  fc.assert(fc.property(fc.array(part, { minLength: 1, maxLength: 6 }), holds), { seed: 22, numRuns: 60 });
});

test('a picture that waits while its sound goes on, and a short loss of signal, are no jumps', () => {
  const waits = both(0, 40).filter(({ stream, pts }) => stream === 1 || pts < 2 || pts > 35);
  expect(isSteady(layOut(waits), 0)).toBe(true);
  expect(isSteady(layOut([...both(0, 3), ...both(8, 3)]), 0)).toBe(true);
});

test('sound that is stored after its picture, on another clock, plays beside it', () => {
  const placed = layOut([
    ...timesOf(0, 5).map((time) => packet(0, time)),
    ...timesOf(1000, 5).map((time) => packet(1, time)),
  ]);
  expect(placed.map(({ start, shift }) => start + shift)).toEqual([0, 0]);
});

test.each([
  ['one packet far ahead', (time, at) => (at === 201 ? 9000 : time)],
  ['one packet far behind', (time, at) => (at === 201 ? 0 : time)],
  ['the sound alone set back for good', (time, at) => (at > 200 && at % 2 ? time - 50 : time)],
])('%s adds no length', (_, spoil) => {
  const placed = layOut(both(100, 10).map(({ stream, pts }, at) => packet(stream, spoil(pts, at))));
  expect([0, 1].map((stream) => endOfStream(placed, stream, true))).toEqual([
    expect.closeTo(10, 3),
    expect.closeTo(10, 3),
  ]);
});

test.each([
  ['a second of motion in minutes of a blinking cursor', [...timesOf(0, 120, 0.5), ...timesOf(120, 1, 1 / 60)], 60],
  ["a browser's jitter", timesOf(0, 20, 1 / 30).map((time, at) => time + 0.008 * Math.sin(at * at)), 30],
  ['a burst as the recorder starts', [...timesOf(0, 0.1, 0.005), ...timesOf(0.1, 10)], 25],
  ['frames stored out of order', timesOf(0, 4).map((_, at) => (at ^ 1) * STEP), 25],
])('the rate is that of the motion, with %s', (_, times, rate) => {
  const meter = newMotionMeter();
  for (const time of times) meter.add(time);
  expect(meter.rate()).toBeCloseTo(rate, 0);
});
