import { parseArgs } from 'node:util';
import { OPERATIONS } from '../operations/table.ts';
import { DESKTOP, launchBrowser, settled, visit } from '../test/console/browser.ts';
import { startPlatformDouble } from '../test/support/platform-double.ts';
import { AREAS } from './support/calls/index.ts';
import { machine, median, timed } from './support/studio.ts';
import { USUAL, usedWorkspace } from './support/workspace.ts';

// Every operation through the SDK, HTTP and the CLI, and the console's pages, on a workspace of the usual size and on
// one of ten times that. --only takes areas or calls, such as films,verify, and fills only what they need.
const { values } = parseArgs({
  options: {
    only: { type: 'string', default: Object.keys(AREAS).join() },
    through: { type: 'string', default: 'SDK,HTTP,CLI,console' },
    times: { type: 'string', default: '1,10' },
    /** A call is sampled until it has taken this long, the making of its inputs included. */
    'sample-ms': { type: 'string', default: '60' },
  },
});
const [only, through, times] = [values.only, values.through, values.times].map((list) => list.split(','));
const MOST_SAMPLES = 5;
const WAITS_FOR_A_PERSON = 3;
/** All of its time is a language model's. */
const UNTIMED = ['writeTemplate'];

const platforms = await startPlatformDouble();
const sizes = await Promise.all(times.map((each) => usedWorkspace(Number(each), platforms)));
const areas = Object.entries(AREAS).map(([area, { needs, calls, pages }]) => {
  const bySize = sizes.map(calls);
  const names = Object.keys(bySize[0]);
  const picked = names.filter((name) => only.includes(area) || only.includes(name));
  return { area, needs, pages, bySize, names, picked };
});
const known = areas.flatMap(({ area, names }) => [area, ...names]);
const missed = [...Object.keys(OPERATIONS), ...only].filter((name) => ![...known, ...UNTIMED].includes(name));
if (missed.length > 0) throw new Error(`bench/support/calls has no call for ${missed.join(', ')}.`);

const parts = [...new Set(areas.flatMap(({ needs, picked }) => (picked.length ? needs : [])))];
const filling = await timed(() => Promise.all(sizes.map((used) => used.fill(parts))));

/** The median of what `measure` resolves to. One sample is dropped from an even number: the first, which is the coldest. */
async function typical(measure) {
  const [samples, until] = [[], performance.now() + Number(values['sample-ms'])];
  do samples.push(await measure());
  while (samples.length < MOST_SAMPLES && performance.now() < until);
  return Math.round(median(samples.slice(1 - (samples.length % 2))));
}

async function command({ home }, args) {
  const { exitCode, stderr } = await home.cli(args);
  if (exitCode !== 0 && exitCode !== WAITS_FOR_A_PERSON) throw new Error(stderr);
}

const rows = {};

/** `measure` is given the index of a size. A failure is reported, and stops no other figure. */
async function record(name, front, measure) {
  if (!through.includes(front)) return;
  try {
    const figures = [];
    for (const index of sizes.keys()) figures.push(await typical(() => measure(index)));
    rows[name] = { ...rows[name], [front]: figures.join(' / ') };
  } catch (error) {
    console.error(`${name} failed through ${front}: ${error.message}`);
    process.exitCode = 1;
  }
}

async function recordCall(name, bySize) {
  const [, hasCommand, call = (client, input) => client[name](input), { local } = OPERATIONS[name] ?? {}] =
    bySize[0][name];
  const timing = (work) => async (index) => {
    const [inputOf, argsOf] = bySize[index][name];
    const input = typeof inputOf === 'function' ? await inputOf() : inputOf;
    return timed(() => work(sizes[index], input, argsOf));
  };
  await record(
    name,
    'SDK',
    timing((used, input) => call(used.greenlight, input)),
  );
  if (!local)
    await record(
      name,
      'HTTP',
      timing((used, input) => call(used.http, input)),
    );
  if (hasCommand)
    await record(
      name,
      'CLI',
      timing((used, input, argsOf) => command(used, argsOf(input))),
    );
}

/** From following a link, with nothing cached, until the page has its content. */
async function opening(page, [path, selector = 'h1', tab]) {
  await page.goto(new URL('/nowhere', page.url()).href);
  await settled(page);
  return timed(async () => {
    await visit(page, path);
    if (tab) await page.getByRole('button', { name: tab }).dispatchEvent('click');
    await page.waitForFunction((wanted) => document.querySelector(wanted), selector);
    await settled(page);
  });
}

async function recordPages() {
  const browser = await launchBrowser();
  const tabs = [];
  for (const { home } of sizes) {
    tabs.push(await browser.newPage({ viewport: DESKTOP }));
    await tabs.at(-1).goto((await home.json(['member', 'link'])).url);
    await settled(tabs.at(-1));
  }
  for (const { pages } of areas.filter(({ area }) => only.includes(area))) {
    for (const name of Object.keys(pages(sizes[0])))
      await record(`the ${name} page`, 'console', (index) => opening(tabs[index], pages(sizes[index])[name]));
  }
  await browser.close();
}

if (through.includes('console')) await recordPages();
for (const { picked, bySize } of areas) for (const name of picked) await recordCall(name, bySize);

console.log(`Milliseconds at ${times.join(' / ')} times the usual size, which is ${JSON.stringify(USUAL)}.`);
console.table(rows, through);
console.log(
  `${Math.round(process.uptime())} s, ${Math.round(filling / 1000)} of them to fill the workspaces. ${machine()}`,
);
await Promise.all([platforms.close(), ...sizes.map((used) => used.close())]);
