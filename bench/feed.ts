import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { startFeedServer } from '../test/support/feed-server.ts';
import { processorSeconds } from './support/processor-time.ts';
import { machine, openBenchStack, timed } from './support/studio.ts';

// A feed with a photo URL in each row, from the command to its delivered files, with the worker's peak memory.
// --small swaps the recipe for a tenth of a second at 160x90, which leaves the fixed cost of a row.
const { values } = parseArgs({
  options: {
    rows: { type: 'string', default: '1,100,1000' },
    recipe: { type: 'string' },
    small: { type: 'boolean', default: false },
  },
});
const [width, height, seconds] = values.small ? [160, 90, 0.1] : [1080, 1920, 2];
const plain = {
  slots: { name: {}, price: {}, photo: { type: 'media' } },
  steps: [
    { tool: 'timeline.add', input: { source: '{{photo}}', seconds } },
    { tool: 'timeline.resize', input: { width, height } },
    { tool: 'timeline.text', input: { text: '{{name}}, {{price}}', at: 0, seconds } },
    { tool: 'export.render' },
  ],
};

const shop = await startFeedServer();
const { home, greenlight, kit, fileIn, close } = await openBenchStack({ env: { GREENLIGHT_MEDIA_ORIGIN: shop.url } });
await greenlight.addRecipe({
  name: 'feed',
  yaml: values.recipe ? readFileSync(values.recipe, 'utf8') : JSON.stringify(plain),
});
const photo = readFileSync(await kit.image('photo.jpg', { size: values.small ? '160x90' : '1600x1200' }));

const statusOf = (pid) => readFileSync(`/proc/${pid}/status`, 'utf8');
const childrenOf = (pid) =>
  readdirSync(`/proc/${pid}/task`).flatMap((task) =>
    readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').split(' ').filter(Boolean),
  );

/** Zero for a process that has just ended. */
function megabytes(pid, withChildren) {
  try {
    const own = Number(/VmRSS:\s+(\d+)/.exec(statusOf(pid))?.[1] ?? 0) / 1024;
    return withChildren ? childrenOf(pid).reduce((sum, child) => sum + megabytes(child, true), own) : own;
  } catch {
    return 0;
  }
}

async function batchOf(size) {
  const batch = randomUUID().slice(0, 8);
  const lines = Array.from({ length: size }, (_, index) => {
    // Bytes after a JPEG's end make each row's photo another file, so that no cache serves it.
    shop.files.set(`/${index}.jpg`, Buffer.concat([photo, Buffer.from(`${batch} ${index}`)]));
    return `${index},Product ${index} of ${batch},$${index}.99,${shop.url}/${index}.jpg`;
  });
  writeFileSync(fileIn('feed.csv'), ['id,name,price,photo', ...lines].join('\n'));
  const { pid } = home.state().worker;
  const [before, peak] = [processorSeconds(home.state()), { worker: 0, all: 0 }];
  const sampling = setInterval(() => {
    peak.worker = Math.max(peak.worker, megabytes(pid, false));
    peak.all = Math.max(peak.all, megabytes(pid, true));
  }, 200);
  const ms = await timed(async () => {
    const run = await home.json([
      'recipe',
      'run',
      'feed',
      '--rows',
      'feed.csv',
      '--yes',
      '--confirm',
      '--out',
      `${batch}/`,
    ]);
    if (run.status !== 'completed' || run.outputs.length < size)
      throw new Error(JSON.stringify(run.failure ?? run.error ?? run.plan));
  });
  clearInterval(sampling);
  const used = Object.entries(processorSeconds(home.state())).map(
    ([part, now]) => `${part} ${(((now - before[part]) * 1000) / size).toFixed(0)}`,
  );
  return { ms, used, peak };
}

await batchOf(1);
const times = new Map();
for (const size of values.rows.split(',').map(Number)) {
  const { ms, used, peak } = await batchOf(size);
  times.set(size, ms);
  console.log(
    `${size} rows: ${(ms / 1000).toFixed(1)} s, ${(ms / size).toFixed(0)} ms a row. Processor ms a row: ${used.join(', ')}. ` +
      `Peak memory: worker ${peak.worker.toFixed(0)} MB, with its ffmpegs ${peak.all.toFixed(0)} MB.`,
  );
}
if (times.has(100) && times.has(1000))
  console.log(`1,000 rows take ${(times.get(1000) / times.get(100)).toFixed(1)} times as long as 100.`);
console.log(machine());
shop.close();
await close();
