import { pathToFileURL } from 'node:url';
import type { Command } from 'commander';
import { ensureStack } from '../../worker/stack/index.ts';
import { builtFile, say } from '../../worker/stack/places.ts';
import { type StackStatus, statusOf } from '../../worker/stack/status.ts';

function print(command: Command, value: unknown, lines: string[]): void {
  console.log(command.optsWithGlobals().json ? JSON.stringify(value, null, 2) : lines.join('\n'));
}

function describe({ home, temporal, postgres, worker }: StackStatus): string[] {
  const state = ({ embedded, pid }: StackStatus['worker']) =>
    embedded ? (pid ? `running, pid ${pid}` : 'stopped') : 'your own';
  const reachable = temporal.pid || !temporal.embedded;
  return [
    `Temporal     ${state(temporal)}${reachable ? `, at ${temporal.address}, namespace ${temporal.namespace}` : ''}`,
    ...(temporal.ui ? [`Temporal UI  ${temporal.ui}`] : []),
    `Postgres     ${state(postgres)}`,
    `Worker       ${state(worker)}`,
    `Data, logs   ${home}`,
  ];
}

function printStatus(command: Command): void {
  const status = statusOf(process.env);
  print(command, status, describe(status));
}

export function addStackCommands(program: Command): void {
  const add = (name: string, description: string, action: (command: Command) => unknown) =>
    program
      .command(name)
      .description(description)
      .action(async (_options, command) => void (await action(command)));

  add('up', 'start Temporal, Postgres and a worker in the background', async (command) => {
    await ensureStack();
    printStatus(command);
    if (!command.optsWithGlobals().json) say('\nTry: greenlight run "make a 20-second trailer for our new bakery"');
  });

  add('down', 'stop the background stack, keeping its data and unfinished runs', async (command) => {
    const { stopStack } = await import('../../worker/stack/repair.ts');
    const stopped = await stopStack(process.env);
    const line = stopped.length > 0 ? 'Stopped. Unfinished runs go on at the next start.' : 'Nothing was running.';
    print(command, { stopped }, [line]);
  });

  add('status', 'show what is running, and where', printStatus);

  add('doctor', 'check the programs, services and settings, changing nothing', async (command) => {
    const { examine } = await import('../../worker/stack/doctor.ts');
    const checks = await examine(process.env);
    const ok = checks.every((check) => check.ok);
    const lines = checks.map((check) => `${check.ok ? 'ok  ' : 'FAIL'}  ${check.name.padEnd(16)} ${check.detail}`);
    print(command, { ok, checks }, lines);
    if (!ok) process.exitCode = 1;
  });

  add('worker', 'run a worker in the foreground, until Ctrl-C', async () => {
    const { temporal, taskQueue } = await ensureStack({ ...process.env, GREENLIGHT_WORKER: 'external' });
    say(`Working for ${temporal.address}, on the task queue "${taskQueue}". Ctrl-C stops.`);
    await import(pathToFileURL(builtFile('worker.js')).href);
  });
}
