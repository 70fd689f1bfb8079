import { cpus, loadavg } from 'node:os';
import { join } from 'node:path';
import { connect } from '../../client/sdk.ts';
import { ensureStack } from '../../stack/index.ts';
import { forgetUserSettings, openHome } from '../../test/support/stack.ts';

forgetUserSettings();

export const machine = (): string => `${cpus().length} cores, load ${loadavg()[0]?.toFixed(1)}`;

/** A warm embedded stack of its own, with the plan limits out of the way. */
export async function openFilmStack(env = {}) {
  const home = await openHome(env);
  await home.cli(['up']);
  const settings = await ensureStack(home.env);
  const greenlight = await connect({ settings });
  await greenlight.grantCredits({ credits: 1_000_000 });
  await greenlight.changeSettings({ mostCreditsPerPlan: 1_000_000 });

  /** Takes a film to its card. The function that it resolves to approves it, and times it until its file is written. */
  async function plan(input: object, client = greenlight) {
    const started = await client.startRun({
      request: 'A film',
      mode: 'plan',
      steps: [{ tool: 'film.produce', input }],
    });
    const { id, plan: card } = await client.waitForRun({ run: started.id });
    async function produce(): Promise<number> {
      const start = performance.now();
      await client.decide({ run: id, decision: 'approve', planHash: card?.hash ?? '', confirm: true });
      const run = await client.waitForRun({ run: id, untilEnded: true });
      if (run.status !== 'completed') throw new Error(`The film is ${run.status}: ${run.failure?.reason}`);
      await client.exportRun({ run: id, out: join(home.folder, `${id}.mp4`) });
      return (performance.now() - start) / 1000;
    }
    return { id, produce };
  }

  async function close(): Promise<void> {
    await greenlight.close();
    await home.close();
  }
  return { home, settings, greenlight, plan, close };
}
