import { mkdtemp, rm } from 'node:fs/promises';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { PROVIDERS } from '../../adapters/providers/index.ts';
import { isAlive, type ProcessRef } from '../../stack/liveness.ts';
import { withLock } from '../../stack/lock.ts';
import { builtFile } from '../../stack/paths.ts';
import { eventually, signal, stop } from '../../stack/processes.ts';
import { readState } from '../../stack/state.ts';

const SETTING = /^(GREENLIGHT|TEMPORAL|OPENAI|AWS)_/;
const OF_PROVIDERS = PROVIDERS.flatMap(({ settings }) => Object.values(settings));
const PROGRAM = /^GREENLIGHT_(CACHE|FFMPEG|FLITE|TEMPORAL|POSTGRES)$/;

/** A developer's keys and servers must never be reached by a test, or by anything that it starts. */
export function forgetUserSettings() {
  for (const name of Object.keys(process.env)) {
    if (OF_PROVIDERS.includes(name) || (SETTING.test(name) && !PROGRAM.test(name))) delete process.env[name];
  }
  // A bucket with no keys asks AWS's credential chain, which would read ~/.aws and call the machine's metadata service.
  Object.assign(process.env, {
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CONFIG_FILE: devNull,
    AWS_SHARED_CREDENTIALS_FILE: devNull,
  });
  // A recording with no transcript would have a speech model fetched for it.
  process.env.GREENLIGHT_WHISPER = 'off';
}

/** `kill -9`, resolving once the process is dead. */
export async function kill(running: ProcessRef | undefined) {
  if (!running || !isAlive(running)) return;
  signal(running.pid, 'SIGKILL');
  await eventually(() => !isAlive(running), 10_000);
}

/** Leaves a home's dead parts dead until the next command. A restart that is under way finishes first. */
export async function stopSupervising(home: string) {
  if (isAlive(readState(home).supervisor)) await withLock(home, () => kill(readState(home).supervisor));
}

/** Ends a home's processes at once, and deletes it. */
export async function discardHome(home: string) {
  await stopSupervising(home);
  const { worker, api, temporal, postgres } = readState(home);
  await Promise.all([kill(worker), kill(api), kill(temporal), stop(postgres, 'SIGQUIT')]);
  await rm(home, { recursive: true, force: true, maxRetries: 5 });
}

/** An empty home, and the built CLI pointed at it. The first command starts its stack. */
export async function openHome(settings = {}) {
  const folder = await mkdtemp(join(tmpdir(), 'greenlight home #'));
  const env = { ...process.env, GREENLIGHT_HOME: folder, GREENLIGHT_WHISPER: 'off', ...settings };
  const cli = (args: string[], more = {}) =>
    execa(process.execPath, [builtFile('cli.js'), ...args], { env: { ...env, ...more }, cwd: folder, reject: false });
  return {
    folder,
    env,
    cli,
    json: async (args: string[], more = {}) => JSON.parse((await cli([...args, '--json'], more)).stdout),
    state: () => readState(folder),
    close: () => discardHome(folder),
  };
}
