import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fal as falDefinition } from '../../adapters/providers/fal/index.ts';
import { assemble } from '../../domain/films/assembly.ts';
import { narrated, secondsOf, secondsToSay, wordsOf } from '../../domain/films/board.ts';
import { directOffline } from '../../domain/films/offline-director.ts';
import { keyframeSize } from '../../domain/films/pieces.ts';
import { costOfPieces } from '../../domain/films/pricing.ts';
import { planPieces } from '../../domain/films/production.ts';
import { acceptBoard, editBoard } from '../../domain/films/review.ts';
import { decideTake, parseChoice } from '../../domain/films/takes.ts';
import { DRAFT_MODELS } from '../../domain/purchases/draft-models.ts';
import { toTicks } from '../../domain/time.ts';
import { applyCommands, commandsFor } from '../../domain/timeline/commands.ts';
import { durationOf, EMPTY_TIMELINE, endOf, itemsOf } from '../../domain/timeline/timeline.ts';
import { ask, assetOf, contextOf, play } from '../support/rehearsal.ts';

const drafts = { models: DRAFT_MODELS, unavailable: {} };
const everything = { models: [...falDefinition.models, ...DRAFT_MODELS], unavailable: {} };
const seeded = { seed: 6, numRuns: 200 };
const photos = (amount) => Array.from({ length: amount }, (_, index) => assetOf(`photo-${index}.jpg`));

const rehearsed = (input, refs = []) =>
  play([{ tool: 'film.produce', input }], contextOf('', { catalogue: everything, refs }));
const briefOf = (input, refs) => rehearsed({ tier: 'draft', ...input }, refs).steps[0].effect.brief;
const briefFor = (request) => ask(request, { catalogue: drafts }).steps[0].effect.brief;

const ABOUT = [
  'our new bakery',
  'Rise Bakery, opening Saturday on Mill Street, with sourdough and coffee. Mention that parking is free. Show the oven',
  '東京の新しいパン屋',
  'a '.repeat(900),
];
const orders = fc.record(
  {
    about: fc.constantFrom(...ABOUT),
    tier: fc.constantFrom('draft', 'stills', 'video'),
    genre: fc.constantFrom('promo', 'explainer', 'story'),
    seconds: fc.integer({ min: 1, max: 200 }),
    shots: fc.integer({ min: 1, max: 30 }),
    narration: fc.boolean(),
    retakes: fc.integer({ min: 0, max: 2 }),
  },
  { requiredKeys: ['about', 'tier'] },
);

describe('the card', () => {
  test('a film that is not sized is 1 to 8 shots, and a length or a count narrows that', () => {
    expect(briefFor('make a trailer for our bakery').shots).toMatchObject({ min: 1, max: 8 });
    expect(briefFor('make a 20-second trailer for our bakery').shots).toMatchObject({ min: 3, max: 5 });
    expect(briefFor('make a trailer for our bakery in 6 shots').shots).toMatchObject({ min: 6, max: 6 });
  });

  test('any offline board has the length asked for, shows every photo, and fits the range with all its retakes', () => {
    fc.assert(
      fc.property(orders, fc.nat(4), (order, own) => {
        const [step] = rehearsed(order, photos(own)).steps;
        fc.pre(step !== undefined);
        const { brief, cost } = step.effect;
        const board = acceptBoard(directOffline(brief), brief);
        const price = costOfPieces(planPieces(brief, board), brief.retakes);
        expect(price.low).toBeGreaterThanOrEqual(cost.low);
        expect(price.high).toBeLessThanOrEqual(cost.high);
        expect(board.shots.length).toBeGreaterThanOrEqual(brief.shots.min);
        expect(board.shots.length).toBeLessThanOrEqual(brief.shots.max);
        if (order.seconds) expect(secondsOf(board.shots)).toBe(order.seconds);
        expect(new Set(board.shots.flatMap(({ asset }) => asset ?? [])).size).toBe(own);
      }),
      seeded,
    );
  });

  test('a paid film uses no draft model, and with no key it names the setting', () => {
    const { brief } = rehearsed({ about: 'a bakery' }).steps[0].effect;
    expect(Object.values(brief.models).map(({ provider }) => provider)).toEqual(Array(5).fill('fal'));
    const catalogue = { ...everything, unconnected: { fal: 'FAL_KEY' } };
    expect(ask('make a trailer for our bakery as stills', { catalogue }).blockers[0]).toMatch(/Set FAL_KEY/);
  });

  test.each([
    [{ about: 'x', seconds: 2, shots: 10 }, /10 shots do not fit in 2 s/],
    [
      { script: 'This line takes a while to say aloud. So does this one.', seconds: 2 },
      /script takes about .* to last 2 s/,
    ],
    [{ script: '[ ]' }, /no words/],
    [{}, /Say what the film is about/],
  ])('a film that cannot be made is refused before approval: %j', (input, reason) => {
    expect(rehearsed(input).problems[0].refusal.message).toMatch(reason);
  });

  test('photos that are named but were not sent block the plan', () => {
    const { blockers } = ask('make an ad for our shoes from these three photos', {
      catalogue: drafts,
      refs: photos(2),
    });
    expect(blockers[0]).toMatch(/came with 2 of the pictures/);
  });

  test("an earlier film's character is a reference for every keyframe, and never a shot", () => {
    const characters = [{ name: 'Mara', look: 'A red scarf', photo: 'photo-0.jpg' }];
    const brief = briefOf({ about: 'a picnic', tier: 'stills', shots: 2, characters }, photos(1));
    const stills = planPieces(brief, acceptBoard(directOffline(brief), brief)).filter(({ part }) => part === 'still');
    expect(stills.map(({ order }) => order.files)).toEqual([['photo-0.jpg'], ['photo-0.jpg']]);
  });

  test("clips are ordered in the video model's own lengths and nearest shape", () => {
    const brief = briefOf({ about: 'a bakery', tier: 'video', seconds: 40, shots: 2, aspect: '4:5' });
    const video = { ...brief.models.video, aspects: ['16:9', '1:1', '9:16'] };
    expect(keyframeSize({ ...brief, models: { ...brief.models, video } })).toEqual({ width: 900, height: 900 });
    const board = directOffline(brief);
    board.shots[0].seconds = 3.5;
    const clips = planPieces(brief, board).filter(({ part }) => part === 'clip');
    expect(clips.map(({ order }) => order.seconds)).toEqual([4, 15]);
  });
});

describe('the offline director', () => {
  test("each detail of the brief is said in the person's own words", () => {
    const lines = directOffline(briefOf({ about: ABOUT[1], seconds: 30 })).shots.map(wordsOf);
    expect(lines).toEqual(
      expect.arrayContaining(['Meet Rise Bakery.', 'Opening Saturday on Mill Street.', 'Parking is free.']),
    );
  });
});

describe('review', () => {
  const brief = briefOf({ about: 'our bakery', seconds: 20 });
  const board = directOffline(brief);

  test('plain edits apply to the shots as they were numbered, and longer narration gets its time', () => {
    const line = 'Fresh bread comes out of our oven every single morning, long before the town is awake.';
    const edited = acceptBoard(editBoard(board, `drop shot 2; shot 3 says "${line}"\nshot 1 lasts 3 s`), brief);
    expect(edited.shots.map(({ seconds }) => seconds)).toEqual([3, secondsToSay(line), 5]);
    expect(wordsOf(edited.shots[1])).toBe(line);
  });

  test("an edited board can neither outspend the approval nor reach another's files", () => {
    const many = { ...board, shots: Array(40).fill(board.shots[0]) };
    expect(() => acceptBoard(many, brief)).toThrow(/were approved/);
    const borrowed = { ...board, shots: [{ ...board.shots[0], asset: 'asset_of_another' }] };
    expect(() => acceptBoard(borrowed, brief)).toThrow(/not one of this film's files/);
  });
});

describe('takes', () => {
  const take = (number, verdict, asset = 'asset') => ({ take: number, asset, verdict: { problems: [], ...verdict } });
  const rule = (takes, spare = 100) => decideTake(takes, takes.at(-1), 1, 10, spare);

  test('a poor take is retaken once, if there are credits to spare, and the better is kept', () => {
    expect(rule([take(1, { score: 3 })])).toEqual({ is: 'retake' });
    expect(rule([take(1, { score: 3 })], 9)).toMatchObject({ is: 'keep' });
    expect(rule([take(1, { score: 5 }), take(2, { score: 2 })]).take.take).toBe(1);
    expect(rule([take(1, { score: 1 }), take(2, { problems: ['black'] })]).take.take).toBe(1);
  });

  test('what failed or is unusable is never kept, and a failure is never bought again unasked', () => {
    expect(rule([take(1, { fault: { cause: 'transient' } }, null)])).toEqual({ is: 'ask' });
    expect(rule([take(1, { problems: ['black'] })], 0)).toEqual({ is: 'ask' });
  });

  test('a stray word is not spent on as a new prompt', () => {
    expect(['no', 'stop', 'hmm?'].map((text) => parseChoice({ text }))).toEqual([undefined, undefined, undefined]);
    expect(parseChoice({ text: 'Drop the shot.' })).toEqual({ is: 'skip' });
  });
});

test('assembly never cuts narration off, and keeps the length whenever the narration fits in it', () => {
  const brief = briefOf({ about: 'our bakery', seconds: 20 });
  const { shots, ...head } = directOffline(brief);
  const lengths = fc.array(fc.double({ min: 0.1, max: 12, noNaN: true }), { minLength: 4, maxLength: 4 });
  fc.assert(
    fc.property(lengths, fc.double({ min: 0.5, max: 30, noNaN: true }), (spoken, other) => {
      const footage = shots.map((shot, index) => {
        const [picture, voice] = [assetOf('clip.mp4', Math.max(other, 2)), assetOf(`${index}.wav`, spoken[index])];
        return { number: index + 1, shot: { ...shot, lines: narrated('Hello.') }, picture, voices: [{ asset: voice }] };
      });
      const laidOut = assemble({ brief, head }, footage, {
        music: assetOf('music.mp3', other),
        logo: assetOf('logo.png'),
      });
      const timeline = applyCommands(EMPTY_TIMELINE, commandsFor(laidOut));
      const item = (id) => itemsOf(timeline).find((each) => each.id === id);
      for (const { number, voices, picture } of footage) {
        const [line, shot] = [item(`narration-${number}`), item(`shot-${number}`)];
        expect(line.duration).toBeGreaterThanOrEqual(voices[0].asset.duration);
        expect(endOf(line)).toBeLessThanOrEqual(endOf(shot));
        expect(shot.duration * (shot.speed ?? 1)).toBeLessThanOrEqual(picture.duration);
      }
      if (spoken.reduce((sum, each) => sum + each + 0.5, 0) < 20) expect(durationOf(timeline)).toBe(toTicks(20));
    }),
    seeded,
  );
});

test.each([
  ['make a film of stills about tea', 'stills', 'tea'],
  ['make an ad for tea with still images only', 'stills', 'tea'],
  ['make a stills film about tea', 'stills', 'tea'],
  ['make a film about tea at the draft tier', 'draft', 'tea'],
  ['make a film about the history of stills', 'video', 'the history of stills'],
])('%j is made at the %s tier', (request, tier, about) => {
  expect(ask(request, { catalogue: everything }).steps[0].effect.brief).toMatchObject({ tier, about });
});
