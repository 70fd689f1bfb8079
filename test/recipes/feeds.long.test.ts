import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, inject, onTestFinished, test } from 'vitest';
import { openDestination } from '../../adapters/delivery/destination.ts';
import { probe } from '../../adapters/ffmpeg/probe.ts';
import { connect } from '../../client/sdk.ts';
import { templateFrom } from '../../store/templates/shipped.ts';
import { saveTemplate } from '../../store/templates/templates.ts';
import { tinyFilm } from '../films/films.ts';
import { openApi, openReceiver } from '../support/api.ts';
import { startFeedServer } from '../support/feed-server.ts';
import { openMediaKit } from '../support/media.ts';
import { startS3Double } from '../support/s3-double.ts';
import { openStudio } from '../support/studio.ts';
import { workbookOf } from '../support/workbook.ts';
import { AD, followChangingFeed } from './changing-feed.ts';

/** It buys and renders nothing of its own, so its result is rendered to be delivered. */
const STILL =
  '{ name: still, slots: { photo: { type: media }, note: { default: "" } }, steps: [{ tool: timeline.add, input: { source: "{{photo}}", seconds: 0.1 } }, { tool: timeline.resize, input: { width: 64, height: 64 } }] }';

const { programs } = inject('settings');
const kit = openMediaKit(programs);
const root = mkdtempSync(join(tmpdir(), 'greenlight-feeds-'));
const folderFor = (name) => mkdtempSync(join(root, name));
let [shop, s3, studio, photos] = [];

beforeAll(async () => {
  [shop, s3] = [await startFeedServer(), await startS3Double()];
  photos = await Promise.all(
    ['red', 'blue'].map(async (colour) => readFileSync(await kit.image(`${colour}.png`, { colour }))),
  );
  const aws = {
    AWS_ENDPOINT_URL: s3.bucket.endpoint,
    AWS_REGION: s3.bucket.region,
    AWS_ACCESS_KEY_ID: 'a',
    AWS_SECRET_ACCESS_KEY: 's',
  };
  studio = await openStudio({
    ...aws,
    GREENLIGHT_MEDIA_ORIGIN: shop.url,
    GREENLIGHT_DELIVERY_URL: join(root, 'served'),
  });
});
afterAll(async () => {
  await studio.close();
  for (const each of [shop, s3, kit]) each.close();
  rmSync(root, { recursive: true });
});

test('a batch delivers each row in each shape, loses no row to a dead link, and buys nothing again when its recipe changes', async () => {
  const [user, folder, receiver] = [await studio.workspace(), folderFor('batch'), await openReceiver()];
  await user.createWebhook({ url: receiver.url, events: ['batch.delivered'], allowPrivate: true });
  await user.addRecipe({ yaml: AD });
  const signed = '/red.png?signature=0123456789abcdef';
  shop.files.set(signed, photos[0]);
  mkdirSync(join(folder, 'photos'));
  writeFileSync(join(folder, 'photos/blue.png'), photos[1]);
  const sheet = [
    ['id', 'sku', 'name', 'photo'],
    ['a', '../x', 'Tart', shop.url + signed],
    ['b', 'X', 'Loaf', 'photos\\blue.png'],
    ['c', 'y', 'Bun', `${shop.url}/gone.png`],
  ];
  writeFileSync(join(folder, 'rows.xlsx'), workbookOf(sheet));
  const batch = { recipe: 'ad', feed: join(folder, 'rows.xlsx'), out: join(folder, 'ads/{sku}.mp4') };
  const card = async (more = {}) => user.rest(await user.startRun({ ...batch, ...more }));

  const first = await user.carryOut(await card());
  expect(first.failure.reason).toMatch(/^1 of 3 rows failed.* c: photo: .* status 404/);
  const names = ['X-2-16x9.mp4', 'X-2-1x1.mp4', 'ad.manifest.json', 'x-16x9.mp4', 'x-1x1.mp4'];
  expect(readdirSync(join(folder, 'ads')).sort()).toEqual(names);
  expect((await probe(programs, join(folder, 'ads/x-1x1.mp4'), 'ad')).picture).toMatchObject({ width: 90, height: 90 });
  expect(JSON.parse(readFileSync(join(folder, 'ads/ad.manifest.json'), 'utf8')).rows).toMatchObject([
    { id: 'a', status: 'delivered', files: [{ name: 'x-16x9.mp4', shape: '16:9' }, { shape: '1:1' }] },
    { id: 'b', status: 'delivered' },
    { id: 'c', status: 'not_runnable', files: [] },
  ]);
  expect(JSON.stringify(await user.getRecord({ run: first.id }))).not.toContain('0123456789abcdef');
  await expect
    .poll(() => receiver.received.map(({ body }) => JSON.parse(body).data.rows))
    .toEqual([{ delivered: 2, failed: 1 }]);
  await user.exportRun({ run: first.id, out: join(folder, 'copy/{shape}/{name}.mp4') });
  expect(readdirSync(join(folder, 'copy/1x1')).sort()).toEqual(['Loaf.mp4', 'Tart.mp4']);

  await user.addRecipe({ yaml: AD.replace('"16:9", ', '') });
  const again = await card({ out: 's3://bucket/ads/{id}.mp4', slots: { seconds: 0.1 } });
  expect(again.plan).toMatchObject({
    cost: { high: 0 },
    summary: expect.stringContaining('reusing 2 orders already bought'),
  });
  expect((await user.carryOut(again)).spent).toBe(0);
  expect([...s3.objects.keys()].sort()).toEqual(['ads/a.mp4', 'ads/ad.manifest.json', 'ads/b.mp4']);
  expect((await card({ batch: 'afresh' })).plan.cost.high).toBe(first.spent);
  expect(shop.sent.filter((path) => path === signed)).toHaveLength(1);
  expect(await user.verify()).toEqual({ ok: true, problems: [] });
});

test('a schedule makes and delivers each new or changed row once, though its worker stops, and nothing from a feed that is of no use', async () => {
  const user = await studio.workspace();
  async function interrupt({ hasDelivered }) {
    await expect.poll(hasDelivered, { interval: 5 }).toBe(true);
    await studio.stopWorker();
    await studio.startWorker();
  }
  const scenario = { greenlight: user, shop, photos, folder: folderFor('daily'), days: 2, rows: 3, seed: 1, interrupt };
  const { schedule, inbox } = await followChangingFeed(scenario);
  const feed = shop.files.get('/feed.csv');
  async function occurrenceWith(body) {
    shop.files.set('/feed.csv', body);
    return user.ended(await user.triggerSchedule({ schedule }));
  }
  for (const [body, cause] of [
    [503, /status 503/],
    ['id,name,photo,seconds', /no rows/],
    [feed.replace('seconds', 'length'), /no longer has seconds/],
  ]) {
    expect((await occurrenceWith(body)).plan).toMatchObject({
      blockerCodes: ['feed_unusable'],
      blockers: [expect.stringMatching(cause)],
    });
  }
  expect((await user.getSchedule({ schedule })).warnings).toEqual([expect.stringContaining('no longer has seconds')]);
  expect(await occurrenceWith(feed)).toMatchObject({ status: 'completed', spent: 0 });
  expect(readdirSync(inbox)).toEqual(['ad.manifest.json']);

  const mixed = await occurrenceWith(`${feed}\ndead,Dead,${shop.url}/gone.png,\nlive,Live,p0.png,`);
  expect(mixed.failure.reason).toMatch(/^1 of 2 rows failed.* dead: photo/);
  expect(readdirSync(inbox).sort()).toEqual(['ad.manifest.json', 'live-16x9.mp4', 'live-1x1.mp4']);
  await user.deleteSchedule({ schedule });
});

test('an HTTP caller reads no file of the server, and delivers only under its own folder', async () => {
  const [user, api, folder] = [await studio.workspace(), await openApi(studio), folderFor('remote')];
  const remote = await connect({ url: api.url, key: (await user.createKey({ role: 'admin' })).key });
  onTestFinished(() => remote.close().then(api.stop));
  await user.addRecipe({ yaml: STILL });
  writeFileSync(join(folder, 'red.png'), photos[0]);
  writeFileSync(join(folder, 'rows.json'), '[{"id": "a", "photo": "red.png"}]');
  const batch = { recipe: 'still', feed: join(folder, 'rows.json') };

  expect((await (await api.member(user, 'admin'))('POST /v1/runs', batch)).status).toBe(403);
  for (const out of [join(folder, '{id}.mp4'), '../{id}.mp4', 's3://bucket/{id}.mp4'])
    await expect(remote.startRun({ ...batch, out })).rejects.toMatchObject({ code: 'forbidden' });

  const terms = { every: '1d', budget: 0, monthly: 1, out: 'daily/{id}.mp4' };
  const { id: schedule } = await remote.createSchedule({ ...batch, ...terms });
  const run = await user.ended(await remote.triggerSchedule({ schedule }));
  expect(readdirSync(join(root, 'served', user.workspace, 'daily')).sort()).toEqual(['a.mp4', 'still.manifest.json']);
  await remote.exportRun({ run: run.id, out: join(folder, 'own/{id}-{shape}.mp4') });
  expect(readdirSync(join(folder, 'own')).sort()).toEqual(['a-1x1.mp4', 'still.manifest.json']);
  await remote.deleteSchedule({ schedule });
});

test('a file that was revealed and taken away does not come again when its delivery is repeated', async () => {
  const folder = folderFor('staged');
  const [destination, parcel] = [
    openDestination(folder, studio.settings.env),
    { owner: 'run', name: 'a.png', sha256: '' },
  ];
  await destination.stage(parcel, await kit.image('red.png', { colour: 'red' }));
  expect(existsSync(join(folder, 'a.png'))).toBe(false);
  await destination.reveal(parcel);
  rmSync(join(folder, 'a.png'));
  await destination.reveal(parcel);
  expect(readdirSync(folder)).toEqual([]);
});

test("a changed template makes a row again with the voice that it has, and a schedule's only once it is repinned", async () => {
  const user = await studio.workspace();
  const design = async (colour) =>
    saveTemplate(
      studio.db,
      user.workspace,
      await templateFrom({
        name: 'card',
        version: 0,
        refs: {},
        html: `<style>p { color: ${colour}; font-size: 20px }</style><p>{{name}}</p>`,
      }),
      'tester',
    );
  const steps = [
    { tool: 'timeline.resize', input: { width: 160, height: 90 } },
    { tool: 'generate.voice', input: { text: '{{name}}' } },
    { tool: 'timeline.template', input: { template: 'card', slots: { name: '{{name}}' }, voice: { step: 2 } } },
  ];
  await design('red');
  await user.addRecipe({ yaml: JSON.stringify({ name: 'spoken', slots: { name: {} }, steps }) });
  const table = { recipe: 'spoken', rows: 'id,name\na,Tart' };
  const make = async () => user.carryOut(await user.rest(await user.startRun(table)));
  const first = await make();
  const { id: schedule } = await user.createSchedule({ ...table, each: 'all', every: '1d', budget: 50, monthly: 50 });
  const occur = async () => (await user.rest(await user.triggerSchedule({ schedule }))).plan.summary;
  expect(first.spent).toBeGreaterThan(0);

  await design('blue');
  expect(await make()).toMatchObject({
    status: 'completed',
    spent: 0,
    plan: { summary: expect.stringContaining('reusing 1 order') },
  });
  await design('green');
  expect(await occur()).toContain('1 are already made');
  expect(await occur()).toContain('0 rows');
  await user.updateSchedule({ schedule, repin: true });
  expect(await occur()).toContain('reusing 1 order');
  expect((await user.deleteSchedule({ schedule })).spent).toBe(0);
});

test('a row that can reuse every one of its steps is completed with nothing bought', async () => {
  const user = await studio.workspace();
  const steps = [{ tool: 'generate.voice', input: { text: 'Hello' } }];
  await user.addRecipe({ yaml: JSON.stringify({ name: 'hello', slots: { price: {} }, steps }) });
  const card = async (price) => user.rest(await user.startRun({ recipe: 'hello', rows: `id,price\na,${price}` }));
  await user.carryOut(await card(4));
  expect(await card(5)).toMatchObject({ status: 'completed', spent: 0 });
});

test('two batches that make one row at the same time buy its voice once, as does one whose card was priced before either', async () => {
  const user = await studio.workspace();
  const steps = [
    { tool: 'generate.voice', input: { text: 'Try {{name}}' } },
    { tool: 'timeline.text', input: { text: '{{price}}', at: 0, seconds: 1 } },
  ];
  await user.addRecipe({ yaml: JSON.stringify({ name: 'offer', slots: { name: {}, price: {} }, steps }) });
  async function card(price, ids) {
    const rows = ['id,name,price', ...ids.map((id) => `${id},${id},${price}`)].join('\n');
    return user.rest(await user.startRun({ recipe: 'offer', rows }));
  }
  const [first, second, late] = [await card(4, ['a', 'b']), await card(5, ['b', 'a']), await card(6, ['a', 'b'])];
  const together = await Promise.all([first, second].map((each) => user.carryOut(each)));
  expect(together.map(({ status }) => status)).toEqual(['completed', 'completed']);
  expect(together[0].spent + together[1].spent).toBe(first.plan.cost.high);
  expect(late.plan.cost.high).toBeGreaterThan(0);
  expect(await user.carryOut(late)).toMatchObject({ status: 'completed', spent: 0 });
  expect(await user.verify()).toEqual({ ok: true, problems: [] });
});

test('a bucket is sent each file once, though its batch is run twice at once and then again', async () => {
  const user = await studio.workspace();
  await user.addRecipe({ yaml: STILL });
  shop.files.set('/once.png', photos[0]);
  const batch = { recipe: 'still', rows: `id,photo\na,${shop.url}/once.png`, out: 's3://bucket/once/' };
  const make = async (more) => user.rest(await user.startRun({ ...batch, ...more }));
  // With the row made already, one batch comes to deliver it while the other's upload is on its way.
  await user.carryOut(await make({ out: `${folderFor('first')}/` }));
  s3.link.uploadMs = 1500;
  const runs = await Promise.all([make(), make()]);
  s3.link.uploadMs = 0;
  runs.push(await make());
  expect(runs.map(({ status }) => status)).toEqual(['completed', 'completed', 'completed']);
  expect(s3.written.filter((key) => key === 'once/a.mp4')).toHaveLength(1);
});

test("a row's film is delivered with its other shapes and its posters", async () => {
  const [user, folder] = [await studio.workspace(), folderFor('films')];
  const deliver = { shapes: ['16:9', '9:16'], poster: true };
  const steps = tinyFilm({ about: '{{dish}}', shots: 1, seconds: 2, deliver });
  await user.addRecipe({ yaml: JSON.stringify({ name: 'teaser', slots: { dish: {} }, steps }) });
  const batch = { recipe: 'teaser', rows: 'id,dish\na,a tart', out: join(folder, 'ads/{id}-{shape}.mp4') };
  const run = await user.carryOut(await user.rest(await user.startRun(batch)));
  await user.exportRun({ run: run.id, out: join(folder, 'copy/{id}-{shape}.mp4') });
  const names = ['a-16x9-poster.jpg', 'a-16x9.mp4', 'a-9x16-poster.jpg', 'a-9x16.mp4', 'teaser.manifest.json'];
  for (const each of ['ads', 'copy']) expect(readdirSync(join(folder, each)).sort()).toEqual(names);
  expect((await probe(programs, join(folder, 'ads/a-9x16.mp4'), 'a')).picture).toMatchObject({
    width: 72,
    height: 128,
  });
});
