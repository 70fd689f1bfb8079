import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hashOf } from '../../domain/hash.ts';
import { frameLength, snap, toSeconds, toTicks } from '../../domain/time.ts';
import { applyCommands, command } from '../../domain/timeline/commands.ts';
import { durationOf, endOf, itemsOf, mainItems, timeline as timelineShape } from '../../domain/timeline/timeline.ts';
import { ask, assetOf, contextOf, itemOf, play, threeClips, timelineOf } from '../support/rehearsal.ts';

const spans = (items) =>
  items.map((item) => [item.name.replace(/\.\w+$/, ''), toSeconds(item.start), toSeconds(endOf(item))]);
const named = ({ after }, name) => itemsOf(after).filter((item) => item.name.startsWith(name));
const captionOf = (text, start, seconds) => ({
  ...itemOf(text, start, seconds),
  style: { role: 'caption', position: 'bottom' },
});

describe('any sequence of edits', () => {
  const seconds = fc.double({ min: 0.001, max: 12, noNaN: true });
  const one = (...values) => fc.constantFrom(...values);
  const place = fc.integer({ min: -3, max: 3 }).filter(Boolean);
  const target = fc.oneof(
    { weight: 3, arbitrary: place.map((at) => ({ by: 'position', kind: 'clip', from: at, to: at })) },
    { weight: 2, arbitrary: one('clip', 'audio', 'text', 'any').map((kind) => ({ by: 'all', kind })) },
  );
  const scope = fc.option(target, { nil: undefined, freq: 3 });
  const call = (tool, input) => fc.record({ tool: fc.constant(tool), input: fc.record(input) });
  const logo = fc.constant({ asset: 'logo.png' });

  const during = fc.oneof(
    fc.record({ by: one('time'), fromSeconds: seconds, toSeconds: seconds }),
    fc.record({ by: one('first', 'last'), seconds }),
  );

  const step = fc.oneof(
    call('timeline.speed', { target: scope, during, factor: one(0.3, 3) }),
    call('timeline.mute', { target: scope, during }),
    call('timeline.zoom', { target: scope, during, area: one('left', undefined) }),
    call('timeline.blur', { target: scope, during, area: one('topRight', undefined) }),
    call('timeline.freeze', { at: fc.oneof(seconds, one('start', 'end')), seconds }),
    call('timeline.freeze', { during }),
    call('timeline.cutaway', { source: logo, during }),
    call('timeline.trim', {
      target: scope,
      how: one('dropStart', 'dropEnd', 'dropBoth', 'keepStart', 'keepEnd'),
      seconds,
      leaveGap: fc.boolean(),
    }),
    call('timeline.cut', {
      target: scope,
      fromSeconds: seconds,
      toSeconds: seconds,
      range: one('remove', 'keep'),
      leaveGap: fc.boolean(),
    }),
    call('timeline.delete', { target, leaveGap: fc.boolean() }),
    call('timeline.split', { target, parts: fc.integer({ min: 2, max: 7 }) }),
    call('timeline.move', { target, to: one('start', 'end', 'reverse', 'later'), amount: seconds }),
    call('timeline.speed', { target: scope, factor: fc.double({ min: 0.25, max: 8, noNaN: true }) }),
    call('timeline.duration', { target, seconds, edge: one('start', 'end') }),
    call('timeline.add', { source: logo, at: seconds, seconds }),
    call('timeline.overlay', { source: logo, at: seconds }),
    call('timeline.text', { text: one('Hi'), at: seconds, seconds }),
    call('timeline.marker', { at: seconds }),
    call('timeline.frameRate', { fps: one(23.976, 25, 29.97, 60) }),
    call('timeline.resize', { aspect: one('9:16', '4:5', '21:9') }),
    call('timeline.transition', { seconds: seconds.filter((length) => length <= 10) }),
    call('timeline.grade', { target: scope, warmth: one(-1, 0.5) }),
    call('timeline.volume', { target: scope, level: one(0.5, 2), relative: fc.boolean() }),
    call('motion.fade', { target: scope, direction: one('in', 'out', 'both') }),
    ...['slide', 'pop', 'bounce', 'pulse', 'kenBurns'].map((name) => call(`motion.${name}`, { target })),
  );
  const plans = fc.array(step, { minLength: 1, maxLength: 8 });
  const holds = (promise) =>
    fc.assert(
      fc.property(plans, (steps) => promise(play(steps, contextOf('')))),
      { seed: 4, numRuns: 150 },
    );
  const stored = (value) => JSON.parse(JSON.stringify(value));

  test('gives, when its approved steps are applied, just what the card projected', () => {
    holds(({ steps, after }) => {
      const context = contextOf('');
      const approved = stored(steps.map((each) => each.step));
      const applied = play(approved, context);

      expect(applied.problems).toEqual([]);
      expect(hashOf(applied.after)).toBe(hashOf(after));
      expect(applied.steps.map(({ digest }) => digest)).toEqual(steps.map(({ digest }) => digest));
    });
  });

  test('replays from its stored commands to the same hash, and is undone by one more', () => {
    holds(({ steps, before, after }) => {
      const commands = stored(steps.flatMap(({ effect }) => effect.commands)).map((each) => command.parse(each));

      expect(hashOf(applyCommands(before, commands))).toBe(hashOf(after));
      expect(hashOf(applyCommands(after, [{ type: 'restore', timeline: stored(before) }]))).toBe(hashOf(threeClips()));
    });
  });

  test('leaves a valid timeline, with its keyframes in order and no clip running past its footage', () => {
    const footage = new Map(itemsOf(threeClips()).map((item) => [item.asset, item.duration]));
    holds(({ after, steps }) => {
      expect(timelineShape.safeParse(after).error).toBeUndefined();
      const slack =
        frameLength({ num: 23, den: 1 }) * steps.filter(({ step: { tool } }) => /frameRate|speed/.test(tool)).length;
      for (const item of itemsOf(after)) {
        for (const curve of Object.values(item.keyframes ?? {}))
          expect(curve).toEqual(curve.toSorted((a, b) => a.at - b.at));
        if (item.kind !== 'video' && item.kind !== 'audio') continue;
        expect(item.sourceStart + item.duration * (item.speed ?? 1)).toBeLessThanOrEqual(
          footage.get(item.asset) + 8 * slack + 1,
        );
      }
    });
  });

  test('opens no gap on the main track unless one was asked for', () => {
    holds(({ after, steps }) => {
      if (
        steps.some(
          ({ step: { input } }) => input.leaveGap || input.to === 'later' || (input.target?.ids.length > 1 && input.to),
        )
      )
        return;
      const clips = mainItems(after);
      expect(clips.map(({ start }) => start)).toEqual([0, ...clips.map(endOf)].slice(0, -1));
    });
  });
});

test('a length in seconds lands on the nearest frame at every rate', () => {
  fc.assert(
    fc.property(
      fc.constantFrom(23.976, 24, 25, 29.97, 59.94),
      fc.double({ min: 0.1, max: 30, noNaN: true }),
      (fps, seconds) => {
        const steps = [
          { tool: 'timeline.frameRate', input: { fps } },
          { tool: 'timeline.trim', input: { how: 'keepStart', seconds } },
        ];
        const { after } = play(steps, contextOf(''));

        expect(durationOf(after)).toBe(snap(toTicks(seconds), after.fps));
      },
    ),
    { seed: 4 },
  );
});

test('deleting a clip closes the gap on every track, and deleting a title moves nothing', () => {
  const closed = ask('delete the interview');
  expect([spans(mainItems(closed.after)), toSeconds(durationOf(closed.after))]).toEqual([
    [
      ['intro', 0, 5],
      ['beach', 5, 13],
    ],
    13,
  ]);

  expect(mainItems(ask('delete the title').after)).toEqual(mainItems(threeClips()));
});

test('in a project of sound alone, the sound closes up', () => {
  const outcome = ask('cut the first 2 seconds of the clip', {
    timeline: timelineOf({}, itemOf('podcast.mp3', 0, 10)),
  });

  expect(spans(itemsOf(outcome.after))).toEqual([['podcast', 0, 8]]);
});

test('captions, markers and music keep step with a change of speed', () => {
  const timeline = {
    ...timelineOf({ 'a.mp4': 10, 'b.mp4': 4 }, captionOf('Hello', 4, 2), itemOf('music.mp3', 0, 14)),
    markers: [6, 12].map((at) => ({ id: `m${at}`, at: toTicks(at), label: '' })),
  };
  const { after } = ask('speed up the first clip 2x', { timeline });

  expect(spans(itemsOf(after))).toEqual([
    ['a', 0, 5],
    ['b', 5, 9],
    ['Hello', 2, 3],
    ['music', 0, 9],
  ]);
  expect(after.markers.map(({ at }) => toSeconds(at))).toEqual([3, 7]);
});

test('captions go with a clip that is moved', () => {
  const timeline = timelineOf({ 'a.mp4': 10, 'b.mp4': 4 }, captionOf('Hello', 11, 2));

  expect(spans(named(ask('move the last clip to the start', { timeline }), 'Hello'))).toEqual([['Hello', 1, 3]]);
});

test('a picture put inside a clip splits it, and pushes the rest along', () => {
  expect(spans(mainItems(ask('insert logo.png at 0:02 for 1 second').after)).slice(0, 4)).toEqual([
    ['intro', 0, 2],
    ['logo', 2, 3],
    ['intro', 3, 6],
    ['interview', 6, 26],
  ]);
});

test('vertical fills the frame unless asked otherwise', () => {
  const fits = (request) => mainItems(ask(request).after).map(({ fit }) => fit);

  expect(ask('make it vertical').after).toMatchObject({ width: 1080, height: 1920 });
  expect([fits('make it vertical'), fits('make it vertical without cropping')]).toEqual([
    Array(3).fill('cover'),
    Array(3).fill(undefined),
  ]);
});

test('captions that no longer fit a narrower canvas are split', () => {
  const timeline = timelineOf(
    { 'a.mp4': 10 },
    captionOf('A long caption that fills both of the lines across a wide picture easily', 0, 6),
  );
  const captions = itemsOf(ask('make it vertical', { timeline }).after).slice(1);

  expect(captions.length).toBeGreaterThan(1);
  expect(captions.map(({ text }) => text).join(' ')).toBe(timeline.tracks[1].items[0].text);
});

test('the card tells one piece of a clip from another', () => {
  expect(ask('split the intro in half and delete the first clip').changes[1]).toBe(
    'Delete "intro.mp4" from 0 s to 2.5 s',
  );
});

test('the card gives the range that a cut or a trim takes, and says when it leaves a gap', () => {
  const rangeOf = (request) => Object.values(ask(request).steps[0].step.range).map(toSeconds);
  expect(rangeOf('cut from 2 to 6 seconds')).toEqual([2, 6]);
  expect(rangeOf('trim 1 second off the end of the intro')).toEqual([4, 5]);
  expect(ask('trim 1s off the start of the intro without closing the gap').changes[0]).toMatch(/, leaving a gap$/);
});

test('the card names the few clips that it would delete', () => {
  expect(ask('delete all but the first clip').changes).toEqual(['Delete 2 clips ("interview.mp4", "beach.mp4")']);
});

test('background music repeats to the end of the piece, and never lengthens it', () => {
  const steps = [
    { tool: 'generate.music', input: { prompt: 'calm', seconds: 20 } },
    { tool: 'timeline.add', input: { source: { step: 1 }, background: true } },
  ];
  const outcome = play(steps, contextOf(''));

  expect(spans(named(outcome, 'Music')).map((span) => span.slice(1))).toEqual([
    [0, 20],
    [20, 33],
  ]);
  expect(outcome.steps[1].step).toMatchObject({ chained: true, needs: [1] });
});

test('a fade of the whole piece runs across clips shorter than itself', () => {
  const { after } = ask('fade out over 2 seconds', { timeline: timelineOf({ 'a.mp4': 5, 'b.mp4': 0.5 }) });

  expect(
    mainItems(after).map(({ start, keyframes }) => keyframes.opacity.map(({ at }) => toSeconds(start + at))),
  ).toEqual(Array(2).fill([3.5, 5.5]));
});

test('undoing a setting by hand brings the hash back', () => {
  expect(hashOf(ask('mute the intro, then unmute it').after)).toBe(hashOf(threeClips()));
});

test.each([
  ['trim 9 seconds off the end of the beach', /only 8 s long/],
  ['cut from 0:30 to 0:50', /only 33 s long/],
  ['make the intro 9 seconds long', /only 5 s of footage/],
  ['set the frame rate to 37', /nearest is 30/],
  ['mute the title', /no sound in "Welcome"/],
  ["add the title 'Hi' at 2:00", /only 33 s long/],
  ['add a crossfade between the intro and the beach', /follow one another/],
  ["add a voiceover saying '你好'", /only English/],
])('"%s" is refused with the reason', (request, reason) => {
  expect(ask(request).blockers).toEqual([expect.stringMatching(reason)]);
});

test('a user can ask for mono, or choose among the audio tracks that a file has', () => {
  const track = (use) => ({ channels: 2, use });
  const sound = {
    channels: 2,
    sampleRate: 48_000,
    tracks: [track('heard'), track('alternative'), track('undecodable')],
  };
  const given = { timeline: timelineOf({ 'film.mp4': 4 }), refs: [{ ...assetOf('film.mp4', 4), sound }] };
  const effectsAfter = (request) => mainItems(ask(request, given).after)[0].effects;

  for (const request of ['make it mono', 'convert the sound to mono'])
    expect(effectsAfter(request)).toEqual([{ type: 'mono' }]);
  expect(effectsAfter('use only the second audio track')).toEqual([{ type: 'tracks', numbers: [2] }]);
  expect(effectsAfter('use audio tracks 1 and 2')).toEqual([{ type: 'tracks', numbers: [1, 2] }]);
  expect(ask('use audio track 3', given).blockers).toEqual([
    'There is no audio track 3 that can be played in "film.mp4".',
  ]);
  expect(ask('use audio track 2 and cut the silences', given).blockers[0]).toContain('plays audio track 2');
});
