import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** Identifies a process. A pid alone does not, since pids are reused, above all after a reboot. */
export interface ProcessRef {
  pid: number;
  /** What `startTimeOf` gave when it was launched. */
  born: string;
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
