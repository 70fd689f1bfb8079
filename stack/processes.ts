import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readFileSync, renameSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import getPort, { clearLockedPorts } from 'get-port';
import { Refusal } from '../domain/errors.ts';
import { isAlive, type ProcessRef, startTimeOf } from './liveness.ts';
import { LOOPBACK } from './paths.ts';

const START_TIMEOUT_MS = 120_000;
const STOP_TIMEOUT_MS = 20_000;
const MAX_LOG_BYTES = 20 * 2 ** 20;

/** Starts a program in a session of its own, so that it outlives this command and its Ctrl-C. */
export async function launch(
  program: string,
  args: string[],
  { log, fd3, ...options }: SpawnOptions & { log: string; fd3?: number | 'ipc' },
): Promise<{ child: ChildProcess; running: ProcessRef }> {
  mkdirSync(dirname(log), { recursive: true });
  if ((statSync(log, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) renameSync(log, `${log}.old`);
  const output = openSync(log, 'a', 0o600);
  const logOffset = statSync(log).size;
  const stdio: SpawnOptions['stdio'] = ['ignore', output, output, fd3 ?? 'ignore'];
  const child = spawn(program, args, { cwd: '/', ...options, detached: true, stdio });
  closeSync(output);
  await once(child, 'spawn');
  child.unref();
  const pid = child.pid as number;
  return { child, running: { pid, born: startTimeOf(pid) ?? 'never', logOffset } };
}

/** Resolves to whether the condition came true in time. */
export async function eventually(condition: () => boolean | Promise<boolean>, withinMs: number): Promise<boolean> {
  const deadline = Date.now() + withinMs;
  while (!(await condition())) {
    if (Date.now() > deadline) return false;
    await sleep(25);
  }
  return true;
}

/** Rejects, with the likely cause from the log, if the process dies or is not ready in time. */
export async function waitUntilReady(
  name: string,
  running: ProcessRef,
  log: string,
  isReady: () => boolean | Promise<boolean>,
): Promise<void> {
  const inTime = await eventually(async () => !isAlive(running) || (await isReady()), START_TIMEOUT_MS);
  if (inTime && isAlive(running)) return;
  const lines = readFileSync(log).subarray(running.logOffset).toString().trim().split('\n').slice(-30);
  const cause = lines.findLast((line) => /error|fatal|panic/i.test(line)) ?? (lines.at(-1) || 'it logged nothing');
  const how = inTime ? 'stopped while starting' : `did not answer within ${START_TIMEOUT_MS / 1000} s`;
  throw new Refusal('configuration', `${name} ${how}: ${cause.trim().slice(0, 300)} (see ${log})`);
}

/** A process that has already ended is no error. */
export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

/** Signals a process to stop, and kills it if it takes too long. No part of the stack loses data to a kill. */
export async function stop(running: ProcessRef | undefined, firstSignal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
  for (const name of [firstSignal, 'SIGKILL'] as const) {
    if (!running || !isAlive(running)) return;
    signal(running.pid, name);
    await eventually(() => !isAlive(running), STOP_TIMEOUT_MS);
  }
}

/**
 * The port used last time, so that live workers reconnect, or else a free one. It is below the ephemeral range,
 * where an outgoing connection could take it while its server is down. `taken` is chosen but not yet bound.
 */
export function choosePort(previous?: number, taken?: number): Promise<number> {
  clearLockedPorts();
  const fresh = Array.from({ length: 50 }, () => randomInt(20_000, 32_000));
  return getPort({ host: LOOPBACK, port: previous ? [previous, ...fresh] : fresh, exclude: taken ? [taken] : [] });
}
