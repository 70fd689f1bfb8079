import { readFile, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { startFalDouble } from '../support/fal-double.ts';
import { colourName, openMediaKit } from '../support/media.ts';
import { startOpenAiDouble } from '../support/openai-double.ts';
import { openStudio } from '../support/studio.ts';
import { watchedFfmpeg } from '../support/watched-ffmpeg.ts';
import { expectSoundBooks, tinyFilm } from './films.ts';

function translate({ messages }) {
  const { texts } = JSON.parse(messages.at(-1).content);
  return { json: { translations: texts.map(({ text }) => `Le ${text}`) } };
}

const { programs } = inject('settings');
const kit = openMediaKit(programs);
const watched = watchedFfmpeg(programs, kit.pathOf('ffmpeg'));
let fal;
let model;
let studio;
beforeAll(async () => {
  [fal, model] = [await startFalDouble(programs, { longSide: 128 }), await startOpenAiDouble(translate)];
  const env = { ...fal.env, ...model.env, GREENLIGHT_CRITIC_MODEL: 'off' };
  studio = await openStudio(env, {}, { programs: watched.programs });
});
afterAll(async () => {
  await studio.close();
  await Promise.all([fal.close(), model.close()]);
  kit.close();
});

const script = JSON.stringify({
  title: 'Loaf',
  characters: [{ name: 'Maya', look: 'Red scarf' }],
  scenes: [
    {
      name: 'Bakery',
      shots: [
        { firstFrame: 'Maya at the oven', seconds: 1, lines: [{ speaker: 'Maya', text: 'Ready.' }] },
        { file: 'loaf.png', seconds: 1, narration: 'Daily.', onScreenText: 'Open' },
      ],
    },
  ],
});

test('one approval gives three shapes in two languages, and buys pictures once and each line once per language', async () => {
  const greenlight = await studio.workspace();
  const edges = 'drawbox=x=0:w=iw/8:color=red:t=fill,drawbox=x=iw*7/8:w=iw/8:color=red:t=fill';
  const refs = await greenlight.imported(await kit.image('loaf.png', { colour: 'blue', filter: edges }));
  const deliver = { shapes: ['16:9', '9:16', '1:1'], languages: [{ code: 'fr', voiced: true }], sidecar: 'srt' };
  const run = await greenlight.finish(tinyFilm({ script, tier: 'stills', narration: true, deliver }), { refs });
  expect(run.status).toBe('completed');
  await expectSoundBooks(greenlight, run);

  const said = () => fal.bill().flatMap(({ input }) => input.text ?? []);
  expect(said().sort()).toEqual(['Daily.', 'Le Daily.', 'Le Ready.', 'Ready.']);
  // Maya's reference, the bakery's, and the one shot that is not a photo.
  expect(fal.bill().length - said().length).toBe(3);

  const written = await greenlight.exportRun({ run: run.id, out: kit.pathOf('ad.mp4') });
  const names = ['ad', 'ad-9x16', 'ad-1x1', 'ad-fr', 'ad-9x16-fr', 'ad-1x1-fr'];
  expect(written.map(({ path }) => basename(path))).toEqual(names.flatMap((name) => [`${name}.mp4`, `${name}.srt`]));
  const videos = await Promise.all(names.map((name) => kit.asset(kit.pathOf(`${name}.mp4`))));
  const sizes = ['128x72', '72x128', '72x72'];
  expect(videos.map(({ picture }) => `${picture.width}x${picture.height}`)).toEqual([...sizes, ...sizes]);
  expect(await readFile(kit.pathOf('ad-9x16-fr.srt'), 'utf8')).toMatch(/Maya: Le Ready\..*Le Daily\./is);

  const { tracks, seconds } = await greenlight.getTimeline({ project: 'Loaf, 9x16-fr' });
  const itemsOn = (id) => tracks.find((track) => track.id === id).items;
  const { shots } = await greenlight.getFilm({ run: run.id });
  const dubs = shots.map(({ takes }) => takes.find(({ part }) => part === 'voice@fr').asset);
  expect(itemsOn('narration').map(({ source }) => source.asset)).toEqual(dubs);
  expect(itemsOn('text')[0].name).toBe('Le Open');
  // Both edges of the wide photo are in the tall frame.
  const frame = await kit.frameAt(kit.pathOf('ad-9x16-fr.mp4'), seconds - 0.1);
  expect([0.09, 0.5, 0.91].map((x) => colourName(frame.at(x, 0.5)))).toEqual(['red', 'blue', 'red']);

  // Afterwards, a corrected translation buys the one line that changed, and another shape buys nothing.
  const before = fal.bill().length;
  await writeFile(kit.pathOf('fr.json'), JSON.stringify({ 'Ready.': 'Prête.' }));
  const options = { model: 'offline', refs: await greenlight.imported(kit.pathOf('fr.json')) };
  await greenlight.finish('dub the film in French, in 16:9', options);
  const vertical = await greenlight.finish('make it vertical', { model: 'offline' });
  expect(vertical).toMatchObject({ status: 'completed', spent: 0, plan: { cost: { high: 0 } } });
  expect(await greenlight.getProject({ project: vertical.projects[0] })).toMatchObject({ width: 72, height: 128 });
  expect(fal.bill().slice(before)).toMatchObject([{ input: { text: 'Prête.' } }]);
  expect(model.requests).toHaveLength(1);

  // A line that was corrected while its language was only subtitled is bought when it is voiced again.
  await writeFile(kit.pathOf('fr.json'), JSON.stringify({ 'Ready.': 'Voilà.' }));
  const inFrench = (voiced) => [{ tool: 'film.deliver', input: { languages: [{ code: 'fr', voiced }] } }];
  await greenlight.finish(inFrench(false), { refs: await greenlight.imported(kit.pathOf('fr.json')) });
  expect((await greenlight.plan(inFrench(true))).plan.changes[0]).toContain('buy 1 line');
});

test('a subtitled video keeps the lip-sync and the voices, and a voiced one has the clip from before its lip-sync', async () => {
  const greenlight = await studio.workspace();
  const refs = await greenlight.imported(await kit.image('loaf.png'));
  const languages = [{ code: 'fr', voiced: true }, { code: 'de' }];
  const deliver = { shapes: ['9:16'], languages };
  const run = await greenlight.finish(tinyFilm({ script, narration: true, deliver }), { refs });
  const [{ takes }] = (await greenlight.getFilm({ run: run.id })).shots;
  async function opening(project) {
    const { tracks } = await greenlight.getTimeline({ project });
    const first = (id) => tracks.find((track) => track.id === id).items[0];
    const partOf = (id) => takes.find(({ asset }) => asset === first(id).source.asset).part;
    return [partOf('main'), partOf('narration'), first('captions').name];
  }
  expect(await opening('Loaf')).toEqual(['lipsync', 'voice', 'Ready.']);
  expect(await opening('Loaf, de')).toEqual(['lipsync', 'voice', 'Le Ready.']);
  expect(await opening('Loaf, fr')).toEqual(['clip', 'voice@fr', 'Le Ready.']);
  expect(fal.bill().filter(({ endpoint }) => /sync/.test(endpoint))).toHaveLength(1);
});

test("the shapes besides the master's are encoded from one decoding of the clips", async () => {
  const greenlight = await studio.workspace();
  const oneShot = JSON.stringify({
    title: 'Oven',
    scenes: [{ name: 'Bakery', shots: [{ firstFrame: 'An oven', seconds: 1 }] }],
  });
  const before = watched.encoded().length;
  const run = await greenlight.finish(tinyFilm({ script: oneShot, deliver: { shapes: ['16:9', '9:16', '1:1'] } }));
  const written = await greenlight.exportRun({ run: run.id, out: kit.pathOf('oven.mp4') });
  const videos = await Promise.all(written.map(({ path }) => kit.asset(path)));
  expect(videos.map(({ picture }) => `${picture.width}x${picture.height}`)).toEqual(['128x72', '72x128', '72x72']);
  expect(watched.encoded().slice(before)).toHaveLength(2);
});
