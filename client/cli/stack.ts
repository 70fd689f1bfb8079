import { pathToFileURL } from 'node:url';
import type { Command } from 'commander';
import { mediaQueueOf } from '../../domain/runs/run.ts';
import { checkEnv, parseEnv } from '../../stack/env.ts';
import { ensureStack } from '../../stack/index.ts';
import { builtFile, LOOPBACK, say } from '../../stack/paths.ts';
import { type StackStatus, statusOf } from '../../stack/status.ts';
import { collect, parseNumber, subcommand } from './options.ts';
import { formatTime, padded, print, wantsJson } from './output.ts';

const SERVE_PORT = 8420;

function describe({ home, temporal, postgres, worker, supervisor, http }: StackStatus): string[] {
  const state = ({ embedded, pid }: StackStatus['worker']) =>
    embedded ? (pid ? `running, pid ${pid}` : 'stopped') : 'your own';
  const reachable = temporal.pid || !temporal.embedded;
  return [
    `Temporal     ${state(temporal)}${reachable ? `, at ${temporal.address}, namespace ${temporal.namespace}` : ''}`,
    ...(temporal.ui ? [`Temporal UI  ${temporal.ui}`] : []),
    `Postgres     ${state(postgres)}`,
    `Worker       ${state(worker)}`,
    `API          ${http.pid ? `running, pid ${http.pid}, at ${http.url}` : 'stopped'}`,
    `Supervisor   ${state({ embedded: true, ...supervisor })}`,
    `Data, logs   ${home}`,
  ];
}

async function printStatus(): Promise<void> {
  const status = await statusOf(parseEnv());
  print(status, () => describe(status));
}

/** Aborted by Ctrl-C, so that the command can clear up before it ends. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => controller.abort());
  return controller.signal;
}

export function addStackCommands(program: Command): void {
  const add = (name: string, description: string, action: Parameters<Command['action']>[0]) =>
    subcommand(program, name, description).action(action);

  add(
    'up',
    'start the stack, the API and the console in the background, and print a sign-in link',
    async ({ without }) => {
      const { connectLazily } = await import('./connect.ts');
      const greenlight = await connectLazily(await ensureStack(process.env, { api: true, without }), {});
      const status = await statusOf(parseEnv());
      const { url } = await greenlight.createSignInLink().finally(greenlight.close);
      const signIn = new URL(url, status.http.url ?? undefined).href;
      print({ ...status, signIn }, () => [
        ...describe(status),
        '',
        `Sign in to the console (the link works once): ${signIn}`,
      ]);
      if (!wantsJson) say('\nTry: greenlight run "make a 20-second trailer for our new bakery"');
    },
  ).option('--without <key>', 'take a key, such as FAL_KEY, from the running stack', collect);

  add('down', 'stop the background stack, keeping its data and unfinished runs', async () => {
    const { stopStack } = await import('../../stack/lifecycle.ts');
    const stopped = await stopStack(checkEnv().env);
    const line = stopped.length > 0 ? 'Stopped. Unfinished runs go on at the next start.' : 'Nothing was running.';
    print({ stopped }, () => [line]);
  });

  add('status', 'show what is running, and where', printStatus);

  add('doctor', 'check the programs, services and settings, changing nothing', async () => {
    const { runChecks } = await import('../../stack/doctor.ts');
    const checks = await runChecks(process.env);
    const ok = checks.every((check) => check.ok);
    const lines = checks.map((check) => `${check.ok ? 'ok  ' : 'FAIL'}  ${padded(check.name, 16)} ${check.detail}`);
    print({ ok, checks }, () => lines);
    if (!ok) process.exitCode = 1;
  });

  add('backup', "write the embedded stack's database, media and key to one file, while it runs", async ({ out }) => {
    const { backUp } = await import('../../stack/backup.ts');
    const backup = await backUp(process.env, out, interruption());
    print(backup, () => [
      `Wrote ${backup.path}, ${(backup.bytes / 1e6).toFixed(1)} MB. It holds secrets: keep it private.`,
    ]);
  }).requiredOption('--out <file>', 'the file to write, or to replace');

  add('restore', 'fill an empty home from a backup', async (file) => {
    const { restore } = await import('../../stack/backup.ts');
    const restored = await restore(parseEnv(), file, interruption());
    print(restored, () => [
      `Restored the backup of ${formatTime(restored.createdAt)} into ${restored.home}.`,
      'Start it with "greenlight up", from a shell that has your provider keys.',
      'Open runs and schedules then wait to buy from a provider until you check its account and run "greenlight credits reconcile".',
    ]);
  }).argument('<file>', 'made by "greenlight backup"');

  add('worker', 'run a worker in the foreground, until Ctrl-C', async ({ mediaOnly }) => {
    const { temporal, taskQueue } = await ensureStack({ ...process.env, GREENLIGHT_WORKER: 'external' });
    const queue = mediaOnly ? mediaQueueOf(taskQueue) : taskQueue;
    say(`Working for ${temporal.address}, on the task queue "${queue}". Ctrl-C stops.`);
    await import(pathToFileURL(builtFile('worker.js')).href);
  }).option('--media-only', 'only render and analyse, for an installation that has another worker');

  subcommand(program, 'serve', 'serve the API and the console in the foreground, until Ctrl-C')
    .option('--host <address>', 'what to listen on', LOOPBACK)
    .option('--port <port>', `by default GREENLIGHT_PORT, or ${SERVE_PORT}`, parseNumber)
    .action(async ({ host, port }) => {
      const { env } = await ensureStack(process.env, { keepWorker: true });
      process.argv.push(host, `${port ?? env.GREENLIGHT_PORT ?? SERVE_PORT}`);
      await import(pathToFileURL(builtFile('api.js')).href);
    });
}
