import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hashOf } from '../../domain/hash.ts';
import { compileSegment } from '../../domain/render/compile.ts';
import { expressionFor } from '../../domain/render/graph.ts';
import { segmentsOf } from '../../domain/render/segments.ts';
import { toFrames, toTicks } from '../../domain/time.ts';
import { durationOf } from '../../domain/timeline/timeline.ts';
import { inShape } from '../../domain/tools/timeline/reshape.ts';
import { clip, timelineOf } from '../support/timelines.ts';

const sources = ['a', 'b', 'c'].map((id) => ({
  id,
  name: id,
  file: `${id}.mp4`,
  kind: 'video',
  duration: toTicks(3600),
  picture: { width: 320, height: 180 },
}));
const assets = new Map(sources.map((asset) => [asset.id, asset]));

function stageOf(...tracks) {
  const laid = tracks.map((cuts) => {
    let start = 0;
    return cuts.map(({ source, frames, from, mix }) => {
      start += frames;
      const transition = mix ? { kind: 'dissolve', duration: toTicks(0.5) } : undefined;
      return clip(sources[source], (start - frames) / 30, frames / 30, { from: from / 30, transition });
    });
  });
  return { timeline: timelineOf(laid), assets, fonts: new Map(), textMatrix: 'bt709' };
}

const worksOf = (stage) => segmentsOf(stage).map((segment) => compileSegment([stage], segment).work);
const cut = fc.record({
  source: fc.nat(2),
  frames: fc.integer({ min: 1, max: 900 }),
  from: fc.nat(9000),
  mix: fc.boolean(),
});

test('segments cover every frame once, and none is long', () => {
  fc.assert(
    fc.property(fc.array(cut, { minLength: 1, maxLength: 30 }), fc.array(cut), (main, upper) => {
      const stage = stageOf(main, upper);
      const segments = segmentsOf(stage);
      const ends = segments.map(({ to }) => to);
      expect(segments.map(({ from }) => from)).toEqual([0, ...ends.slice(0, -1)]);
      expect(ends.at(-1)).toBe(toFrames(durationOf(stage.timeline), stage.timeline.fps));
      expect(Math.max(...segments.map(({ from, to }) => to - from))).toBeLessThan(45 * 30);
    }),
    { seed: 1 },
  );
});

test('deleting one of 300 one-second clips leaves nearly all of the segments as they were', () => {
  const cuts = Array.from({ length: 300 }, (_, index) => ({
    source: index % 3,
    frames: 30,
    from: (index * 7919) % 9000,
  }));
  const before = new Set(worksOf(stageOf(cuts)).map(hashOf));
  for (const deleted of [0, 7, 150]) {
    const fresh = worksOf(stageOf(cuts.toSpliced(deleted, 1))).filter((work) => !before.has(hashOf(work)));
    expect(fresh.reduce((sum, { frames }) => sum + frames, 0)).toBeLessThanOrEqual(20 * 30);
  }
});

test('a clip that is looped for four minutes has 16 seconds encoded', () => {
  const works = worksOf(stageOf(Array(30).fill({ source: 0, frames: 8 * 30, from: 0 })));
  expect([...new Map(works.map((work) => [hashOf(work), work.frames])).values()]).toEqual([16 * 30]);
});

test('hundreds of cuts along one source share a few decoders', () => {
  const works = worksOf(
    stageOf(Array.from({ length: 400 }, (_, index) => ({ source: 0, frames: 30, from: index * 45 }))),
  );
  expect(works.flatMap(({ inputs }) => inputs).length).toBeLessThanOrEqual(60);
});

test('a slide that stays up for 23 seconds has 8 of them encoded', () => {
  const slide = { ...sources[0], kind: 'image' };
  const stage = { ...stageOf([]), timeline: timelineOf([[clip(slide, 0, 23)]]), assets: new Map([[slide.id, slide]]) };
  const distinct = new Map(worksOf(stage).map((work) => [hashOf(work), work.frames]));
  expect([...distinct.values()]).toEqual([5 * 30, 3 * 30]);
});

test('shapes open each source no more often than one of them does', () => {
  const sharing = (cuts) => {
    const wide = stageOf(cuts);
    const tall = { ...wide, timeline: inShape(wide.timeline, '9:16') };
    for (const segment of segmentsOf(wide))
      expect(compileSegment([wide, tall], segment).work.inputs).toEqual(compileSegment([wide], segment).work.inputs);
  };
  fc.assert(fc.property(fc.array(cut, { minLength: 1, maxLength: 6 }), sharing), { seed: 1, numRuns: 20 });
});

test("a curve's expression gives each frame its value", () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: -999, max: 999 }), { minLength: 1, maxLength: 50 }), (values) => {
      const evaluate = new Function(
        'n',
        'pick',
        'lt',
        `return ${expressionFor(values, 'n', 0.1).replaceAll('if(', 'pick(')}`,
      );
      const at = (frame) =>
        evaluate(
          frame,
          (test, yes, no) => (test ? yes : no),
          (a, b) => a < b,
        );
      for (const [frame, value] of values.entries()) expect(Math.abs(at(frame) - value)).toBeLessThan(0.11);
    }),
    { seed: 1 },
  );
});
