import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { gemini } from '../../adapters/providers/gemini/index.ts';
import { wordsOf } from '../../domain/films/board.ts';
import { voiceOf } from '../../domain/films/casting.ts';
import { directOffline } from '../../domain/films/offline-director.ts';
import { planPieces } from '../../domain/films/production.ts';
import { storyboard } from '../../domain/films/storyboard.ts';
import { voicesOf } from '../../domain/purchases/voice-lists.ts';
import { ask, assetOf, contextOf } from '../support/rehearsal.ts';
import { drafts, filmOf, paid, refusalOf } from './scripted.ts';

const SCRIPT = 'INT. BAKERY - DAY\nMaya and Tom knead.\nNARRATOR: Dawn.\nMAYA: More flour.\nTOM: Coming.';
const ordersOf = ({ brief, board }, skill) =>
  planPieces(brief, board).flatMap(({ order }) => (order.skill === skill ? order : []));
const soundOf = (model, id) => voicesOf(model).find((voice) => voice.id === id).sounds;

function keeping(cast, brand = {}) {
  const { workspace } = contextOf('');
  const entries = cast.map((each) => ({
    kind: 'character',
    look: '',
    pictures: [],
    voice: null,
    ambience: null,
    ...each,
  }));
  return { workspace: { ...workspace, cast: entries, settings: { ...workspace.settings, brand } } };
}

describe('voices', () => {
  test("a description becomes one of the provider's own voices, on whichever model the film is made", () => {
    const film = filmOf({ script: SCRIPT, voice: 'female British', tier: 'stills' }, paid);
    const sounds = ordersOf(film, 'voice').map(({ voice }) => soundOf(film.brief.models.voice, voice));
    expect(sounds).toEqual([/^female, British/, /^female/, /^male/].map((pattern) => expect.stringMatching(pattern)));

    const draft = filmOf({ script: SCRIPT, voice: 'female British' });
    expect(soundOf(film.brief.models.voice, voiceOf(film.brief.models.voice, draft.board, 'Narrator'))).toMatch(
      /^female, British/,
    );
    const model = gemini.models.find(({ skill }) => skill === 'voice');
    expect(['Narrator', 'Maya', 'Tom'].map((name) => voiceOf(model, draft.board, name))).toEqual([
      'Kore',
      'Aoede',
      'Charon',
    ]);
  });

  test("a provider's own name or id is sent as it was given", () => {
    const { voice: model } = filmOf({ about: 'a bakery', tier: 'stills' }, paid).brief.models;
    const sent = (on, voice) => voiceOf(on, { characters: [{ name: 'Ann', look: '', voice }] }, 'Ann');
    expect(sent(model, '21m00Tcm4TlvDq8ikWAM')).toBe('21m00Tcm4TlvDq8ikWAM');
    expect(sent({ ...model, id: 'acme/speech', provider: 'acme' }, 'alloy')).toBe('alloy');
  });

  test('a draft gives each of twelve speakers a voice of their own', () => {
    const script = [...'ABCDEFGHIJKL'].map((letter) => `GUEST ${letter}: Hello.`).join('\n');
    expect(new Set(ordersOf(filmOf({ script }), 'voice').map(({ voice }) => voice)).size).toBe(12);
  });

  test("the narrator is the request's, or else the brand's, and the card says where a wish falls short", () => {
    const brand = keeping([], { narrator: 'Angus' });
    const narratorOf = (input) => ordersOf(filmOf({ about: 'our bakery', ...input }, brand), 'voice')[0].voice;
    expect([narratorOf({}), narratorOf({ voice: 'female' })]).toEqual(['Angus', 'Sal']);
    expect(filmOf({ about: 'our bakery', voice: 'Irish woman' }).notes[0]).toMatch(
      /Narrator as Sal .*no free one that is also Irish/,
    );
    expect(filmOf({ about: 'our bakery', voice: 'squeaky' }).notes[0]).toMatch(/"squeaky" was not understood/);
  });
});

test("the workspace's characters and places reach every shot that names them, and no other", () => {
  const kept = keeping([
    { name: 'Maya', look: 'A red scarf', pictures: ['maya-1.jpg', 'maya-2.jpg'], voice: 'Florence' },
    { name: 'Will', look: 'Tall' },
    { kind: 'place', name: 'Bakery', look: 'Blue tiles', pictures: ['shop.jpg'] },
  ]);
  const refs = ['maya-1.jpg', 'maya-2.jpg', 'shop.jpg'].map((name) => assetOf(name));
  kept.workspace.library = { recent: refs, total: 3 };
  const film = filmOf({ script: `${SCRIPT}\nMAYA: It will rise.`, tier: 'stills' }, { ...paid, ...kept });
  expect(film.board.characters.map(({ name }) => name)).toEqual(['Maya', 'Tom', 'Narrator']);
  const still = ordersOf(film, 'image').find(({ name }) => name === 'Shot 1');
  expect(still.prompt).toMatch(/Blue tiles.*A red scarf/);
  expect(still.files.toSorted()).toEqual(refs.map(({ id }) => id));
  expect(ordersOf(film, 'voice')[1].voice).toBe('22N9cF8z0o7y23njdyaY');
});

describe('a storyboard', () => {
  const shot = {
    firstFrame: 'Maya at the oven',
    motion: 'She pulls out a loaf',
    lines: [{ speaker: 'maya', text: 'Ready.' }],
  };
  const written = (...shots) =>
    JSON.stringify({
      title: 'Loaf',
      characters: [{ name: 'Maya', look: 'A red scarf' }],
      scenes: [{ name: 'Bakery', shots }],
    });

  test('is shot as written: each first frame goes to the picture model, and each motion to the video model', () => {
    const script = written(shot, { file: 'loaf.jpg', narration: 'Baked daily.', seconds: 4 });
    const film = filmOf({ script, tier: 'video' }, { ...paid, refs: [assetOf('loaf.jpg')] });
    expect(film.board.shots).toMatchObject([
      { characters: ['Maya'], lines: [{ speaker: 'Maya' }] },
      { asset: 'loaf.jpg', seconds: 4 },
    ]);
    expect(ordersOf(film, 'image').at(-1).prompt).toMatch(/^Maya at the oven/);
    expect(ordersOf(film, 'video')[0].prompt).toMatch(/^She pulls out a loaf/);
  });

  test('may be a board that `film board` printed', () => {
    const { board } = filmOf({ script: SCRIPT });
    expect(filmOf({ script: JSON.stringify(board) }).board).toEqual(board);
  });

  test.each([
    [written({ ...shot, lines: [{ speaker: 'Tom', text: 'Hi' }] }), /^Unknown speaker: "Tom", in shot 1 of "Bakery"/],
    [written({ ...shot, lines: [{ speaker: 'Maya', text: 'On and on. '.repeat(30) }] }), /too long for any clip/],
    [written({ ...shot, moton: 'x' }), /scenes\.0\.shots\.0: Unrecognized key: "moton"/],
    [written({ file: 'loaf.jpg' }), /"loaf.jpg", which was not sent/],
    ['{"title": ', /not valid JSON/],
  ])('that cannot be shot is refused in one line: %#', (script, reason) => {
    expect(refusalOf({ script, tier: 'video' }, paid)).toMatch(reason);
  });

  test('has a published schema, which is that of the code', async () => {
    const schema = `${JSON.stringify(z.toJSONSchema(storyboard, { io: 'input' }), null, 2)}\n`;
    await expect(schema).toMatchFileSnapshot('../../docs/storyboard.schema.json');
  });
});

describe('with no language model', () => {
  const inputOf = (request, situation) => {
    const { proposal, blockers } = ask(request, { ...drafts, ...situation });
    return blockers[0] ?? proposal.options[0].steps[0]?.input ?? proposal.question;
  };

  test.each([
    [
      'Produce a brand new 15-second teaser for our cold brew launch, three shots, with narration',
      { about: 'our cold brew launch', seconds: 15, shots: 3 },
    ],
    ['Can you put together a birthday video for my mum?', { genre: 'greeting', title: 'Happy birthday, Mum' }],
    ['I need a farewell video for our colleague Priya', { title: 'Farewell, Priya' }],
    ['make a trailer for our bakery with a female British voice', { about: 'our bakery', voice: 'female British' }],
    ['make an ad for our gym, narrated by a man with a Scottish accent', { about: 'our gym', voice: 'man, Scottish' }],
    [
      'make a training video about fire safety in a calm voice with soft piano music',
      { about: 'fire safety', voice: 'calm', musicStyle: 'soft piano' },
    ],
    ['make a promo for our shop with a playful tone', { about: 'our shop', mood: 'playful' }],
    [
      'Make a trailer for our bakery. Make it vertical, 30 seconds. Use a deep male voice.',
      { about: 'our bakery', aspect: '9:16', seconds: 30, voice: 'deep male' },
    ],
    [
      "Make a spot for our summer sale, upbeat and fun. Don't add music.",
      { about: 'our summer sale', mood: 'upbeat and fun', music: false },
    ],
    ['make an ad for our voice coaching studio', { about: 'our voice coaching studio' }],
  ])('a plain request is planned: %s', (request, input) => {
    expect(inputOf(request)).toMatchObject(input);
  });

  test.each([
    'make a trailer for our bakery that ends with a big reveal',
    'make an ad for our gym aimed at students',
    'make a promo for our shop with lots of fast cuts',
    'make a trailer for our bakery voiced like a pirate',
    'make a trailer for our bakery every morning',
  ])('an instruction that cannot be followed is named, and is never the subject: %s', (request) => {
    expect(inputOf(request)).toMatch(/was not understood/);
  });

  test.each([
    [
      `Turn this screenplay into a 20-second vertical ad with a female British voice:\n\n${SCRIPT}`,
      { seconds: 20, aspect: '9:16', voice: 'female British' },
    ],
    [`Film this:\n${SCRIPT}`, {}],
    [`Here's my script:\n${SCRIPT}\n\nMake it vertical.`, { aspect: '9:16' }],
    [`${SCRIPT}\n\nCan you turn this into a square video?`, { aspect: '1:1' }],
    [`make a draft from the script below, without music\n${SCRIPT}`, { tier: 'draft', music: false }],
  ])('a pasted script is filmed as the words around it ask: %#', (request, input) => {
    expect(inputOf(request)).toMatchObject({ ...input, script: SCRIPT });
  });

  test.each([
    'make a film from this screenplay',
    'film the attached script',
    'make a video from bread.fountain',
    'make a video',
  ])('a script that is attached is filmed: %s', (request) => {
    const refs = [{ id: 'script', name: 'bread.fountain', kind: 'script', duration: 0, file: '' }];
    const { steps } = ask(request, { ...drafts, refs, analyses: new Map([['script script', { text: SCRIPT }]]) });
    expect(directOffline(steps[0].effect.brief).shots.map(wordsOf)).toEqual(['Dawn. More flour.', 'Coming.']);
  });
});

test('a speaker who goes by a surname is cast by the given name in the action', () => {
  const script = 'INT. CANTEEN - NIGHT\n\nDR. AMARA OKAFOR (40s) waits.\n\nDR. OKAFOR\nThird time this week.';
  expect(filmOf({ script }).board.characters).toMatchObject([{ voice: expect.stringContaining('female') }]);
});
