import { readFile } from 'node:fs/promises';
import { machine, median, openBenchStack, rate, timed } from './support/studio.ts';

// What runs that are parked at their cards cost a worker, and a new run.
const PARKED = Number(process.argv[2]?.replace('--runs=', '') ?? 10_000);
const steps = [{ tool: 'timeline.resize', input: { aspect: '9:16' } }];

const [idle, busy] = [await openBenchStack(), await openBenchStack()];
const park = async ({ greenlight }) =>
  greenlight.waitForRun({ run: (await greenlight.startRun({ request: 'Park', steps })).id });

async function wholeRun(stack) {
  const { id: run, plan } = await park(stack);
  await stack.greenlight.decide({ run, decision: 'approve', planHash: plan.hash });
  await stack.greenlight.waitForRun({ run, untilEnded: true });
}

await rate(300, 16, () => wholeRun(idle));
const perSecond = await rate(PARKED, 16, () => park(busy));
const times = { idle: [], busy: [] };
for (let round = 0; round < 61; round++) {
  times.idle.push(await timed(() => wholeRun(idle)));
  times.busy.push(await timed(() => wholeRun(busy)));
}

const status = await readFile(`/proc/${busy.home.state().worker.pid}/status`, 'utf8');
const [withNone, withAll] = [median(times.idle), median(times.busy)];
console.log(
  `${PARKED} runs parked, at ${Math.round(perSecond)} a second. The worker's peak: ${Math.round(/VmHWM:\s*(\d+)/.exec(status)[1] / 1024)} MB`,
);
console.log(
  `A new run: ${Math.round(withAll)} ms, against ${Math.round(withNone)} ms when idle: ${(withAll / withNone).toFixed(2)}`,
);
console.log(machine());
await Promise.all([idle.close(), busy.close()]);
