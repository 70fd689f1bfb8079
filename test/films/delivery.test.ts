import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assemble } from '../../domain/films/assembly.ts';
import { cutDown } from '../../domain/films/cut-down.ts';
import { withTranslations } from '../../domain/films/languages.ts';
import { priceOf } from '../../domain/films/pricing.ts';
import { planPieces } from '../../domain/films/production.ts';
import { scaleToKeepWhole, withClipsWhole, withoutClipsWhole } from '../../domain/films/reframing.ts';
import { readTranslation } from '../../domain/films/translation-files.ts';
import { mostCharactersFor } from '../../domain/films/translation-length.ts';
import { proposeOffline } from '../../domain/offline-planner/planner.ts';
import { toTicks } from '../../domain/time.ts';
import { durationOf, EMPTY_TIMELINE, endOf, itemsOf, mainItems } from '../../domain/timeline/timeline.ts';
import { contextOf } from '../support/rehearsal.ts';
import { filmOn } from './assembled.ts';
import { drafts, filmOf, paid, refusalOf } from './scripted.ts';

const SCRIPT =
  'INT. SHOP - DAY\n\nMAYA (30s) opens the door.\n\nMAYA: We are open.\n\nSUPER: Since 1990\n\nNARRATOR: Come in.';
const { workspace } = contextOf('');
const french = { languages: [{ code: 'fr', voiced: true }] };

test.each([
  ['make a trailer for our bakery in 16:9, 9:16 and 1:1', { shapes: ['16:9', '9:16', '1:1'] }],
  ['make a vertical ad for our bakery, plus a square version', { shapes: ['9:16', '1:1'] }],
  ['make a trailer for our bakery in English and French', french],
  ['make a trailer for our bakery and dub it in French', french],
  ['make a trailer for our bakery and make a French version', french],
  ['make a trailer for our bakery with French subtitles', { languages: [{ code: 'fr', voiced: false }] }],
  [
    'make a 30-second ad for our bakery, dubbed in French, with 15 s and 6 s cut-downs, a poster frame and sidecar captions',
    { ...french, cutdowns: [15, 6], poster: true, sidecar: 'srt' },
  ],
  ['make a trailer for our bakery in 9:16', undefined],
])('%j asks for its deliverables, and they are no part of the subject', (request, deliver) => {
  const { options, blockers } = proposeOffline(contextOf(request, drafts));
  expect(blockers).toEqual([]);
  expect(options[0].steps.map(({ input }) => [input.about, input.deliver])).toEqual([['our bakery', deliver]]);
});

test.each([
  'and stop after the second verse',
  'with some cut-downs',
  'dubbed in Klingon',
  'with subtitles in Elvish',
  'in three languages',
  'in every shape',
])('a film asked for "%s" is not understood, and is not about that', (words) => {
  const { blockers } = proposeOffline(contextOf(`make a trailer for our bakery ${words}`, drafts));
  expect(blockers).toMatchObject([{ code: 'not_understood' }]);
});

test.each([
  ['make the film vertical', { shapes: ['9:16'] }],
  ['make a square version', { shapes: ['16:9', '1:1'] }],
  ['translate it into French', french],
  ['give me a 6-second cut-down of the ad', { cutdowns: [6] }],
  ['add French subtitles to the film', { languages: [{ code: 'fr', voiced: false }] }],
])('%j is about the finished film when the project is empty', (request, input) => {
  const { brief, board } = filmOf({ script: SCRIPT });
  const films = [{ id: 'film', brief, board, bought: {}, dropped: [], removed: [], takes: [] }];
  const context = contextOf(request, { ...drafts, timeline: EMPTY_TIMELINE, workspace: { ...workspace, films } });
  expect(proposeOffline(context).options[0].steps).toMatchObject([{ tool: 'film.deliver', input }]);
});

test.each([
  [french, /French version needs a language model .* or your own translation/],
  [{ languages: [{ code: 'qq' }] }, /not the code of a language/],
  [{ cutdowns: [60] }, /no shorter than the film/],
])('what cannot be delivered is refused on the card: %j', (deliver, reason) => {
  expect(refusalOf({ script: SCRIPT, deliver })).toMatch(reason);
});

test("the card's high end pays for the longest translation that a model may give", () => {
  const situation = { ...paid, workspace: { ...workspace, hasLanguageModel: true } };
  const script = `NARRATOR: ${'We bake every loaf by hand. '.repeat(6)}`;
  const { brief, board } = filmOf({ script, deliver: french, retakes: 0 }, situation);
  const longest = ({ text }) => [text, 'é'.repeat(mostCharactersFor(text))];
  const shots = board.shots.map((shot) => withTranslations(shot, 'fr', Object.fromEntries(shot.lines.map(longest))));
  expect(priceOf(planPieces(brief, { ...board, shots }))).toBe(priceOf(planPieces(brief, board)));
  expect(priceOf(planPieces(brief, board))).toBeLessThanOrEqual(brief.budget);
});

test('a translated script is matched line for line, and refused if it has another number of lines', () => {
  const { brief, board } = filmOf({ script: SCRIPT });
  const translated = SCRIPT.replace('We are open', 'Nous sommes ouverts')
    .replace('Since', 'Depuis')
    .replace('Come in', 'Entrez');
  expect(readTranslation(translated, 'fr.txt', board, brief)).toMatchObject({
    'We are open.': 'Nous sommes ouverts.',
    'Since 1990': 'Depuis 1990',
    'Come in.': 'Entrez.',
  });
  expect(() => readTranslation('MAYA: Oui.', 'fr.txt', board, brief)).toThrow(/has 1 line, and the film has 2/);
});

test('a cut-down has the length asked, keeps its order and its ending, and cuts no line short', () => {
  const shot = fc.nat(14).map((words) => ({ lines: words ? [{ text: 'word '.repeat(words).trim() }] : [] }));
  fc.assert(
    fc.property(fc.array(shot, { minLength: 6, maxLength: 12 }), fc.integer({ min: 2, max: 15 }), (shots, seconds) => {
      const { film, footage, assets } = filmOn(shots);
      const timeline = assemble(film, cutDown(footage, seconds), {});
      const numbers = mainItems(timeline).map(({ id }) => Number(id.slice(5)));
      expect(durationOf(timeline)).toBe(toTicks(seconds));
      expect(numbers).toEqual(numbers.toSorted((a, b) => a - b));
      expect(numbers.at(-1)).toBe(shots.length);
      for (const line of itemsOf(timeline).filter(({ kind }) => kind === 'audio')) {
        expect(line.duration).toBeGreaterThanOrEqual(assets.get(line.asset).duration);
        expect(endOf(line)).toBeLessThanOrEqual(
          endOf(mainItems(timeline).find(({ id }) => id === line.id.replace('narration', 'shot'))),
        );
      }
    }),
    { seed: 20, numRuns: 40 },
  );
});

test("a person's own picture stays whole in a clip of another shape", () => {
  const [wide, tall] = [
    { width: 1280, height: 720 },
    { width: 720, height: 1280 },
  ];
  expect(scaleToKeepWhole(wide, undefined, tall)).toBe(1);
  expect(scaleToKeepWhole(wide, { width: 1000, height: 1000 }, tall)).toBeCloseTo(1280 / (720 * 0.88));
  expect(scaleToKeepWhole(wide, tall, tall)).toBeUndefined();

  const { timeline } = filmOn([{}, {}], { clips: true });
  const whole = withClipsWhole(timeline, new Map([['old-clip-2', 1]]));
  expect(whole.tracks[1].items).toMatchObject([{ asset: 'old-clip-2', fit: 'contain', muted: true }]);
  expect(withoutClipsWhole(whole)).toEqual(timeline);
});

test('a request that wraps onto a second line is not taken for a script', () => {
  const refs = [{ id: 'ad', name: 'ad.fountain', kind: 'script' }];
  const request =
    'make a film from this screenplay in 16:9 and 9:16, with a 6 s cut-down,\n  a poster frame and an srt';
  const [{ input }] = proposeOffline(contextOf(request, { ...drafts, refs })).options[0].steps;
  expect(input.script).toBeUndefined();
  expect(input.deliver).toEqual({ shapes: ['16:9', '9:16'], cutdowns: [6], poster: true, sidecar: 'srt' });
});

test('a cut-down that ends on a silent card keeps the closing words before the opening ones', () => {
  const saying = (text) => ({ lines: [{ text }] });
  const { footage } = filmOn([saying('It ate your coin'), saying('It did'), saying('Coffee for those still up'), {}]);
  expect(cutDown(footage, 4).map(({ number, shot }) => [number, shot.lines.length])).toEqual([
    [3, 1],
    [4, 0],
  ]);
});
