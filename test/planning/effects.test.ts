import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { proposeOffline } from '../../domain/offline-planner/planner.ts';
import { analysisKey } from '../../domain/planning/rehearsal-state.ts';
import { chapterText } from '../../domain/projects/chapters.ts';
import { placementAt, visibleIn } from '../../domain/render/geometry.ts';
import { planSound } from '../../domain/render/sound.ts';
import { spokenWordIn } from '../../domain/render/spoken-word.ts';
import { toSeconds, toTicks } from '../../domain/time.ts';
import { applyCommands } from '../../domain/timeline/commands.ts';
import { playedAt } from '../../domain/timeline/ranges.ts';
import {
  durationOf,
  EMPTY_TIMELINE,
  endOf,
  isCaption,
  isText,
  itemsOf,
  mainItems,
} from '../../domain/timeline/timeline.ts';
import { ask, assetOf, contextOf, itemOf, play, timelineOf } from '../support/rehearsal.ts';

/** Four words to a sentence, each 0.4 s long, one every half second, with a second's pause between sentences. */
const WORDS = 'Um, so, we bake. Acme sells our bread. Why does rye sell? Acme buys it all.'
  .split(' ')
  .map((text, index) => {
    const start = index / 2 + Math.floor(index / 4);
    return { text, start: toTicks(start), end: toTicks(start + 0.4) };
  });
const faceAt = (x, y, at, more = {}) => ({ at: toTicks(at), faces: [{ x, y, size: 0.12 }], ...more });
const analysesWith = (samples) =>
  new Map([
    [analysisKey({ asset: 'talk.mp4', kind: 'transcript' }), { words: WORDS }],
    [analysisKey({ asset: 'talk.mp4', kind: 'pauses' }), { sound: WORDS, signal: WORDS }],
    [analysisKey({ asset: 'talk.mp4', kind: 'faces' }), { samples }],
    [analysisKey({ asset: 'city.mp4', kind: 'faces' }), { samples: [] }],
    [analysisKey({ asset: 'music.mp3', kind: 'pauses' }), { sound: [], signal: [] }],
  ]);
const STILL_FACE = Array.from({ length: 24 }, (_, step) => faceAt(0.7, 0.5, step / 2));
const talk = (...others) => ({
  timeline: timelineOf({ 'talk.mp4': 12 }, ...others),
  analyses: analysesWith(STILL_FACE),
  refs: [assetOf('city.mp4', 5)],
});
const MUSIC = { ...itemOf('music.mp3', 0, 12), volume: 0.4, effects: [{ type: 'duck' }] };
const HD = { width: 1920, height: 1080 };

function done(request, given = {}) {
  const outcome = ask(request, given);
  expect([outcome.blockers, outcome.question]).toEqual([[], undefined]);
  return outcome;
}
const timesOf = (item) => [item.start, endOf(item)].map((at) => +toSeconds(at).toFixed(2));
const where = ({ after }, passes) => itemsOf(after).filter(passes).map(timesOf);
const captionsIn = ({ after }) => itemsOf(after).filter(isCaption);
const shortsOf = ({ steps }) =>
  steps.at(-1).effect.offshoots.map(({ commands }) => applyCommands(EMPTY_TIMELINE, commands));
const has = (type) => (item) => item.effects?.some((effect) => effect.type === type);

describe('an effect on a range', () => {
  test.each([
    [
      'mute from 3 to 7 seconds',
      (item) => item.muted,
      [
        [3, 5],
        [5, 7],
        [3, 7],
      ],
    ],
    ['mute the first 2 seconds of the beach clip', (item) => item.muted, [[25, 27]]],
    ['mute the beach clip from 1 to 2 seconds', (item) => item.muted, [[26, 27]]],
    ['turn the music down from 0:10 to 0:15', (item) => item.volume === 0.5, [[10, 15]]],
    ['make the last 3 seconds black and white', has('grade'), [[30, 33]]],
    [
      'brighten it between 4 and 6 seconds',
      has('grade'),
      [
        [4, 5],
        [5, 6],
      ],
    ],
    ['slow down 1 to 2 seconds', (item) => item.kind === 'video' && item.speed === 0.5, [[1, 3]]],
    ['zoom in 2x at 0:08 for 2 seconds', has('zoom'), [[8, 10]]],
    [
      'blur the bottom left after 24 seconds',
      has('blur'),
      [
        [24, 25],
        [25, 33],
      ],
    ],
  ])('"%s" changes that range and no more', (request, changed, ranges) => {
    expect(where(done(request), changed)).toEqual(ranges);
  });

  test.each([
    ['mute from 30 to 50 seconds', 'runs from 0 s to 33 s'],
    ['zoom in from 5 to 2 seconds', 'must end at least a frame after it starts'],
    ['mute 1 to 2 seconds and trim 1 second off the first clip', 'leaves the clips in pieces'],
    ['slow down 1 to 2 seconds and mute it', 'the same range, or the whole timeline'],
    ['use logo.png as b-roll', 'Say when'],
  ])('"%s" is refused with its cause', (request, cause) => {
    expect(ask(request).blockers[0]).toContain(cause);
  });

  test('a later clause about a clip covers all the pieces that the range left it in', () => {
    const { after } = done('mute 1 to 2 seconds and make the first clip black and white');
    expect(where({ after }, has('grade'))).toEqual([
      [0, 1],
      [1, 2],
      [2, 5],
    ]);
  });

  test('splits no sound where only the picture changes', () => {
    const { after } = done('blur the top left from 1 to 2 seconds');
    const assets = new Map(itemsOf(after).map(({ name }) => [name, assetOf(name, 33)]));
    const [first, second] = planSound({ timeline: after, assets }).clips.filter(
      ({ item }) => item.name === 'intro.mp4',
    );
    expect([first.fadeOut, second.fadeIn, second.fadeOut]).toEqual([0, 0, 0]);
  });

  test('muting words takes them out of the sound and the captions, and leaves the music', () => {
    const outcome = done('caption it and mute every time she says "Acme"', talk(MUSIC));
    expect(where(outcome, (item) => item.muted)).toEqual([
      [2.77, 3.47],
      [8.77, 9.47],
    ]);
    expect(captionsIn(outcome).map(({ text }) => text)).toEqual([
      'Um, so, we bake.',
      'sells our bread.',
      'Why does rye sell?',
      'buys it all.',
    ]);
  });

  test('what is shown at a word stays long enough to be seen, and words said twice get a question', () => {
    expect(where(done('zoom in on her face where she says "rye"', talk()), has('zoom'))).toEqual([[6.97, 8.97]]);
    expect(where(done('show the text "$5" every time she says "Acme"', talk()), isText)).toEqual([
      [2.77, 5.77],
      [8.77, 11.77],
    ]);
    expect(ask('cut away to city.mp4 when she says "Acme"', talk()).question.text).toContain('said 2 times');
  });

  test('through any speed changes and freezes, a second microphone and the highlights stay with the words', () => {
    const second = fc.integer({ min: 1, max: 90 }).map((tenths) => tenths / 10);
    const during = fc
      .tuple(second, second)
      .map(([from, length]) => ({ by: 'time', fromSeconds: from, toSeconds: from + length / 3 }));
    const call = (tool, input) => fc.record({ tool: fc.constant(tool), input: fc.record(input) });
    const step = fc.oneof(
      call('timeline.speed', { during, factor: fc.constantFrom(0.5, 1.5, 2) }),
      call('timeline.freeze', { at: second, seconds: second }),
      call('timeline.freeze', { during }),
      call('timeline.zoom', { during }),
      call('timeline.volume', { during, level: fc.constant(0.5) }),
    );
    const microphone = { ...itemOf('mic.wav', 0, 12), muted: true };
    const heardAt = (timeline, asset, source) =>
      playedAt(
        itemsOf(timeline).findLast(
          (item) => item.kind !== 'image' && item.asset === asset && item.sourceStart <= source,
        ),
        source,
      );
    const property = fc.property(fc.array(step, { minLength: 1, maxLength: 4 }), (steps) => {
      const { after } = play(
        [{ tool: 'footage.captions', input: { highlight: 'box' } }, ...steps],
        contextOf('', talk(microphone)),
      );
      const starts = captionsIn({ after }).flatMap(({ start, wordStarts }) => wordStarts.map((at) => start + at));
      expect(starts).toHaveLength(WORDS.length);
      WORDS.forEach(({ start, end }, index) => {
        const middle = (start + end) / 2;
        expect(
          Math.abs(toSeconds(heardAt(after, 'talk.mp4', middle) - heardAt(after, 'mic.wav', middle))),
        ).toBeLessThan(0.11);
        expect(toSeconds(starts[index] - heardAt(after, 'talk.mp4', start))).toBeGreaterThan(-0.11);
        expect(starts[index]).toBeLessThanOrEqual(heardAt(after, 'talk.mp4', middle) + toTicks(0.04));
      });
    });
    fc.assert(property, { seed: 21, numRuns: 60 });
  });

  test('a freeze frame pushes the rest along, while the title stays up', () => {
    const outcome = done('freeze the frame at 2 seconds for 1 second');
    const [, frozen, rest] = mainItems(outcome.after);
    expect([frozen, rest]).toMatchObject([
      { kind: 'image', start: toTicks(2), sourceStart: toTicks(2) },
      { start: toTicks(3), sourceStart: toTicks(2) },
    ]);
    expect(where(outcome, isText)).toEqual([[1, 5]]);
    expect(durationOf(outcome.after)).toBe(toTicks(34));
  });
});

describe('in another shape', () => {
  test('a zoom on a face finds it in each shot, and keeps it in the middle of a vertical frame', () => {
    const samples = [faceAt(0.3, 0.4, 0), faceAt(0.3, 0.4, 1), faceAt(0.7, 0.4, 2, { cut: true }), faceAt(0.7, 0.4, 3)];
    const { after } = done('zoom in on the face from 1 to 4 seconds and make it vertical', {
      ...talk(),
      analyses: analysesWith(samples),
    });
    const zoomed = mainItems(after).filter(has('zoom'));
    expect(zoomed.map(timesOf)).toEqual([
      [1, 2],
      [2, 4],
    ]);
    zoomed.forEach((item, shot) => {
      const { picture } = placementAt(item, item.duration / 2, HD, after);
      expect((picture.x + [0.3, 0.7][shot] * picture.width) / after.width).toBeCloseTo(0.5);
      expect(picture.height / after.height).toBeGreaterThan(1.5);
    });
    expect(ask('zoom in on the face', { ...talk(), analyses: analysesWith([]) }).blockers[0]).toContain(
      'No face was found',
    );
  });

  test('a cutaway still fills the frame, under an inset that keeps its corner and its picture', () => {
    const laid = done(
      'show city.mp4 as a picture in picture from 1 to 4 seconds and cut away to city.mp4 from 2 to 5 seconds',
      talk(),
    );
    const [short] = shortsOf(done('give me a short', { ...talk(), timeline: laid.after }));
    const [cutaway, inset] = short.tracks
      .slice(1, 3)
      .map(({ items: [item] }) => visibleIn(placementAt(item, 0, HD, short), short));
    expect(cutaway).toEqual({ x: 0, y: 0, width: 1080, height: 1920 });
    expect(inset.width / inset.height).toBeCloseTo(16 / 9);
    expect([inset.width / 1080, (inset.x + inset.width) / 1080, inset.y / 1920]).toEqual(
      [0.43, 0.97, 0.07].map((share) => expect.closeTo(share)),
    );

    const insetOf = ({ after }) => after.tracks[2].items[0].keyframes;
    const back = insetOf(done('make it vertical, then make it 16:9', { ...talk(), timeline: laid.after }));
    for (const [name, [{ value }]] of Object.entries(insetOf(laid))) expect(back[name][0].value).toBeCloseTo(value, 3);
  });

  test('a full-size overlay from an earlier release is taken for a cutaway', () => {
    const old = { ...itemOf('logo.png', 2, 3), keyframes: { scale: [{ at: 0, value: 1 }] } };
    expect(itemsOf(done('make it vertical', talk(old)).after).at(-1).fit).toBe('cover');
  });
});

describe('finishing', () => {
  test('a highlight keeps to the words through a cut and a correction, in the brand colour', () => {
    const context = contextOf('', talk());
    context.workspace.settings.brand = { colours: ['#222222', '#ff9900'] };
    const second = { by: 'position', kind: 'caption', from: 2, to: 2 };
    const steps = [
      { tool: 'footage.captions', input: { highlight: 'colour' } },
      { tool: 'timeline.editText', input: { target: second, text: 'ACME Ltd sells our bread.' } },
      { tool: 'timeline.cut', input: { fromSeconds: 3.5, toSeconds: 4 } },
    ];
    const caption = captionsIn(play(steps, context))[1];
    expect(caption).toMatchObject({ text: 'ACME Ltd our bread.', style: { highlight: { colour: '#ff9900' } } });
    expect([0.1, 0.35, 0.7, 1.2].map(toTicks).map(spokenWordIn(caption))).toEqual([0, 1, 2, 3]);
  });

  test('a short opens after the fillers, under a hook that is clear of the face, at one loudness with its music', () => {
    const [short] = shortsOf(done('give me a short', talk(MUSIC)));
    const hookIn = (timeline) => itemsOf(timeline).find((item) => isText(item) && !isCaption(item));
    expect(toSeconds(mainItems(short)[0].sourceStart)).toBeCloseTo(0.95, 1);
    expect(captionsIn({ after: short })[0]).toMatchObject({ text: 'we bake.', wordStarts: [0, toTicks(0.5)] });
    expect(hookIn(short)).toMatchObject({ text: 'Why does rye sell?', start: 0 });
    expect(short.loudness).toBe(-14);

    const high = analysesWith(STILL_FACE.map(({ at }) => faceAt(0.7, 0.25, toSeconds(at))));
    const [low] = shortsOf(done('give me a short', { ...talk(), analyses: high }));
    expect([short, low].map((each) => Math.sign(hookIn(each).keyframes.y[0].value))).toEqual([-1, 1]);
    expect(hookIn(shortsOf(done('give me a short with no title', talk()))[0])).toBeUndefined();
    expect(done('halve the volume', { ...talk(), timeline: short }).after.loudness).toBe(-20);
  });

  test("a model's hook never brings back a word that was bleeped", () => {
    const given = talk();
    const passages = [{ start: 0, end: toTicks(11), score: 1, title: 'How Acme got our bread' }];
    given.analyses.set(analysisKey({ asset: 'talk.mp4', kind: 'highlights' }), { passages });
    const shorts = { tool: 'footage.shorts', input: { count: 1 } };
    const bleep = { tool: 'transcript.bleep', input: { words: [{ says: 'Acme', which: 'every' }] } };
    const titleAfter = (...steps) =>
      /titled "(.*)"/.exec(play(steps, contextOf('', given)).steps.at(-1).effect.change)[1];
    expect([titleAfter(shorts), titleAfter(bleep, shorts)]).toEqual(['How Acme got our bread', 'Why does rye sell?']);
  });

  test('chapters move with a cut, and one that is cut out goes', () => {
    const marked = done("make a chapter for each clip and add a marker at 0:02 called 'Fix this'");
    expect(chapterText(marked.after)).toBe('0:00 intro\n0:05 interview\n0:25 beach\n');
    expect(marked.changes[0]).toContain('each at least 10 s');
    const cut = done('cut from 0:04 to 0:26 and give me the chapters', { timeline: marked.after });
    expect(cut.changes[1]).toBe('0:00 intro\n0:04 beach');
    expect(chapterText(done(`add a chapter called 'Rye' where she says "why"`, talk()).after)).toBe(
      '0:00 Intro\n0:05 Rye\n',
    );
    expect(ask('export the chapters').blockers[0]).toContain('There are no chapters');
  });
});

describe('what is said may come first', () => {
  const said = (request) => done(request, talk()).changes;

  test.each([
    ["when she says 'rye', zoom in", "zoom in when she says 'rye'"],
    ["every time he says 'Acme' show the text '$5'", "show the text '$5' every time he says 'Acme'"],
    ["while she says 'our bread', cut away to city.mp4", "cut away to city.mp4 while she says 'our bread'"],
    ["whenever she says 'Acme', bleep it", "bleep every 'Acme'"],
    [
      "when she says 'rye', zoom in and show the text '$5'. Show the text 'Hi'",
      "zoom in when she says 'rye', show the text '$5' when she says 'rye'. Show the text 'Hi'",
    ],
    [
      "when she says 'rye', show the lower-third template with name 'Ada'",
      "show the lower-third template with name 'Ada' when she says 'rye'",
    ],
  ])('%s', (first, last) => expect(said(first)).toEqual(said(last)));

  test('a moment that is named by its meaning is refused, with a wording that works', () => {
    expect(ask('when he names the product, show its price', talk()).blockers[0]).toMatch(/Quote what is said/);
  });
});

test('one export may ask for several shapes', () => {
  expect(done('export it in 9:16 and 1:1').changes).toEqual(['Render the project as MP4 in 9:16, 1:1']);
});

test.each(['cut away to city.mp4 from 2 to 4 seconds', "add the title 'Hi'", 'put logo.png in the corner'])(
  'after %j, "caption it" is about the video',
  (first) => {
    const { options } = proposeOffline(contextOf(`${first}, caption it word by word`, talk()));
    expect(options[0].steps[1]).toMatchObject({ tool: 'footage.captions' });
    expect(options[0].steps[1].input.target).toBeUndefined();
  },
);
