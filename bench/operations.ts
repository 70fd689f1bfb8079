import { connect } from '../client/sdk.ts';
import { machine, median, openBenchStack, rate, timed } from './support/studio.ts';

// Operations through the SDK, HTTP and the CLI, on a workspace of the usual size and on one of ten times that.
const USUAL = { items: 200, runs: 30 };

async function workspaceOf(times) {
  const stack = await openBenchStack();
  const { greenlight, kit, home } = stack;
  const project = 'reel';
  const seconds = (USUAL.items * times) / 10;
  const media = (
    await greenlight.importFiles({ paths: [await kit.video('reel.mp4', { seconds, size: '32x18', fps: 10 })] })
  ).map(({ id }) => id);
  const plan = async (client, request, more) =>
    client.waitForRun({ run: (await client.startRun({ request, project, mode: 'plan', ...more })).id });
  await plan(greenlight, 'mute it', { media });
  for (let from = 1; from < seconds * 10; from += 200) {
    const splits = Array.from({ length: Math.min(200, seconds * 10 - from) }, (_, index) => ({
      tool: 'timeline.split',
      input: { atSeconds: (from + index) / 10 },
    }));
    await greenlight.editProject({ project, steps: splits });
  }
  await rate(USUAL.runs * times, 4, (index) =>
    plan(greenlight, `make an image of door ${index}`, { project: 'other' }),
  );
  const { id: run } = await plan(greenlight, 'mute everything');
  await greenlight.addRecipe({ yaml: '{ name: door, steps: [{ tool: generate.image, input: { prompt: a door } }] }' });
  const [{ id: conversation }] = await greenlight.listConversations({ project: 'other' });
  const { key } = await greenlight.createKey({ role: 'operator' });
  const http = await connect({ url: (await home.json(['status'])).http.url, key });

  const wholeRun = async (client) => {
    const { id, plan: card } = await plan(client, 'delete the last clip');
    await client.decide({ run: id, decision: 'approve', planHash: card.hash });
    await client.waitForRun({ run: id });
    await client.undoRun({ run: id });
  };
  const mute = [{ tool: 'timeline.mute', input: { target: { by: 'position', kind: 'clip', from: 1, to: 1 } } }];
  const operations = {
    show: [(client) => client.getRun({ run }), ['show', run]],
    runs: [(client) => client.listRuns({ limit: 20 }), ['runs', '--limit', '20']],
    record: [(client) => client.getRecord({ run }), ['record', run]],
    credits: [(client) => client.getCredits(), ['credits']],
    ledger: [(client) => client.listLedger(), ['credits', 'ledger']],
    library: [(client) => client.listAssets(), ['library']],
    'project show': [(client) => client.getProject({ project }), ['project', 'show', project]],
    'project history': [(client) => client.getHistory({ project }), ['project', 'history', project]],
    'project edit': [
      (client) => client.editProject({ project, steps: mute }),
      ['project', 'edit', project, JSON.stringify(mute)],
    ],
    'conversation show': [(client) => client.getConversation({ conversation }), ['conversation', 'show', conversation]],
    'conversation search': [
      (client) => client.searchConversations({ words: 'door' }),
      ['conversation', 'search', 'door'],
    ],
    'recipe list': [(client) => client.listRecipes(), ['recipe', 'list']],
    plan: [(client) => plan(client, 'delete the last clip'), ['plan', 'delete the last clip', '--project', project]],
    'plan, approve and undo': [wholeRun],
    verify: [(client) => client.verify(), ['verify']],
  };
  return { ...stack, http, operations };
}

async function typical(work) {
  const times = [];
  while (times.length < 5) times.push(await timed(work));
  return Math.round(median(times));
}

const sizes = [await workspaceOf(1), await workspaceOf(10)];
const rows = {};
for (const name of Object.keys(sizes[0].operations)) {
  const figures = { SDK: [], HTTP: [], CLI: [] };
  for (const { operations, greenlight, http, home } of sizes) {
    const [call, args] = operations[name];
    figures.SDK.push(await typical(() => call(greenlight)));
    figures.HTTP.push(await typical(() => call(http)));
    if (args)
      figures.CLI.push(
        await typical(async () => (await home.cli(args)).failed && Promise.reject(new Error(`${name} failed.`))),
      );
  }
  rows[name] = Object.fromEntries(Object.entries(figures).map(([front, pair]) => [front, pair.join(' / ')]));
}
console.log('Milliseconds, at the usual size / at ten times that');
console.table(rows);

console.log(machine());
for (const size of sizes) await Promise.all([size.http.close(), size.close()]);
