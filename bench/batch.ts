import { randomUUID } from 'node:crypto';
import { DBOS } from '@dbos-inc/dbos-sdk';
import { applySignalInThread } from '../activities/runs/signals.ts';
import { builtFile } from '../stack/paths.ts';
import { openStorage } from '../store/media/open.ts';
import { startWorker } from '../worker/worker.ts';
import { steps as plainSteps } from './support/plain-steps.ts';
import { instantProvider, machine, openBenchStack, rate, timed } from './support/studio.ts';

// A batch from its approval to its end, with one purchase and one edit in each row.
const { settings, greenlight, db, purchases, close } = await openBenchStack({ ownWorker: true });
const providers = { instant: instantProvider };
const worker = await startWorker(settings, builtFile('workflows.js'), { providers });
const steps = [purchases[0], { tool: 'timeline.addTrack', input: { kind: 'audio', name: '{{label}}' } }];
await greenlight.addRecipe({ yaml: JSON.stringify({ name: 'rows', slots: { label: {} }, steps }) });

/** Times a batch from its approval. `carryOut` takes it from its card to its end. */
async function batchOf(size, carryOut = onGreenlight) {
  const batch = randomUUID();
  const rows = ['label', ...Array.from({ length: size }, (_, index) => `${index} of ${batch}`)].join('\n');
  const { id: run, plan } = await greenlight.waitForRun({
    run: (await greenlight.startRun({ recipe: 'rows', rows })).id,
  });
  const ms = await carryOut(run, { decision: 'approve', planHash: plan.hash, confirm: true });
  const { status, spent } = await greenlight.getRun({ run });
  if (status !== 'completed' || spent !== size) throw new Error(`The batch is ${status}, and spent ${spent}.`);
  return ms;
}

function onGreenlight(run, approval) {
  return timed(() =>
    greenlight.decide({ run, ...approval }).then(() => greenlight.waitForRun({ run, untilEnded: true })),
  );
}

// The same functions as DBOS steps, with a child workflow for each row and as many at once.
const services = { ...settings, db, storage: openStorage(settings, db), providers, definitions: [] };
const step = (name, input) => DBOS.runStep(() => plainSteps[name](services, input), { name });
async function row(run) {
  await step('planRun', { run });
  const { purchase } = (await step('reservePurchases', { run, step: 1, laterSteps: [] })).status;
  await step('callProvider', { purchase });
  await step('commitPurchase', { purchase });
  await step('applyEdits', { run, steps: [2] });
  await step('completeRunIfDone', { run });
}
const dbosRow = DBOS.registerWorkflow(row, { name: 'row' });

async function onDbos(run, payload) {
  // Greenlight's worker would take up the rows as runs that Temporal has lost.
  await worker.stop();
  DBOS.setConfig({ name: 'bench', systemDatabaseUrl: settings.databaseUrl, logLevel: 'error' });
  await DBOS.launch();
  return timed(async () => {
    const signal = { run, name: 'approval', payload, arrival: 1 };
    if ((await plainSteps.applySignal(services, signal)) === 'needsThread') await applySignalInThread(services, signal);
    for (let firstRow = 0; firstRow !== null; ) {
      const { rowRuns, nextRow } = await plainSteps.createRowRuns(services, { run, step: 1, firstRow });
      await rate(rowRuns.length, 8, (index) => dbosRow(rowRuns[index].run));
      firstRow = nextRow;
    }
    await plainSteps.finishBatchIfDone(services, { run, step: 1 });
    await plainSteps.completeRunIfDone(services, { run });
  });
}

await batchOf(60);
const [small, large] = [await batchOf(100), await batchOf(1000)];
console.log(
  `100 rows: ${(small / 1000).toFixed(1)} s. 1,000 rows: ${(large / 1000).toFixed(1)} s. Ratio ${(large / small).toFixed(1)}`,
);
const dbos = await batchOf(1000, onDbos);
console.log(
  `DBOS, 1,000 rows: ${(dbos / 1000).toFixed(1)} s. Greenlight's rate against it: ${(dbos / large).toFixed(2)}`,
);
console.log(machine());
await DBOS.shutdown();
await close();
