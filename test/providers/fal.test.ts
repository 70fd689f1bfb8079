import { utimesSync } from 'node:fs';
import { appendFile, readFile } from 'node:fs/promises';
import { createFalClient } from '@fal-ai/client';
import { afterAll, afterEach, beforeEach, describe, expect, inject, onTestFinished, test, vi } from 'vitest';
import { probe } from '../../adapters/ffmpeg/probe.ts';
import { download } from '../../adapters/http/transfer.ts';
import { fal as falDefinition } from '../../adapters/providers/fal/index.ts';
import type { Provider } from '../../adapters/providers/provider.ts';
import { leadingModel } from '../../domain/purchases/choice.ts';
import { placeOrder } from '../../domain/purchases/failover.ts';
import { model, priceInMicros } from '../../domain/purchases/models.ts';
import { toSeconds, toTicks } from '../../domain/time.ts';
import { type FalDouble, startFalDouble } from '../support/fal-double.ts';
import { openMediaKit } from '../support/media.ts';

const { programs } = inject('settings');
const kit = openMediaKit(programs);
const [photo, clip, speech] = await Promise.all(
  [kit.image('photo.png'), kit.video('clip.mp4'), kit.audio('speech.wav')].map(async (made) => {
    const path = await made;
    return { path, asset: await kit.asset(path) };
  }),
);
afterAll(kit.close);

let fal: FalDouble;
let provider: Provider;
const connect = (key) => falDefinition.connect({ key, address: fal.env.FAL_BASE_URL }, kit.services);
beforeEach(async () => {
  fal = await startFalDouble(programs);
  provider = await connect(fal.env.FAL_KEY);
});
afterEach(() => fal.close());

function jobFor(skill, order = {}, files = []) {
  const assets = files.map(({ asset }) => asset);
  const chosen = leadingModel({ models: falDefinition.models, unavailable: {} }, skill, assets, order.model);
  return {
    purchaseId: 'p',
    model: chosen,
    order: { skill, prompt: 'a warm loaf', name: 'loaf', files: assets.map(({ id }) => id), ...order },
    files,
  };
}

const picture = jobFor('image');
const send = async (job, deadline = AbortSignal.timeout(30_000)) =>
  provider.submit(job, await provider.prepare(job), deadline);
const outcomeOf = async (job) => provider.poll(job, (await send(job)).ticket);
const collect = (job, { result }) => provider.fetch(job, result, kit.folder, AbortSignal.timeout(30_000));
const submits = () => fal.requests.filter(({ method, path }) => method === 'POST' && path.includes('banana'));
const callsTo = (end) => fal.requests.filter(({ path }) => path.endsWith(end));
function after(ms) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + ms });
  onTestFinished(() => vi.useRealTimers());
}
const lately = () => ({ from: new Date(Date.now() - 60_000), to: new Date() });

test("fal's own client uploads a file and completes a job against the double", async () => {
  const toDouble = (url, init) => fetch(`${url}`.replace(/^https?:\/\/[^/]+/, fal.origin), init);
  const official = createFalClient({ credentials: fal.key, fetch: toDouble });
  const image = new Blob([await readFile(photo.path)], { type: 'image/png' });

  const input = { prompt: 'by the SDK', image_urls: [image] };
  const { data, requestId } = await official.subscribe('google/nano-banana-2.1/edit', { input, pollInterval: 1 });

  expect(fal.bill()).toMatchObject([{ id: requestId }]);
  expect((await fetch(data.images[0].url)).headers.get('content-type')).toBe('image/png');
});

describe('models', () => {
  const tall = { width: 1080, height: 1920 };
  const silent = 'fal-ai/kling-video/v3/standard/text-to-video:silent';

  test.each([
    ['image', tall, [], 'image', 0, 180],
    ['image', { width: 1080, height: 1350 }, [photo, photo], 'image', 0, 256],
    ['video', { ...tall, seconds: 3 }, [], 'video', 3, 180],
    ['video', { seconds: 3, model: silent }, [], 'video', 3, 320],
    ['video', { seconds: 4 }, [photo], 'video', 4, 320],
    ['voice', { prompt: 'Fresh every day' }, [], 'audio', 1, undefined],
    ['music', { seconds: 3.5 }, [], 'audio', 3.5, undefined],
    ['sfx', {}, [clip], 'video', 2, 320],
    ['avatar', { prompt: '' }, [photo, speech], 'video', 2, 320],
    ['upscale', { factor: 2 }, [photo], 'image', 0, 640],
    ['upscale', { factor: 2 }, [clip], 'video', 2, 640],
  ])('%s %j is delivered as ordered', async (skill, order, files, kind, seconds, width) => {
    const job = jobFor(skill, order, files);

    const done = await outcomeOf(job);
    const facts = await probe(programs, (await collect(job, done)).path, 'result');

    expect([facts.kind, facts.picture?.width]).toEqual([kind, width]);
    expect(toSeconds(facts.duration)).toBeCloseTo(seconds, 0);
    expect(fal.bill()).toMatchObject([{ micros: done.micros }]);
    const toFiles = fal.requests.filter(({ path }) => /^\/(files|uploads)/.test(path));
    expect(toFiles.map(({ headers }) => headers.authorization)).toEqual(Array(files.length + 1).fill(undefined));
  });

  test("a video's transcript is bought with its sound alone, and keeps only words", async () => {
    const job = jobFor('transcript', {}, [clip]);

    const { transcript } = await collect(job, await outcomeOf(job));

    expect([...fal.uploads.values()]).toMatchObject([{ type: expect.stringMatching(/^audio/), width: 0 }]);
    expect(transcript.words).toHaveLength(4);
    expect(transcript.words[1]).toEqual({ text: 'word2', start: toTicks(0.5), end: toTicks(0.9) });
  });

  test('a voice that is asked for replaces the default', async () => {
    expect(await provider.prepare(jobFor('voice', { voice: 'abc' }))).toMatchObject({ voice: 'abc' });
  });

  test.each([
    ['video', { seconds: 3 }, 2500],
    ['voice', {}, 5000],
    ['music', { seconds: 3 }, 4100],
  ])('a prompt that %s would refuse after taking the job is never sent', async (skill, order, limit) => {
    const ofLength = (length) => jobFor(skill, { ...order, prompt: 'a'.repeat(length) });
    expect(await outcomeOf(ofLength(limit))).toMatchObject({ state: 'done' });
    await expect(provider.prepare(ofLength(limit + 1))).rejects.toMatchObject({ code: 'too_large' });
  });

  test('a large file is uploaded in parts, and arrives whole', async () => {
    const path = await kit.image('large.png');
    await appendFile(path, Buffer.alloc(91 * 2 ** 20, 'abcdefg'));

    await provider.prepare(jobFor('upscale', { factor: 2 }, [{ ...photo, path }]));

    expect(fal.requests.filter(({ method }) => method === 'PUT')).toHaveLength(10);
    expect([...fal.uploads.values()][0].bytes.equals(await readFile(path))).toBe(true);
  });

  test('an upload is not disturbed when the same bytes are stored again meanwhile', async () => {
    const { storage } = kit.services;
    const stored = { ...photo, path: await storage.pathOf(photo.asset.file) };
    const storeAgain = setInterval(() => utimesSync(stored.path, new Date(), new Date()), 1);

    await provider.prepare(jobFor('upscale', { factor: 2 }, [stored])).finally(() => clearInterval(storeAgain));

    expect([...fal.uploads.values()][0].bytes).toEqual(await readFile(photo.path));
  });

  test('a model is data alone, and a prompt is never read as part of it', async () => {
    const wire = { input: { text: '$prompt', size: { width: '$width' }, speaker: '$voice' }, file: 'out.url' };
    const added = model.parse({ ...picture.model, id: 'acme/paint', wire });
    const job = { ...picture, model: added, order: { prompt: '$files', width: 64 } };

    expect(await provider.prepare(job)).toStrictEqual({ text: '$files', size: { width: 64 } });
    expect(falDefinition.models.map((each) => model.parse(each))).toEqual(falDefinition.models);
  });

  test.each([
    [{ input: { text: '$promt' }, file: 'a' }, /asks for \$promt/],
    [{ input: {} }, /where the result is/],
    [{ endpoint: 'acme/../v1/keys', input: {}, file: 'a' }, /endpoint/],
  ])('the wire %j is refused before anything is sent', async (wire, reason) => {
    await expect(
      provider.prepare({ model: { ...picture.model, wire }, order: picture.order, files: [photo] }),
    ).rejects.toThrow(reason);
    expect(fal.requests).toEqual([]);
  });
});

describe('submitting', () => {
  test.each(['drop-before-accept', 'drop-after-accept', '500-before-accept', '500-after-accept', 'hang-after-accept'])(
    'after %s the outcome is unknown, and nothing is sent again',
    async (fault) => {
      fal.failNext(fault);
      const deadline = new AbortController();
      if (fault === 'hang-after-accept') fal.behaviour.onAccept = () => deadline.abort();
      await expect(send(picture, deadline.signal)).rejects.toThrow(/^fal /);
      expect(submits()).toHaveLength(1);
    },
  );

  test('a reply that breaks off still gives the job, from its header', async () => {
    fal.failNext('cut-reply-after-accept');
    expect(await outcomeOf(picture)).toMatchObject({ state: 'done' });
  });

  test('a full queue is waited out, and a refusal names its cause without the key', async () => {
    fal.failNext('429', 'locked-account');
    expect(await send(picture)).toEqual({ outcome: 'busy' });

    const { fault } = await send(picture);
    expect(fault).toEqual({ cause: 'configuration', reason: expect.stringContaining('Exhausted balance') });
    for (const part of fal.key.split(':')) expect(fault.reason).not.toContain(part);

    const retired = { ...picture, model: { ...picture.model, id: 'acme/retired' } };
    expect((await send(retired)).fault.reason).toMatch(/does not have this model/);
    provider = await connect('wrong');
    expect((await send(picture)).fault.reason).toMatch(/FAL_KEY/);
    expect(fal.jobs()).toEqual([]);
  });

  test('no connection, or a deadline already past, proves that nothing was bought', async () => {
    const refused = { outcome: 'refused', fault: { cause: 'transient' } };
    expect(await provider.submit(picture, { prompt: 'late' }, AbortSignal.abort())).toMatchObject(refused);
    expect(submits()).toEqual([]);

    await send(picture);
    await fal.close();
    expect(await send(picture)).toMatchObject(refused);
  });

  test('a request whose deadline passes while it is connecting never leaves, and is known not to have', async () => {
    const deadline = new AbortController();
    const late = provider.submit(picture, { prompt: 'late' }, deadline.signal);
    deadline.abort();

    expect(await late).toMatchObject({ outcome: 'refused', fault: { cause: 'transient' } });
    await outcomeOf(picture);
    expect(submits()).toHaveLength(1);
  });

  test('a lost job is found on any page of the history, even one that fails at first, by its exact request and its time', async () => {
    const request = await provider.prepare(picture);
    const { ticket } = await send(picture);
    for (let index = 0; index < 120; index++) await send(jobFor('image', { prompt: `a warm loaf ${index}` }));

    const reordered = Object.fromEntries(Object.entries(request).reverse());
    expect(await provider.find(picture, reordered, lately())).toEqual([ticket]);
    expect(await provider.find(picture, request, { ...lately(), to: new Date(fal.jobs()[0].sentAt - 1) })).toEqual([]);
    await send(picture);
    expect(await provider.find(picture, request, lately())).toHaveLength(2);
    fal.failNext('history-500');
    await expect(provider.find(picture, request, lately())).rejects.toThrow(/500/);

    const chances = [0, 1, 1];
    Object.defineProperty(fal.behaviour.rates, 'history-500', { get: () => chances.shift() });
    expect(await provider.find(picture, request, lately())).toHaveLength(2);
    expect(chances).toEqual([]);
  });

  test('a search of an old window finds a job that ended after it, and reads none of the jobs since', async () => {
    const { ticket } = await send(picture);
    const sentAt = Date.now() - 10 * 24 * 3600_000;
    Object.assign(fal.jobs()[0], { sentAt, startsAt: sentAt, endsAt: sentAt + 6 * 3600_000 });
    for (let index = 0; index < 100; index++) await send(jobFor('image', { prompt: `a warm loaf ${index}` }));

    const window = { from: new Date(sentAt - 1000), to: new Date(sentAt + 1000) };
    expect(await provider.find(picture, await provider.prepare(picture), window)).toEqual([ticket]);
    expect(fal.requests.filter(({ path }) => path.endsWith('by-endpoint'))).toHaveLength(1);
  });
});

describe('following a job', () => {
  test.each([
    ['runner-error', 'transient', 'no'],
    ['content-policy', 'content_policy', 'maybe'],
    ['expired', 'transient', 'maybe'],
  ])('%s fails as %s, billed: %s', async (fault, cause, billed) => {
    fal.failNext(fault);
    expect(await outcomeOf(picture)).toMatchObject({ state: 'failed', fault: { cause }, billed });
    expect(fal.bill()).toHaveLength(billed === 'no' ? 0 : 1);
  });

  test('refused input names its field', async () => {
    const { ticket } = await provider.submit(picture, { prompt: 'a', resolution: '9K' }, AbortSignal.timeout(30_000));
    const fault = { cause: 'parameters', reason: expect.stringContaining('resolution') };
    expect(await provider.poll(picture, ticket)).toEqual({ state: 'failed', fault, billed: 'maybe' });
  });

  test("a gateway's error never makes a moderated job look unbilled", async () => {
    fal.failNext('content-policy', 'result-500');
    expect(await outcomeOf(picture)).toMatchObject({ state: 'failed', billed: 'maybe' });
  });

  test.each(['status-500', 'status-drop', 'result-500'])('%s is never taken for a failed job', async (fault) => {
    const { ticket } = await send(picture);
    fal.failNext(fault);
    await expect(provider.poll(picture, ticket)).rejects.toThrow(/^fal /);
    expect(await provider.poll(picture, ticket)).toMatchObject({ state: 'done' });
  });

  test("a model's own failure, which only its result shows, ends the job unbilled", async () => {
    fal.behaviour.modelFails = true;
    fal.failNext('runner-error');
    const fault = { cause: 'transient', reason: expect.stringContaining('Downstream service error') };
    expect(await outcomeOf(picture)).toEqual({ state: 'failed', fault, billed: 'no' });
  });

  test('a job that has no room to start within an hour ends unbilled', async () => {
    Object.assign(fal.behaviour, { concurrency: 2, jobMs: 2 * 3600_000 });
    const tickets = [];
    for (let jobs = 0; jobs < 3; jobs++) tickets.push((await send(picture)).ticket);
    expect(await provider.poll(picture, tickets[2])).toEqual({ state: 'queued' });

    after(3600_000);
    expect(await provider.poll(picture, tickets[2])).toMatchObject({ state: 'failed', billed: 'no' });
    expect(fal.bill()).toHaveLength(2);
  });

  test('only a job that never ran is cancelled for nothing', async () => {
    fal.behaviour.queueMs = 600_000;
    const queued = (await send(picture)).ticket;
    Object.assign(fal.behaviour, { queueMs: 0, jobMs: 600_000 });
    const running = (await send(picture)).ticket;
    expect(await provider.poll(picture, queued)).toEqual({ state: 'queued' });
    expect(await provider.poll(picture, running)).toEqual({ state: 'running' });

    expect(await provider.cancel(picture, queued)).toBe('dequeued');
    expect(await provider.cancel(picture, running)).toBe('too_late');

    expect(await provider.cancel(picture, running)).toBe('too_late');
    expect(await provider.poll(picture, running)).toMatchObject({ state: 'failed', billed: 'maybe' });
  });
});

describe('costs', () => {
  const shot = jobFor('video', { seconds: 4 });

  test("a job costs fal's units at fal's price, which any key can read and is asked for only now and then", async () => {
    expect([await outcomeOf(shot), await outcomeOf(shot)]).toMatchObject(Array(2).fill({ micros: 4 * 126_000 }));
    expect([callsTo('pricing').length, callsTo('billing-events').length]).toEqual([1, 0]);

    fal.behaviour.priceFactor = 2;
    after(300_001);
    expect(await outcomeOf(shot)).toMatchObject({ micros: 8 * 126_000 });
  });

  test('an edit is quoted for the pictures that it reads, but charged no more than was approved', async () => {
    const edit = jobFor('image', {}, Array(6).fill(photo));
    const [order, assets] = [{ ...edit.order, model: edit.model.id }, edit.files.map(({ asset }) => asset)];
    const catalogue = { models: falDefinition.models, unavailable: {} };
    const under = (maxCredits) =>
      placeOrder(order, assets, { catalogue, failing: {}, tries: { setbacks: {} }, maxCredits, maxAttempts: 3 });

    expect(priceInMicros(edit.model, order, assets)).toBe(52_000);
    expect([10, 4, 3].map(under)).toMatchObject([{ credits: 6 }, { credits: 4 }, { fault: { cause: 'credits' } }]);
  });

  test('a cost above our price is set against the bill, which may hold a discount', async () => {
    Object.assign(fal.behaviour, { admin: true, priceFactor: 2, discountFactor: 0.5 });
    expect(await outcomeOf(shot)).toMatchObject({ micros: 4 * 126_000 });
  });

  test('a price list that cannot be read holds back no result', async () => {
    const { ticket } = await send(shot);
    const unlisted = { ...shot, model: { ...shot.model, wire: { ...shot.model.wire, endpoint: 'acme/unlisted' } } };
    expect(await provider.poll(unlisted, ticket)).toEqual({ state: 'done', result: expect.anything() });
  });

  test('every billed job of a long period is listed, or the key that cannot read them is named', async () => {
    fal.failNext('runner-error');
    for (let jobs = 0; jobs < 60; jobs++) await send(picture);
    fal.jobs()[1].endsAt -= 100 * 24 * 3600_000;
    const year = { from: new Date(Date.now() - 365 * 24 * 3600_000), to: new Date(Date.now() + 1000) };
    await expect(provider.billedJobs(year)).rejects.toThrow(/FULL preset/);

    fal.behaviour.admin = true;
    const listed = fal.bill().map(({ id, model, endsAt }) => ({ id, model, micros: 40_000, at: new Date(endsAt) }));
    expect(await provider.billedJobs(year)).toEqual(listed);
    expect(listed).toHaveLength(59);
  });
});

test('a check buys nothing, and names a wrong key, an unknown or deprecated model and a price rise', async () => {
  const { models } = falDefinition;
  const found = async (verdict, ...some) =>
    (await provider.check(some))
      .filter((each) => each.verdict === verdict)
      .map(({ about, detail }) => `${about}: ${detail}`);
  const { retires: _, ...deprecated } = models.find(({ retires }) => retires);
  const { model: kling } = jobFor('video');

  expect(await found('wrong', ...models)).toEqual([]);
  expect(await found('unknown', kling)).toEqual([expect.stringMatching(/^billing: .*FULL preset/)]);
  fal.behaviour.priceFactor = 2;
  expect(
    await found('wrong', { ...picture.model, id: 'acme/gone' }, kling, { ...deprecated, price: picture.model.price }),
  ).toEqual([
    'model: fal has no model called acme/gone.',
    expect.stringMatching(/^price: It costs \$0.252 per second, not \$0.126/),
    'model: fal has marked it as deprecated.',
  ]);
  provider = await connect('wrong');
  expect(await found('wrong', ...models)).toEqual([expect.stringContaining('FAL_KEY')]);
  expect(fal.jobs()).toEqual([]);
});

describe('downloading', () => {
  test.each(['download-cut', 'download-500'])(
    '%s can be tried again, and its error hides the address',
    async (fault) => {
      const done = await outcomeOf(picture);
      fal.failNext(fault, 'download-redirect');

      const error = await collect(picture, done).catch((thrown) => thrown);

      expect(error).toMatchObject({ name: 'Error', message: expect.not.stringContaining(fal.signature) });
      expect(await probe(programs, (await collect(picture, done)).path, 'result')).toMatchObject({ kind: 'image' });
    },
  );

  test('a redirect is held to the address rule', async () => {
    fal.behaviour.redirectTo = 'data:image/png;base64,AAAA';
    fal.failNext('download-redirect');
    await expect(collect(picture, await outcomeOf(picture))).rejects.toThrow(/only to and from public HTTPS/);
  });

  test('a file over the limit is refused', async () => {
    const [{ url }] = (await outcomeOf(picture)).result.images;
    const options = { trustedOrigin: fal.origin, mostBytes: 100 };
    await expect(download(url, kit.pathOf('big'), options)).rejects.toMatchObject({ code: 'too_large' });
  });
});
