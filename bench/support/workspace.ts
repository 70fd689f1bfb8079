import { readFile, writeFile } from 'node:fs/promises';
import { openTemporal } from '../../adapters/temporal/client.ts';
import { connect } from '../../client/sdk.ts';
import { derivedId } from '../../domain/hash.ts';
import { builtFile } from '../../stack/paths.ts';
import { getAsset, saveAnalysis, saveAsset } from '../../store/projects/assets.ts';
import { findShipped } from '../../store/templates/shipped.ts';
import { saveTemplate } from '../../store/templates/templates.ts';
import { makeLongTalk } from '../../test/support/long-talk.ts';
import { startWorker } from '../../worker/worker.ts';
import { fresh, marker } from './calls/inputs.ts';
import { instantProvider, openBenchStack, rate } from './studio.ts';

/** How much of each a workspace usually has, or one call is given. */
export const USUAL = {
  items: 200,
  revisions: 20,
  unsavedEdits: 5,
  assets: 200,
  talkMinutes: 18,
  paidRuns: 15,
  turns: 10,
  documents: 10,
  batchRows: 10,
  feedRows: 100,
  /** Each is laid out in three shapes. */
  templateRows: 10,
  shots: 6,
  scenes: 15,
  characters: 15,
  templates: 10,
  templateLines: 5,
};

const UNLIMITED = { requests: 100_000, plans: 100_000, approvals: 100_000 };
const PARAGRAPH = 'Our sourdough proves overnight, and every loaf is shaped by hand before dawn.\n\n';

const each = (count, work) => rate(count, 4, work);
const rowsOf = (count) => ['label', ...Array.from({ length: count }, (_, index) => `row ${index}`)].join('\n');

/** Each fills one part of a workspace, and resolves to what the calls need to know of it. */
const PARTS = {
  async reel({ greenlight, kit, size, plan, settings }) {
    const paths = [await kit.video('reel.mp4', { seconds: size.items / 10, size: '32x18', fps: 10 })];
    const [{ id }] = await greenlight.importFiles({ paths });
    await greenlight.putProject({ project: 'reel', media: [id] });
    const splits = Array.from({ length: size.items - 1 }, (_, index) => ({
      tool: 'timeline.split',
      input: { atSeconds: (index + 1) / 10 },
    }));
    while (splits.length > 0)
      await greenlight.editProject({ project: 'reel', steps: splits.splice(0, size.items / size.revisions) });
    const card = await plan({ request: 'mute everything', project: 'reel' });
    const temporal = openTemporal(settings);
    const { runId: cardExecution } = await temporal.workflow.getHandle(card.id).describe();
    await temporal.connection.close();
    return { card, cardExecution };
  },

  library: ({ size, copyOfClip }) => each(size.assets, (index) => copyOfClip(`take ${index}`)),

  async talk({ greenlight, db, kit, size }) {
    const [{ id }] = await greenlight.importFiles({ paths: await makeLongTalk(kit, size.talkMinutes) });
    // What listening to hours of silence would find.
    await saveAnalysis(db, { asset: id, kind: 'pauses' }, { sound: [], signal: [] });
    await greenlight.putProject({ project: 'talk', media: [id] });
  },

  paidRuns: ({ size, finish, purchases }) => each(size.paidRuns, () => finish({ steps: purchases })),

  async conversation({ greenlight, kit, size, finish }) {
    for (let turn = 0; turn < size.turns; turn++)
      await finish({ request: `add a marker at the start called 'Door ${turn}'`, project: 'clip' });
    await writeFile(kit.pathOf('said.vtt'), 'WEBVTT\n\n00:00.000 --> 00:01.000\nMute everything.\n');
    const [said] = await greenlight.importFiles({ paths: [await kit.audio('said.wav'), kit.pathOf('said.vtt')] });
    return { said: said.id, conversation: (await greenlight.listConversations({ project: 'clip' }))[0].id };
  },

  async documents({ greenlight, kit, size }) {
    await writeFile(kit.pathOf('note.md'), PARAGRAPH);
    await each(size.documents, (index) =>
      greenlight.putDocument({ name: `note ${index}`, text: PARAGRAPH.repeat(50) }),
    );
  },

  batch: async ({ size, finish }) => ({
    batch: (await finish({ request: undefined, recipe: 'listen', rows: rowsOf(size.batchRows) })).id,
  }),

  async schedule({ greenlight, size }) {
    const terms = { recipe: 'listen', cron: '0 3 1 1 *', budget: 5, monthly: 90, rows: rowsOf(size.feedRows) };
    return { terms, schedule: (await greenlight.createSchedule(terms)).id };
  },

  async film({ size: { shots }, finish }) {
    const input = { about: 'a bakery', shots, seconds: shots, resolution: 72, narration: false, music: false };
    const { id, status } = await finish({ steps: [{ tool: 'film.produce', input }] });
    if (status !== 'completed') throw new Error(`The film is ${status}.`);
    return { film: id };
  },

  cast: ({ greenlight, size }) =>
    each(size.characters, (index) => greenlight.putCharacter({ name: `Baker ${index}`, look: PARAGRAPH })),

  async templates({ greenlight, db, size }) {
    const quote = await findShipped('quote');
    await each(size.templates, (index) => saveTemplate(db, 'default', { ...quote, name: `quote-${index}` }, 'bench'));
    const menu = `<h1>{{name}}</h1>${'<div style="font-size: 14px">Rye with caraway</div>'.repeat(size.templateLines)}`;
    await greenlight.addTemplate({ name: 'menu', html: menu });
    await greenlight.addRecipe({
      yaml: await readFile(new URL('../../recipes/product-promo.yaml', import.meta.url), 'utf8'),
    });
    return { menu };
  },
};

/** A stack of its own. `fill` has its workspace used for `times` the usual work, in the parts that are named. */
export async function usedWorkspace(times, platforms) {
  const stack = await openBenchStack({ ownWorker: true, env: platforms.env });
  const { greenlight, db, kit, home, purchases, settings } = stack;
  const worker = await startWorker(settings, builtFile('workflows.js'), { providers: { instant: instantProvider } });

  const atRest = ({ id }) => greenlight.waitForRun({ run: id });
  const plan = async (input) => atRest(await greenlight.startRun({ request: 'Exact steps', mode: 'plan', ...input }));
  const approve = async ({ id: run, plan: card }) =>
    atRest((await greenlight.decide({ run, decision: 'approve', planHash: card.hash, confirm: true })).run);
  const finish = async (input) => approve(await plan(input));

  await greenlight.putWorkspace({ workspace: 'default', rates: UNLIMITED });
  await greenlight.changeSettings({ pluginPolicy: 'any' });
  const paths = [await kit.video('clip.mp4', { seconds: 1, size: '32x18', fps: 10 })];
  const [{ id: clip }] = await greenlight.importFiles({ paths });
  await greenlight.putProject({ project: 'clip', media: [clip] });
  const steps = [purchases[0], { tool: 'timeline.add', input: { source: { asset: clip } } }, marker('{{label}}')];
  const yaml = JSON.stringify({ name: 'listen', slots: { label: { default: 'x' } }, steps });
  await greenlight.addRecipe({ yaml });
  const { key } = await greenlight.createKey({ role: 'operator' });
  const http = await connect({ url: (await home.json(['status'])).http.url, key });
  const clipAsset = await getAsset(db, 'default', clip);

  const used = {
    ...stack,
    size: Object.fromEntries(Object.entries(USUAL).map(([name, count]) => [name, count * times])),
    platforms,
    http,
    plan,
    finish,
    finished: async (input) => ({ run: (await finish(input)).id }),
    clip,
    yaml,
    out: (extension) => kit.pathOf(`${fresh()}.${extension}`),
    async copyOfClip(name) {
      const id = derivedId('asset', name);
      await saveAsset(db, 'default', { ...clipAsset, id, name });
      return id;
    },
    fill: async (parts) => void Object.assign(used, ...(await Promise.all(parts.map((part) => PARTS[part](used))))),
    async close() {
      await Promise.all([http.close(), worker.stop()]);
      await stack.close();
    },
  };
  return used;
}
