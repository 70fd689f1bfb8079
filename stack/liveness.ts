import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import type { RawEnv } from '../config/env.ts';

/** Identifies a process. A pid alone does not, since pids are reused, above all after a reboot. */
export interface ProcessRef {
  pid: number;
  /** What `startTimeOf` gave when it was launched. */
  born: string;
  /** The size of its log when it was launched. What comes before is from earlier processes. */
  logOffset?: number;
}

/** When a process started, as text to compare. Undefined if it is dead, or a zombie. */
export function startTimeOf(pid: number): string | undefined {
  try {
    if (process.platform === 'linux') {
      const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
      const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
      const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'latin1').trim();
      return state === 'Z' ? undefined : `${boot} ${fields[18]}`;
    }
    const line = execFileSync('/bin/ps', ['-o', 'state=,lstart=', '-p', `${pid}`], { env: { TZ: 'UTC' } });
    const [state, ...started] = line.toString().trim().split(/\s+/);
    return state?.startsWith('Z') ? undefined : started.join(' ');
  } catch {
    return undefined;
  }
}

export const isAlive = (running: ProcessRef | undefined): boolean =>
  running !== undefined && startTimeOf(running.pid) === running.born;

function variablesOf(pid: number): string[] {
  if (process.platform === 'linux') return readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0');
  const line = execFileSync('/bin/ps', ['-Eww', '-o', 'command=', '-p', `${pid}`], { encoding: 'utf8' });
  return line.trimEnd().split(/ (?=\w+=)/);
}

/** The environment that a process was started with, which only its own user can read. Undefined if it is dead. */
export function environmentOf(running: ProcessRef | undefined): RawEnv | undefined {
  if (!running || !isAlive(running)) return undefined;
  try {
    const pairs = variablesOf(running.pid).flatMap((variable) => (variable ? [variable.split(/=(.*)/s, 2)] : []));
    // A process that is exiting has none.
    return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
  } catch {
    return undefined;
  }
}
