import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { defineProvider } from '../../adapters/providers/definition.ts';
import { draft } from '../../adapters/providers/draft/index.ts';
import { directOffline } from '../../domain/films/offline-director.ts';
import { ANY_PICTURE } from '../../domain/films/pieces.ts';
import { priceOf } from '../../domain/films/pricing.ts';
import { planPieces } from '../../domain/films/production.ts';
import { acceptBoard } from '../../domain/films/review.ts';
import { makeCard } from '../../domain/planning/card.ts';
import { catalogueOf } from '../../domain/purchases/catalogue.ts';
import { placeOrder } from '../../domain/purchases/failover.ts';
import { orderDigest } from '../../domain/purchases/retry.ts';
import { contextOf, play, rehearsalStateOf } from '../support/rehearsal.ts';

const TODAY = '2030-06-01';
const seeded = { seed: 18, numRuns: 150 };
const price = (credits, per = 'item') => ({ micros: credits * 10_000, per });
const model = (id, skill, more = {}) => ({ id, provider: id.split('/')[0], skill, price: price(4), ...more });

/** The providers of these models, all connected unless `providers` says otherwise. */
function catalogueWith(models, { lists = [], added = [], ...pricing } = {}) {
  const names = [...new Set(models.map(({ provider }) => provider))];
  const definitions = names.map((name) =>
    defineProvider({
      name,
      settings: { key: `${name.toUpperCase()}_KEY` },
      free: name === 'home',
      models: models.filter(({ provider }) => provider === name),
    }),
  );
  const skillOf = (id) => [...models, ...draft.models].find((each) => each.id === id).skill;
  const modelLists = Object.fromEntries(lists.map((ids) => [skillOf(ids[0]), ids]));
  const settings = { models: added, preferredModels: lists.flat(), modelLists };
  const providers = [...(pricing.providers ?? names), 'draft'];
  const given = { settings, overpriced: [], workerDefinitions: [], today: TODAY, ...pricing, providers };
  return catalogueOf(given, { definitions: [...definitions, draft] });
}

const listing = (models, more) => catalogueWith(models, { lists: [models.map(({ id }) => id)], ...more });

function cardFor(tool, input, catalogue, paidFor) {
  const context = contextOf('', { catalogue, paidFor });
  const options = { planner: 'offline', flags: [], blockers: [], posture: 'guided', budget: null, spent: 0 };
  const card = makeCard(play([{ tool, input }], context), rehearsalStateOf(context), options);
  return { ...card, ...card.steps[0], ...card.steps[0]?.effect, blocker: card.blockers[0]?.text };
}
const imageCard = (catalogue, input) => cardFor('generate.image', { prompt: 'a fox', ...input }, catalogue);

const IMAGES = [model('a/image', 'image'), model('b/image', 'image', { price: price(9) })];
const place = (order, circumstances, files = []) =>
  placeOrder(order, files, { failing: {}, tries: { setbacks: {} }, maxCredits: 99, maxAttempts: 3, ...circumstances });

describe('a card', () => {
  test('shows the list and prices the dearest, under a hash of its own and the same key', () => {
    const [alone, listed] = [imageCard(catalogueWith(IMAGES)), imageCard(listing(IMAGES))];
    expect(listed).toMatchObject({
      change: expect.stringContaining('a/image or else b/image'),
      cost: { low: 4, high: 9 },
    });
    expect(alone.order).not.toHaveProperty('fallbacks');
    expect(listed.hash).not.toBe(alone.hash);
    expect(orderDigest(listed.order)).toBe(orderDigest(alone.order));
  });

  test('has no fallback for a model that is named, or that was only preferred', () => {
    expect(imageCard(listing(IMAGES), { model: 'a/image' }).order.fallbacks).toBeUndefined();
    const settings = { models: [], preferredModels: ['a/image', 'b/image'] };
    expect(imageCard(catalogueWith(IMAGES, { settings })).hash).toBe(imageCard(catalogueWith(IMAGES)).hash);
  });

  test('leaves off a draft, and any model that cannot do the order', () => {
    const clips = [
      model('a/clip', 'video'),
      model('b/short', 'video', { seconds: { min: 1, max: 4 } }),
      model('b/terse', 'video', { promptCharacters: 3 }),
      model('b/silent', 'video', { silent: true }),
      model('b/from-still', 'video', { takes: ['image'] }),
      model('b/long', 'video', { seconds: { min: 8, max: 8 }, price: price(2, 'second') }),
    ];
    const catalogue = catalogueWith(clips, { lists: [[...clips.map(({ id }) => id), 'draft/video']] });
    expect(cardFor('generate.video', { prompt: 'a fox' }, catalogue)).toMatchObject({
      order: { fallbacks: ['b/long'] },
      change: expect.stringContaining('b/long at 8 s'),
      cost: { high: 16 },
    });

    const voices = listing(
      [undefined, undefined, ['Bo'], ['Ada']].map((voices, at) => model(`a/${at}`, 'voice', { voices })),
    );
    expect(cardFor('generate.voice', { text: 'Hi', voice: 'ada' }, voices).order.fallbacks).toEqual(['a/3']);
  });

  test('keeps its order while the first key is missing, and is blocked when every key is', () => {
    const card = imageCard(listing(IMAGES, { providers: ['b'] }));
    expect(card).toMatchObject({ hash: imageCard(listing(IMAGES)).hash, notes: [expect.stringContaining('A_KEY')] });
    expect(imageCard(listing(IMAGES, { providers: [] })).blocker).toMatch(/set A_KEY/);
  });

  test('refuses what the model would refuse, and names the cause', () => {
    const catalogue = catalogueWith([
      model('a/image', 'image', { more: 1, promptCharacters: 4 }),
      model('a/voice', 'voice', { promptCharacters: 10, voices: ['Ada'] }),
      model('a/transcript', 'transcript', { takes: ['audio'], seconds: { min: 0, max: 3 } }),
    ]);
    const blocker = (tool, input) => cardFor(tool, input, catalogue).blocker;
    expect(imageCard(catalogue).blocker).toMatch(/a\/image: 5 is over the limit of 4/);
    expect(imageCard(catalogue, { model: 'nope' }).blocker).toMatch(
      /No model called nope makes image. Choose from: a\//,
    );
    expect(blocker('generate.voice', { text: 'Hi', voice: 'Bo' })).toMatch(/no voice called "Bo". Choose from: Ada/);
    expect(blocker('generate.transcript', { source: { asset: 'intro.mp4' } })).toMatch(/at most 3 s, not 5 s/);
    expect(blocker('film.produce', { script: 'Our bread is baked at dawn.', music: false })).toMatch(
      /narration of shot 1/,
    );
  });

  test('of a resumed film names the models that it keeps, and is paid though the default is now a draft', () => {
    const input = { about: 'bread', narration: false, music: false };
    const stills = IMAGES.map((each) => ({ ...each, more: 4 }));
    const { brief, change } = cardFor('film.produce', input, listing(stills));
    const paidFor = { orders: [], begun: [], films: [{ step: 1, brief, takes: [] }] };
    const resumed = (catalogue) => cardFor('film.produce', input, catalogue, paidFor);
    expect(resumed(listing(stills)).change).toBe(change);
    expect(resumed(catalogueWith(stills, { providers: [] }))).toMatchObject({
      change: expect.stringMatching(/begun on: a\/image, b\/image$/),
      paid: true,
    });
  });

  test('names the settings that would bring a skill', () => {
    const catalogue = catalogueWith([...IMAGES, model('c/voice', 'voice')], { providers: [] });
    expect(cardFor('film.produce', { about: 'bread', tier: 'stills' }, catalogue).blocker).toMatch(
      /Set A_KEY or B_KEY\./,
    );
    expect(cardFor('generate.voice', { text: '東京' }, catalogue).blocker).toMatch(/Set C_KEY for other languages/);
  });
});

describe('retirement', () => {
  const retiring = (retires) => [{ ...IMAGES[0], retires, successor: 'b/image' }, IMAGES[1]];

  test('is announced 90 days ahead with the successor, and holds up no approval', () => {
    expect(imageCard(catalogueWith(retiring('2030-09-01'))).notes).toEqual([]);
    expect(imageCard(catalogueWith(retiring('2030-06-02')))).toMatchObject({
      notes: [expect.stringMatching(/a\/image retires on 2030-06-02.*successor is b\/image/)],
      flags: [],
    });
  });

  test('keeps a model out of every plan from its day on, even one that the workspace repriced', () => {
    const models = retiring(TODAY);
    const repriced = { added: [{ ...IMAGES[0], takes: [] }] };
    for (const catalogue of [catalogueWith(models), listing(models), catalogueWith(models, repriced)])
      expect(imageCard(catalogue).change).toMatch(/\(b\/image, /);
    expect(imageCard(catalogueWith(models), { model: 'a/image' }).blocker).toMatch(/was retired.*successor/);
    expect(imageCard(catalogueWith(models, { lists: [['a/image']] })).blocker).toMatch(/models prefer b\/image/);
  });

  test("lets an approved order go on with its provider's successor, at no more than was approved", () => {
    const { order } = imageCard(catalogueWith(IMAGES));
    const placedWith = (successor) => {
      const catalogue = catalogueWith([{ ...IMAGES[0], retires: TODAY, successor: successor.id }, successor]);
      return place(order, { catalogue, maxCredits: 4 });
    };
    expect(placedWith(model('a/next', 'image', { price: price(3) }))).toMatchObject({
      credits: 3,
      order: { model: 'a/next', failover: { first: 'a/image', reason: expect.stringMatching(/was retired/) } },
    });
    for (const other of [model('a/next', 'image', { price: price(5) }), model('b/next', 'image')])
      expect(placedWith(other).fault.reason).toMatch(/was retired/);
  });
});

test('a provider or a model that comes later never takes the place of the default', () => {
  const seen = (...names) => names.map((name) => ({ kind: name.includes('/') ? 'model' : 'provider', name }));
  const defaultOf = (pricing) => imageCard(catalogueWith(IMAGES, pricing)).order.model;
  expect(defaultOf({ firstSeen: seen('b', 'a') })).toBe('b/image');
  expect(defaultOf({ firstSeen: seen('b') })).toBe('b/image');
  expect(defaultOf({ firstSeen: seen('b', 'a'), providers: ['a'] })).toBe('a/image');
  const own = { added: [model('own/image', 'image', { takes: [] })], providers: ['a', 'own'] };
  expect(defaultOf({ ...own, firstSeen: seen('own', 'own/image', 'a') })).toBe('own/image');
  expect(defaultOf({ ...own, firstSeen: seen('own', 'a', 'own/image') })).toBe('a/image');
});

describe('a purchase', () => {
  const catalogue = listing(IMAGES);
  const { order } = imageCard(catalogue);
  const setback = (cause, failures = 1) => ({ fault: { cause, reason: `A ${cause} fault.` }, failures });
  const after = (setbacks, more) => place(order, { catalogue, tries: { setbacks, ...more } });

  test('comes back to the first model after an outage of both, but not to a locked account', () => {
    expect(after({ 'a/image': setback('transient'), 'b/image': setback('transient') }).model.id).toBe('a/image');
    expect(after({ 'a/image': setback('configuration'), 'b/image': setback('transient', 2) }).model.id).toBe('b/image');
    expect(after({ 'a/image': setback('configuration'), 'b/image': setback('transient', 3) })).toEqual({
      fault: { cause: 'transient', reason: 'A configuration fault. A transient fault.' },
    });
  });

  test('stays with a model that refused its content, whatever becomes of that one', () => {
    expect(after({ 'a/image': setback('configuration') }, { refusedBy: 'a/image' })).toHaveProperty('fault');
    expect(after({}, { refusedBy: 'b/image' })).toMatchObject({ order: { model: 'b/image', fallbacks: [] } });
  });
});

describe("nothing is spent above the card's high price", () => {
  const lengths = fc
    .record({
      min: fc.integer({ min: 1, max: 6 }),
      span: fc.integer({ min: 0, max: 6 }),
      step: fc.constantFrom(1, 2, 4),
    })
    .map(({ min, span, step }) => ({ min, max: Math.ceil((min + span) / step) * step, step }));
  const shapes = fc.array(
    fc.record({
      credits: fc.integer({ min: 0, max: 30 }),
      seconds: lengths,
      more: fc.integer({ min: 1, max: 5 }),
      silent: fc.constantFrom(false, false, false, true),
    }),
    { minLength: 2, maxLength: 4 },
  );
  const down = fc
    .subarray(['p0', 'p1', 'p2', 'p3'], { minLength: 1 })
    .map((names) => Object.fromEntries(names.map((name) => [name, 'Down.'])));
  const clipsOf = (list, takes, rise = 1) =>
    list.map(({ credits, seconds, silent }, at) =>
      model(`p${at}/clip`, 'video', { takes, seconds, silent, price: price(credits * rise, 'second') }),
    );

  test('by a step, whichever providers fail and whatever is repriced or listed afterwards', () => {
    let movedOn = 0;
    const property = fc.property(
      shapes,
      shapes,
      down,
      fc.integer({ min: 1, max: 6 }),
      (list, later, failing, seconds) => {
        const catalogue = listing(clipsOf(list, []));
        const { order, cost } = cardFor('generate.video', { prompt: 'a fox', seconds }, catalogue);
        fc.pre(order !== undefined);
        const unchanged = place(order, { catalogue, failing, maxCredits: Infinity });
        const changed = place(order, { catalogue: listing(clipsOf(later, [], 2)), failing, maxCredits: cost.high });
        for (const placed of changed.fault ? [unchanged] : [unchanged, changed]) {
          expect(placed.credits).toBeLessThanOrEqual(cost.high);
          expect(placed.order.seconds).toBeGreaterThanOrEqual(seconds);
          expect([order.model, ...(order.fallbacks ?? [])]).toContain(placed.model.id);
        }
        if (unchanged.model.id !== order.model) movedOn++;
      },
    );
    fc.assert(property, { ...seeded, numRuns: 400 });
    expect(movedOn).toBeGreaterThan(10);
  });

  test('by a film, whose board is affordable whichever models make it', () => {
    const property = fc.property(shapes, down, fc.integer({ min: 6, max: 40 }), (list, failing, seconds) => {
      const stills = list.map(({ credits, more }, at) =>
        model(`p${at}/still`, 'image', { more, price: price(credits) }),
      );
      const lists = [stills, clipsOf(list, ['image'])];
      const catalogue = catalogueWith(lists.flat(), { lists: lists.map((each) => each.map(({ id }) => id)) });
      const input = { about: 'our bakery', seconds, narration: false, music: false, retakes: 0 };
      const { brief, cost } = cardFor('film.produce', input, catalogue);
      const pieces = planPieces(brief, acceptBoard(directOffline(brief), brief));
      expect(priceOf(pieces)).toBeLessThanOrEqual(cost.high);
      for (const piece of pieces) {
        const files = piece.uses.map(() => ANY_PICTURE);
        const { credits } = place(piece.order, { catalogue, failing, maxCredits: Infinity }, files);
        expect(credits).toBeLessThanOrEqual(priceOf([piece]));
      }
    });
    fc.assert(property, { ...seeded, numRuns: 30 });
  });
});
