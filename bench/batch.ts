import { builtFile } from '../stack/paths.ts';
import { startWorker } from '../worker/worker.ts';
import { instantProvider, machine, openBenchStack, timed } from './support/studio.ts';

// A batch from its start to its end, with one purchase and one edit in each row.
const { settings, greenlight, purchases, close } = await openBenchStack({ ownWorker: true });
const worker = await startWorker(settings, builtFile('workflows.js'), { providers: { instant: instantProvider } });
const steps = [purchases[0], { tool: 'timeline.addTrack', input: { kind: 'audio', name: '{{label}}' } }];
await greenlight.addRecipe({ yaml: JSON.stringify({ name: 'rows', slots: { label: {} }, steps }) });

const batchOf = (size) =>
  timed(async () => {
    const rows = ['label', ...Array.from({ length: size }, (_, index) => `${index} of ${size}`)].join('\n');
    const { id: run, plan } = await greenlight.waitForRun({
      run: (await greenlight.startRun({ recipe: 'rows', rows })).id,
    });
    await greenlight.decide({ run, decision: 'approve', planHash: plan.hash, confirm: true });
    const { status, spent } = await greenlight.waitForRun({ run, untilEnded: true });
    if (status !== 'completed' || spent !== size) throw new Error(`The batch is ${status}, and spent ${spent}.`);
  });

await batchOf(60);
const [small, large] = [await batchOf(100), await batchOf(1000)];
console.log(
  `100 rows: ${(small / 1000).toFixed(1)} s. 1,000 rows: ${(large / 1000).toFixed(1)} s. Ratio ${(large / small).toFixed(1)}`,
);
console.log(machine());
await worker.stop();
await close();
