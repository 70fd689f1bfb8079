import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { PROVIDERS } from '../../adapters/providers/index.ts';
import { assemble } from '../../domain/films/assembly.ts';
import { board as boardShape, fitDurations } from '../../domain/films/board.ts';
import { footageFor } from '../../domain/films/footage.ts';
import { cueLines, FRAME } from '../../domain/films/layout.ts';
import { isPicturePiece, pieceKey } from '../../domain/films/pieces.ts';
import { affordablePieces, costRange, priceOf } from '../../domain/films/pricing.ts';
import { planPieces } from '../../domain/films/production.ts';
import { splitByReuse } from '../../domain/films/reuse.ts';
import { acceptBoard, editBoard } from '../../domain/films/review.ts';
import { describeSound, withSoundModels } from '../../domain/films/sound-models.ts';
import { pendingAsset } from '../../domain/projects/asset.ts';
import { subtitlesOf } from '../../domain/projects/subtitles.ts';
import { quote } from '../../domain/purchases/models.ts';
import { toTicks } from '../../domain/time.ts';
import { applyCommands, commandsFor } from '../../domain/timeline/commands.ts';
import { EMPTY_TIMELINE, endOf, isDucked, itemsOf, mainItems } from '../../domain/timeline/timeline.ts';
import { contextOf, play } from '../support/rehearsal.ts';

const seeded = { seed: 20, numRuns: 60 };
const VOICE = PROVIDERS.flatMap(({ models }) => models).find(({ id }) => id.endsWith('tts/eleven-v3'));

/** One provider's models, and a voice. */
const catalogueOf = (name) => ({
  models: [...new Set([...PROVIDERS.find((each) => each.name === name).models, VOICE])].filter(
    ({ retires }) => !retires,
  ),
  unavailable: {},
});

const HEAD = {
  title: 'Two friends',
  characters: ['Ann', 'Bo', 'Cy', 'Di'].map((name) => ({ name, look: `${name}'s coat`, voice: `${name}-voice` })),
  scenes: [
    { name: 'Yard', setting: 'A yard', ambience: 'Hens' },
    { name: 'Later', place: 'yard', setting: 'The yard at dusk', ambience: 'Crickets' },
    { name: 'Hall', setting: 'A hall' },
  ],
};
const NAMES = HEAD.characters.map(({ name }) => name);

function boardOf(shots) {
  const board = boardShape.parse({ ...HEAD, shots: shots.map((shot) => ({ prompt: 'A view', seconds: 3, ...shot })) });
  return { ...board, shots: fitDurations(board.shots) };
}

/** The brief and the price on the card of a film with this board. */
function cardFor(board, provider = 'fal', { speech, retakes = 0 } = {}) {
  const catalogue = catalogueOf(provider);
  const input = { about: 'friends', shots: board.shots.length, music: false, retakes };
  const [{ effect }] = play([{ tool: 'film.produce', input }], contextOf('', { catalogue })).steps;
  const brief = withSoundModels(effect.brief, board, catalogue, speech);
  const cost = costRange(brief, board);
  return { brief: { ...brief, budget: cost.high }, cost };
}

const words = fc.integer({ min: 1, max: 8 }).map((length) => 'word '.repeat(length).trim());
const lines = fc.record(
  { speaker: fc.constantFrom('Narrator', ...NAMES), text: words, delivery: words, voiceOver: fc.boolean() },
  { requiredKeys: ['speaker', 'text'] },
);
const shots = fc.record({
  scene: fc.constantFrom('', 'Yard', 'Later', 'Hall'),
  seconds: fc.integer({ min: 1, max: 24 }).map((halves) => halves / 2),
  characters: fc.subarray(NAMES),
  lines: fc.array(lines, { maxLength: 3 }),
  sounds: fc.array(fc.record({ prompt: words, at: fc.nat(14) }), { maxLength: 2 }),
  continues: fc.boolean(),
  endFrame: fc.option(fc.constant({ prompt: 'The end' }), { nil: undefined }),
});
const films = fc
  .tuple(
    fc.array(shots, { minLength: 1, maxLength: 6 }),
    fc.constantFrom(['fal'], ['fal', 'model'], ['fal', 'voiceover'], ['replicate'], ['gemini']),
    fc.nat(2),
  )
  .map(([all, [provider, speech], retakes]) => {
    const board = boardOf(all);
    return { board, ...cardFor(board, provider, { speech, retakes }) };
  });

/** Assembles a film whose voices come out `pace` times as long as was planned. */
function cut({ brief, board }, pace = 1) {
  const pieces = planPieces(brief, board).filter(({ part }) => part !== 'lipsync');
  const assets = new Map(
    pieces.map((piece) => {
      const { skill, silent } = piece.model;
      const kind = skill === 'image' || skill === 'video' ? skill : 'audio';
      const seconds = piece.order.seconds ?? (skill === 'voice' ? (pace * piece.order.prompt.length) / 14 : 0);
      const sound = kind === 'image' || silent ? undefined : { channels: 2, sampleRate: 48_000 };
      return [pieceKey(piece), pendingAsset(pieceKey(piece), skill, { kind, duration: toTicks(seconds), sound })];
    }),
  );
  const media = { of: (piece) => assets.get(pieceKey(piece)), own: () => undefined, wordsIn: () => undefined };
  const film = { brief, head: board };
  const footage = board.shots.map((shot, index) =>
    footageFor(film, media, { number: index + 1, shot, next: board.shots[index + 1] }),
  );
  return { pieces, assets, footage, timeline: applyCommands(EMPTY_TIMELINE, commandsFor(assemble(film, footage, {}))) };
}

describe('for any board', () => {
  test("the card's high end pays for every piece at its longest, and for every retake", () => {
    const property = fc.property(films, ({ board, brief, cost }) => {
      let [least, most] = [0, 0];
      for (const piece of planPieces(brief, acceptBoard(board, brief))) {
        const { model, order, uses, mostSeconds = order.seconds, continues } = piece;
        const billed = (seconds) => quote(model, { ...order, seconds, files: [...uses, ...order.files] }, []);
        expect(billed(mostSeconds)).toBeLessThanOrEqual(priceOf([piece]));
        least += continues ? 0 : billed(order.seconds);
        most += billed(mostSeconds) * (1 + (isPicturePiece(piece) ? brief.retakes : 0));
      }
      expect(cost.low).toBeLessThanOrEqual(least);
      expect(cost.high).toBeGreaterThanOrEqual(most);
      const dearer = { ...brief, budget: priceOf(planPieces(brief, board)) - 1 };
      expect(() => acceptBoard(board, dearer)).toThrow(/were approved for the film/);
    });
    fc.assert(property, seeded);
  });

  test('each line is bought once, and every sound that is bought is in the mix, whole and under the speech', () => {
    const property = fc.property(films, fc.constantFrom(0.7, 1, 2), (film, pace) => {
      const { pieces, assets, timeline } = cut(film, pace);
      for (const [index, shot] of film.board.shots.entries()) {
        const ofShot = pieces.filter((piece) => piece.shot === index + 1);
        const voices = ofShot
          .filter(({ model }) => model.skill === 'voice')
          .map(({ order }) => order.voice ?? 'Narrator-voice');
        const inClip = ofShot.find(({ part }) => part === 'clip').order.prompt.matchAll(/ s, (\w+)[^"]* says: "/g);
        const speakers = [
          ...voices.map((voice) => voice.replace('-voice', '')),
          ...[...inClip].map(([, name]) => name),
        ];
        expect(speakers.sort()).toEqual(shot.lines.map(({ speaker }) => speaker).sort());
      }
      for (const piece of pieces.filter((each) => assets.get(pieceKey(each)).sound)) {
        const asset = assets.get(pieceKey(piece));
        const items = itemsOf(timeline).filter((item) => item.asset === asset.id && !item.muted);
        expect(items).not.toEqual([]);
        const speaks = piece.model.skill === 'voice' || / says: "/.test(piece.order.prompt);
        expect(items.map(isDucked)).not.toContain(speaks);
        // Gemini's sound is in the price of its picture, and an ambience is as long as its scene was planned to be.
        if (piece.model.provider === 'gemini' || piece.shot === 0) continue;
        expect(items[0].duration * (items[0].speed ?? 1)).toBeGreaterThan(asset.duration - 2 * FRAME);
      }
    });
    fc.assert(property, seeded);
  });

  test('a shot outlasts its lines, and reaches its last frame if the next one starts there', () => {
    const property = fc.property(films, fc.constantFrom(0.7, 2), (film, pace) => {
      const { footage, timeline } = cut(film, pace);
      for (const [index, item] of mainItems(timeline).entries()) {
        for (const cue of cueLines(footage[index]))
          expect(item.start + cue.start + cue.duration).toBeLessThan(endOf(item));
        const unplayed = footage[index].picture.duration - item.duration * (item.speed ?? 1);
        expect(unplayed).toBeGreaterThan(-1);
        if (film.board.shots[index + 1]?.continues) expect(unplayed).toBeLessThan(FRAME);
      }
    });
    fc.assert(property, seeded);
  });
});

const says = (...speakers) => ({
  characters: speakers,
  lines: speakers.map((speaker) => ({ speaker, text: 'Hello <you>.' })),
});

test.each([
  ['fal', [/lip-synced.*not in 1 shot where several speak/, /^sound effects and ambience$/], [true, true, true]],
  ['replicate', [/model's own voices/, /in the clips' own sound/], [false, false, true]],
  ['gemini', [/model's own voices/, /in the clips' own sound/], [false, false, false]],
])(
  'on %s, the card says where the sound comes from, and no clip has sound that could be left out',
  (provider, phrases, silent) => {
    const board = boardOf([says('Ann', 'Bo'), { scene: 'Yard' }, {}]);
    const { brief } = cardFor(board, provider);
    expect(describeSound(brief, board)).toEqual(phrases.map((phrase) => expect.stringMatching(phrase)));
    const pieces = planPieces(brief, board);
    expect(pieces.filter(({ part }) => part === 'clip').map(({ model }) => Boolean(model.silent))).toEqual(silent);
    expect(pieces.map(({ part }) => part)).not.toContain('lipsync');
  },
);

test('an end frame is not bought for a model that takes none, and the card says so', () => {
  const board = boardOf([{ endFrame: { prompt: 'A shut door' } }]);
  const { brief } = cardFor(board, 'gemini');
  expect(planPieces(brief, board).map(pieceKey)).toEqual(['1/still', '1/clip']);
  expect(describeSound(brief, board)).toEqual([expect.stringMatching(/^no end frames/)]);
});

test('speech that the models cannot make is refused, with the reason', () => {
  expect(() => cardFor(boardOf([says('Ann')]), 'replicate', { speech: 'lipsync' })).toThrow(/needs a lipsync model/);
  const board = boardOf([{ characters: ['Ann'], lines: [{ speaker: 'Ann', text: 'word '.repeat(50) }] }]);
  expect(() => acceptBoard(board, cardFor(board, 'replicate').brief)).toThrow(/take about 18.5 s, .* at most 15 s/);
});

test('scenes in one place share a reference, which a budget with no room for it does without', () => {
  const board = boardOf([{ scene: 'Yard' }, { scene: 'Later' }, { scene: 'Hall' }]);
  const { brief } = cardFor(board);
  const placesOf = (pieces) => pieces.filter(({ part }) => part === 'still').map(({ uses }) => uses[0].part);
  expect(placesOf(affordablePieces(brief, board))).toEqual(['place-1', 'place-1', 'place-3']);
  const budget = priceOf(planPieces(brief, board)) - 1;
  expect(placesOf(affordablePieces({ ...brief, budget }, board))).toEqual(['style', 'style', 'style']);
});

test('a remade shot is lip-synced again to the lines that it has, and ends where the next shot starts', () => {
  const board = boardOf([says('Ann'), { continues: true }]);
  const { brief } = cardFor(board);
  const bought = Object.fromEntries(planPieces(brief, board).map((piece) => [pieceKey(piece), piece.model.id]));
  const { wanted } = splitByReuse(
    { brief, board, bought, dropped: [] },
    { ...brief, from: { film: 'f', remake: { shot: 1 } } },
  );
  expect(wanted.map(pieceKey)).toEqual(['1/still', '1/clip', '1/lipsync']);
  expect(wanted[1].uses.map(pieceKey)).toEqual(['1/still', '2/still']);
});

test('each speaker has a caption colour, and is named in a subtitle file when the speaker changes', () => {
  const board = boardOf([says('Ann'), says('Ann', 'Bo')]);
  const { timeline } = cut({ board, ...cardFor(board) });
  const colours = itemsOf(timeline).flatMap(({ speaker, style }) => (speaker ? style.colour : []));
  expect([colours.length, new Set(colours).size]).toEqual([3, 2]);
  expect(subtitlesOf(timeline, 'srt').match(/^.*Hello/gm)).toEqual(['Ann: Hello', 'Hello', 'Bo: Hello']);
  expect(subtitlesOf(timeline, 'vtt')).toContain('<v Bo>Hello &lt;you&gt;.');
});

test("a board that gives a shot's narration loses none of it", () => {
  const answer = JSON.stringify({ title: 'Old', shots: [{ prompt: 'A view', seconds: 2, narration: 'Good day.' }] });
  expect(editBoard(boardOf([{}]), answer).shots[0].lines).toEqual([{ speaker: 'Narrator', text: 'Good day.' }]);
});
