// Greenlight's worker inside your own process, in place of the background one.
//   node examples/own-worker.mjs
import { connect } from 'greenlight';
import { prepare, startWorker } from 'greenlight/worker';

const settings = await prepare({ ...process.env, GREENLIGHT_TASK_QUEUE: 'my-service' });
const worker = await startWorker(settings);
const greenlight = await connect({ settings });
try {
  const { id: run } = await greenlight.startRun({ request: 'how many credits do I have?' });
  const { answers } = await greenlight.waitForRun({ run });
  console.log(answers.join('\n'));
} finally {
  await Promise.all([greenlight.close(), worker.stop()]);
}
