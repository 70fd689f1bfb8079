import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { processorSeconds } from './processor-time.ts';
import { openSlowSeller } from './slow-provider.ts';
import { openBenchStack } from './studio.ts';

export async function until(isSo) {
  while (!(await isSo())) await sleep(100);
}

/** A stack of its own, a slow seller, and one engine's worker. */
export async function openWaiting(engine, jobs) {
  const [stack, seller] = [await openBenchStack({ ownWorker: true }), await openSlowSeller()];
  const { home, greenlight, purchases } = stack;
  const { temporal, postgres, api } = home.state();
  const env = {
    ...stack.settings.env,
    GREENLIGHT_PROVIDER_LIMIT: 100_000,
    GREENLIGHT_PUBLIC_URL: `http://127.0.0.1:${api.port}`,
  };
  const worker = fork(new URL('waiting-worker.ts', import.meta.url));
  process.once('exit', () => worker.kill('SIGKILL'));
  worker.send({ engine, origin: seller.origin, settings: { ...stack.settings, env }, jobs });
  await once(worker, 'message');
  const metrics = /Metrics: (\S+)/.exec(readFileSync(join(home.folder, 'logs', 'temporal.log'), 'utf8'))[1];

  const processorTime = () => processorSeconds({ worker, temporal, postgres });

  /** The server's own count of what Temporal Cloud would bill. */
  async function actions() {
    const lines = (await (await fetch(metrics)).text()).split('\n');
    const counts = lines.filter((line) => line.startsWith('action{') && line.includes('namespace="default"'));
    return counts.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  }

  return {
    ...stack,
    seller,
    actions,
    peakMegabytes: () =>
      Math.round(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${worker.pid}/status`, 'utf8'))[1] / 1024),

    /** Over so many seconds: the cores that each process used, and the actions and polls made. */
    async observe(seconds) {
      const [billed, polls, before] = [await actions(), seller.polls(), processorTime()];
      await sleep(seconds * 1000);
      const cores = Object.entries(processorTime()).map(([name, used]) => [name, (used - before[name]) / seconds]);
      return { ...Object.fromEntries(cores), actions: (await actions()) - billed, polls: seller.polls() - polls };
    },

    /** Starts and approves a run, and resolves to its id. By default it buys one job. */
    async approved(steps = purchases.slice(0, 1)) {
      const { id: run, plan } = await greenlight.waitForRun({
        run: (await greenlight.startRun({ request: 'Wait', steps })).id,
      });
      const verdict = await greenlight.decide({ run, decision: 'approve', planHash: plan.hash, confirm: true });
      if (!verdict.accepted) throw new Error(verdict.reason);
      return run;
    },
    asleep: (count) => until(async () => (await stack.db.one`select count(*) from watches`).count >= count),
    async close() {
      worker.kill('SIGKILL');
      seller.close();
      await stack.close();
    },
  };
}
