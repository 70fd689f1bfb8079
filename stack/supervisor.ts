// The background process that notices a dead part of the stack, and guards Temporal's UI. Its environment holds the keys.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive } from './liveness.ts';
import { isLocked } from './lock.ts';
import { builtFile } from './paths.ts';
import { readState, type StackState } from './state.ts';
import { guardTemporalUi } from './temporal-ui.ts';

const CHECK_EVERY_MS = 500;
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [1000, 60_000];

const [home = '', uiPort] = process.argv.slice(2);

const hasDeadPart = (state: StackState) =>
  state.supervisor?.parts.some((part) => !isAlive(state[part])) || (state.api?.wanted && !isAlive(state.api));

/** In a process of its own, so that the code which starts the parts is of their build, even after an upgrade in place. */
const revive = () =>
  once(spawn(process.execPath, [builtFile('revive.js')], { stdio: ['ignore', 'inherit', 'inherit'] }), 'exit');

await guardTemporalUi(Number(uiPort), () => readState(home).temporal?.ui);
// The keys would end with this process, and a machine that is out of descriptors or disk space may recover.
process.on('uncaughtException', console.error);
// The command that started this process may have gone, and that is no error.
process.send?.('ready', undefined, undefined, () => {});

let [pauseMs, notBefore] = [FIRST_PAUSE_MS, 0];
for (;;) {
  await sleep(CHECK_EVERY_MS);
  try {
    // The command that holds the lock is starting, replacing or stopping the parts.
    if (await isLocked(home)) continue;
    const state = readState(home);
    if (state.supervisor?.pid !== process.pid) process.exit();
    if (!hasDeadPart(state) || performance.now() < notBefore) continue;
    // The pause doubles while a part cannot start, or keeps dying soon after it does.
    if (performance.now() > notBefore + LONGEST_PAUSE_MS) pauseMs = FIRST_PAUSE_MS;
    await revive();
    notBefore = performance.now() + pauseMs;
    pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS);
  } catch (error) {
    console.error(error);
    await sleep(LONGEST_PAUSE_MS);
  }
}
