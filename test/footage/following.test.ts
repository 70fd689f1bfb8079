import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hashOf } from '../../domain/hash.ts';
import { analysisKey } from '../../domain/planning/rehearsal-state.ts';
import { frameLength, toSeconds, toTicks } from '../../domain/time.ts';
import { applyCommands, command } from '../../domain/timeline/commands.ts';
import { durationOf, EMPTY_TIMELINE, endOf, isCaption, itemsOf } from '../../domain/timeline/timeline.ts';
import { assetOf, contextOf, itemOf, play, timelineOf } from '../support/rehearsal.ts';

/** Four words to a sentence, each 0.4 s long, one every half second, with a second's pause between sentences. */
const wordsOf = (script) =>
  script.split(' ').map((text, index) => {
    const start = index / 2 + Math.floor(index / 4);
    return { text, start: toTicks(start), end: toTicks(start + 0.4) };
  });
const SPEECH = {
  'talk.mp4': wordsOf('We bake the bread. Then the the rolls. They sell by noon. We bake the bread.'),
  'reply.mp4': wordsOf('Do you bake rye? I like it warm.'),
};
const analyses = new Map(
  Object.entries(SPEECH).flatMap(([asset, words]) => [
    [analysisKey({ asset, kind: 'transcript' }), { words }],
    [analysisKey({ asset, kind: 'pauses' }), { sound: words, signal: words }],
    [analysisKey({ asset, kind: 'faces' }), { samples: [] }],
  ]),
);

const call = (tool, input = {}) => ({ tool, input });
const nth = (kind, at) => ({ by: 'position', kind, from: at, to: at });
const CAPTION = call('footage.captions');
const cut = (fromSeconds, toSeconds, more = {}) => call('timeline.cut', { fromSeconds, toSeconds, ...more });
const split = (atSeconds) => call('timeline.split', { atSeconds });
const toEnd = (at) => call('timeline.move', { target: nth('clip', at), to: 'end' });
const correct = (at, text) => call('timeline.editText', { target: nth('caption', at), text });

function edited(steps, timeline = timelineOf({ 'talk.mp4': 6 }), given = { analyses }) {
  const rehearsal = play(steps, contextOf('', { timeline, ...given }));
  expect(rehearsal.problems.map(({ refusal }) => refusal.message)).toEqual([]);
  return rehearsal;
}
const captionsIn = (timeline) =>
  itemsOf(timeline)
    .filter(isCaption)
    .sort((a, b) => a.start - b.start);
const shown = ({ after }) =>
  captionsIn(after).map((item) => [...[item.start, endOf(item)].map((at) => +toSeconds(at).toFixed(2)), item.text]);
const texts = (rehearsal) => shown(rehearsal).map(([, , text]) => text);

test('words that are cut leave their caption', () => {
  expect(shown(edited([CAPTION, cut(0.5, 1.5)]))).toEqual([
    [0, 1.2, 'We bread.'],
    [2, 4.2, 'Then the the rolls.'],
  ]);
  expect(texts(edited([CAPTION, cut(1.5, 4)]))).toEqual(['We bake the', 'the rolls.']);
});

test.each([
  ['a graded copy keeps', 6, 2],
  ['other footage loses', 9, 0],
])('a clip that is replaced with %s its captions', (_, seconds, captions) => {
  const replace = call('timeline.replace', { target: nth('clip', 1), source: { asset: 'new.mp4' } });
  const given = { analyses, refs: [assetOf('new.mp4', seconds)] };
  expect(texts(edited([CAPTION, replace], undefined, given))).toHaveLength(captions);
});

test('a gap that is left in a caption divides it', () => {
  expect(shown(edited([CAPTION, cut(0.5, 1.5, { leaveGap: true })])).slice(0, 2)).toEqual([
    [0, 0.4, 'We'],
    [1.5, 2.2, 'bread.'],
  ]);
});

test('each half of a caption goes with its half of a clip, and a split alone changes none', () => {
  expect(edited([CAPTION, split(1)]).steps[1].diff).toMatchObject({ trimmed: ['talk'], added: [expect.any(String)] });
  expect(shown(edited([CAPTION, split(1), toEnd(1)]))).toEqual([
    [0, 1.2, 'the bread.'],
    [2, 4.2, 'Then the the rolls.'],
    [5, 5.9, 'We bake'],
  ]);
});

test('a word is kept whole when a clip is split in the middle of it and one half is sped up', () => {
  const faster = call('timeline.speed', { target: nth('clip', 1), factor: 4 });
  expect(texts(edited([CAPTION, split(0.74), faster]))[0]).toBe('We bake the bread.');
});

test('a caption that is itself split shares out its words', () => {
  const halve = call('timeline.split', { target: nth('caption', 1), atSeconds: 1 });
  expect(texts(edited([CAPTION, halve]))).toEqual(['We bake', 'the bread.', 'Then the the rolls.']);
});

test.each([
  ['a changed word', 'We BAKED the bread!', cut(1, 1.5), 'We BAKED bread!'],
  ['a changed word that is cut', 'We make the bread.', cut(0.5, 1), 'We the bread.'],
  ['an added word', 'We bake all the bread.', cut(0, 0.5), 'bake all the bread.'],
  ['a word taken out', 'We bake bread.', cut(0, 0.5), 'bake bread.'],
  ['a line break', 'We bake\nthe bread.', cut(0.5, 1), 'We\nthe bread.'],
  ['a translation', 'Nosotros horneamos el pan.', cut(1, 2), 'Nosotros horneamos'],
])('a correction outlasts a cut: %s', (_, text, step, left) => {
  expect(texts(edited([CAPTION, correct(1, text), step]))[0]).toBe(left);
});

test('a caption that a person deleted stays deleted, and one that they delayed stays late', () => {
  const remove = call('timeline.delete', { target: nth('caption', 1) });
  const delay = call('timeline.move', { target: nth('caption', 1), to: 'later', amount: 0.5 });
  expect(shown(edited([CAPTION, remove, delay, cut(3.5, 4)]))).toEqual([[3.5, 5.2, 'Then the rolls.']]);
});

test('words that a longer clip brings back are captioned in the same style', () => {
  const lengthen = call('timeline.duration', { target: nth('clip', 1), seconds: 6 });
  const { after } = edited([call('footage.captions', { colour: '#ffff00' }), cut(3.5, 6), lengthen]);
  expect(texts({ after })).toEqual(['We bake the bread.', 'Then', 'the the rolls.']);
  expect(captionsIn(after).map(({ style }) => style.colour)).toEqual(Array(3).fill('#ffff00'));
});

test('captions stay with a narration when the pictures move, and go when it does', () => {
  const film = timelineOf({ 'a.png': 3, 'b.png': 3 }, { ...itemOf('talk.mp4', 0, 6), kind: 'audio' });
  expect(shown(edited([CAPTION, toEnd(1)], film))).toEqual(shown(edited([CAPTION], film)));
  expect(shown(edited([CAPTION, call('timeline.delete', { target: nth('audio', 1) })], film))).toEqual([]);
});

test('a muted clip keeps its captions, and they still follow it', () => {
  expect(texts(edited([CAPTION, call('timeline.mute'), cut(0, 1)]))[0]).toBe('the bread.');
});

test('a caption that moves to where a title is leaves the title alone', () => {
  const title = call('timeline.text', { text: 'Bakery', at: 5.3, seconds: 0.6 });
  const { after } = edited([CAPTION, title, split(1), toEnd(1)]);
  expect(texts({ after }).at(-1)).toBe('We bake');
  expect(itemsOf(after).find(({ text }) => text === 'Bakery')).toMatchObject({ start: toTicks(5.3) });
});

test('with no transcript, a caption’s words are taken to be said evenly', () => {
  const caption = { ...itemOf('one two six ten', 0, 4), style: { role: 'caption', position: 'bottom' } };
  expect(shown(edited([cut(1, 2)], timelineOf({ 'other.mp4': 6 }, caption), {}))).toEqual([[0, 3, 'one six ten']]);
});

test('a short shows only the words that are in it', () => {
  const joined = [CAPTION, call('timeline.duration', { target: nth('caption', 1), seconds: 3 })];
  const { steps } = edited([...joined, call('footage.shorts', { count: 2, ranking: 'speech' })]);
  const shorts = steps[2].effect.offshoots.map(({ commands }) => applyCommands(EMPTY_TIMELINE, commands));
  expect(shorts.map((after) => texts({ after }))).toEqual([['We bake the bread.'], ['Then the the rolls.']]);
});

test('an edit that cuts no word adds no command, so cards that were made before keep their digests', () => {
  const { steps } = edited([CAPTION, cut(2.4, 2.8)]);
  expect(steps[1].effect.commands.map(({ type }) => type)).toEqual(['cut']);
  expect(Object.keys(captionsIn(steps[0].after)[0]).sort().join()).toBe('duration,id,kind,name,start,style,text');
});

test('after any sequence of edits, the captions are the words still heard, as corrected, when they are heard', () => {
  const one = (...values) => fc.constantFrom(...values);
  const seconds = fc.integer({ min: 1, max: 1500 }).map((hundredths) => hundredths / 100);
  const clip = one(1, 2, 3, -2, -1).map((at) => nth('clip', at));
  const scope = fc.option(clip, { nil: undefined, freq: 2 });
  const any = (tool, input) => fc.record({ tool: fc.constant(tool), input: fc.record(input) });
  const leaveGap = fc.boolean();
  const words = fc.record({ says: one('the', 'bake', 'the bread', 'sell by', 'I'), which: one(1, -1, 'every') });
  const step = fc.oneof(
    fc.tuple(seconds, seconds, scope, leaveGap).map(([from, length, target, leaveGap]) => {
      return cut(from, from + length / 5, { target, leaveGap });
    }),
    any('timeline.trim', { target: scope, how: one('dropStart', 'dropEnd'), seconds: one(0.3, 0.7, 1.25), leaveGap }),
    any('timeline.split', { atSeconds: seconds }),
    any('timeline.split', { target: clip, parts: one(2, 3, 7) }),
    any('timeline.delete', { target: clip, leaveGap }),
    any('timeline.move', { target: clip, to: one('start', 'end', 'later'), amount: seconds }),
    any('timeline.move', { target: one({ by: 'all', kind: 'clip' }), to: one('reverse') }),
    any('timeline.speed', { target: scope, factor: one(0.25, 0.5, 1, 1.3, 2, 3) }),
    any('timeline.duration', { target: clip, seconds: one(0.8, 2, 4.5), edge: one('start', 'end') }),
    any('timeline.add', { source: one({ asset: 'logo.png' }), at: seconds, seconds: one(0.2, 2) }),
    any('timeline.frameRate', { fps: one(25, 29.97, 60) }),
    any('footage.silences', {}),
    any('transcript.cut', { words: fc.array(words, { minLength: 1, maxLength: 2 }) }),
    any('transcript.keep', {
      words: one([{ says: 'bake', which: 1, through: 'warm' }], [{ says: 'the', which: 'every', sentence: true }]),
    }),
    any('transcript.retakes', {}),
    any('transcript.fillers', { also: one(['then'], ['like', 'by']) }),
  );

  const captioned = edited([CAPTION, correct(3, 'They sell by NINE.')], timelineOf({ 'talk.mp4': 12, 'reply.mp4': 6 }));
  // Every plan here is rehearsed as the same run, and would derive the same ids.
  const start = JSON.parse(JSON.stringify(captioned.after).replace(/"(item|track)_/g, '"first_$1_'));
  /** Worked out from the clips alone. A word is heard if its middle is, or falls in less than a frame that a join skips. */
  const heardIn = ({ tracks: [{ items }], fps }) =>
    items.flatMap(({ asset, start: at, duration, sourceStart, speed = 1 }, index) => {
      const [next, played] = [items[index + 1], Math.round(duration * speed)];
      const skipped =
        next?.asset === asset && next.start === at + duration ? next.sourceStart - sourceStart - played : 0;
      const length = played + (Math.abs(skipped) < speed * frameLength(fps) ? skipped : 0);
      return (SPEECH[asset] ?? []).flatMap(({ text, start: from, end: to }) => {
        const into = (from + to) / 2 - sourceStart;
        return into >= 0 && into < length ? { text, asset, at: at + into / speed } : [];
      });
    });

  let checked = 0;
  fc.assert(
    fc.property(fc.array(step, { minLength: 3, maxLength: 12 }), (plan) => {
      const { steps, after: last } = play(plan, contextOf('', { timeline: start, analyses }));
      let correctionStands = true;
      for (const { before, after } of steps) {
        const heard = heardIn(after);
        const words = captionsIn(after).flatMap((caption) =>
          caption.text.split(/\s/).map((text) => ({ text, caption })),
        );
        // Words that come back are captioned as transcribed, and only while their recording has captions left.
        const earlier = heardIn(before);
        if (heard.some(({ asset }) => !earlier.some((word) => word.asset === asset))) break;
        const noons = (some) => some.filter(({ text }) => text === 'noon.').length;
        correctionStands &&= noons(heard) <= noons(earlier);
        const spelt = ({ text }) => (correctionStands ? text : text.replace('noon', 'NINE'));
        expect(words.map(spelt)).toEqual(heard.map(({ text }) => text.replace('noon', 'NINE')));
        const slack = 2 * frameLength(before.fps) + frameLength(after.fps);
        const late = heard.filter(({ at }, index) => {
          const { caption } = words[index];
          return at < caption.start - slack || at > endOf(caption) + slack;
        });
        expect(late).toEqual([]);
        expect(durationOf(after)).toBe(durationOf({ tracks: after.tracks.slice(0, 1) }));
        checked++;
      }
      const stored = JSON.parse(JSON.stringify(steps.flatMap(({ effect }) => effect.commands)));
      expect(hashOf(applyCommands(start, command.array().parse(stored)))).toBe(hashOf(last));
    }),
    { seed: 21, numRuns: 150 },
  );
  expect(checked).toBeGreaterThan(500);
});
