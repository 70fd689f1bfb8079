import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** A pid alone is not an identity: it is handed out again, above all after a reboot. */
export interface Running {
  pid: number;
  born: string;
}

/** When a process started. A dead one has no answer, even if its parent has yet to reap it. */
export function birthOf(pid: number): string | undefined {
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

export const isAlive = (running: Running | undefined): boolean =>
  running !== undefined && birthOf(running.pid) === running.born;
