import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Env } from '../config/env.ts';
import { findOrInstall, type ProgramSpec } from './install.ts';
import { LOOPBACK, logOf } from './paths.ts';
import { choosePort, launch, stop, waitUntilReady } from './processes.ts';
import { canKeepTemporal } from './restart-rules.ts';
import { readState, recordLaunch, type TemporalServer } from './state.ts';
import { chooseUiAddress } from './temporal-ui.ts';

export const TEMPORAL: ProgramSpec = {
  name: 'temporal',
  setting: 'GREENLIGHT_TEMPORAL',
  packages: { conda: 'temporalio-cli', brew: 'temporal' },
  // The SDK offers its download only as a step of starting a server.
  async download(downloadDir) {
    const { TestWorkflowEnvironment } = await import('@temporalio/testing');
    const executable = { type: 'cached-download', downloadDir } as const;
    await (await TestWorkflowEnvironment.createLocal({ server: { executable, startupTimeout: '1m' } })).teardown();
  },
  whyUnusable: async (path) =>
    (await execa`${path} server start-dev --help`).stdout.includes('--dynamic-config-value')
      ? undefined
      : 'is not the Temporal CLI',
};

/** One machine needs no partitions, and no pause between its queues' polls. */
const TUNING = {
  'system.enableActivityEagerExecution': true,
  'history.transferProcessorMaxPollRPS': 1000,
  // An erased run's history is deleted only once its closing has been acknowledged, by default every 30 s.
  'history.transferProcessorUpdateAckInterval': '"3s"',
  'matching.numTaskqueueReadPartitions': 1,
  'matching.numTaskqueueWritePartitions': 1,
};

/** Erased text must not linger: deleted rows are zeroed, and the log of writes is cut back after each checkpoint. */
const PRAGMAS = ['journal_mode=WAL', 'secure_delete=on', 'journal_size_limit=0'];

async function start(home: string, env: Env, previous?: TemporalServer): Promise<TemporalServer> {
  const program = await findOrInstall(TEMPORAL, env);
  await stop(previous);
  const port = await choosePort(previous?.port);
  const ui = (await chooseUiAddress(previous?.ui)) ?? null;
  // Temporal's HTTP API cannot be turned off, and any web page could post to it. So it takes no host that exists.
  const config = { ...TUNING, 'frontend.httpAllowedHosts': JSON.stringify([`${randomUUID()}.invalid`]) };
  const folder = join(home, 'temporal');
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const args = [
    ...['server', 'start-dev', '--ip', LOOPBACK, '--port', `${port}`],
    ...(ui ? ['--ui-ip', ui.host, '--ui-port', `${ui.port}`, '--ui-public-path', ui.path] : ['--headless']),
    // The path is relative because it goes into a URI, where a folder's "?" or "#" would cut it short.
    ...['--db-filename', 'temporal.db', '--log-level', 'error'],
    ...PRAGMAS.flatMap((pragma) => ['--sqlite-pragma', pragma]),
    ...Object.entries(config).flatMap(([key, value]) => ['--dynamic-config-value', `${key}=${value}`]),
  ];
  // Collecting garbage a third as often saves the server a tenth of its work, for about 100 MB.
  const options = { log: logOf(home, 'temporal'), cwd: folder, env: { HOME: folder, GOGC: '300' } };
  const { running } = await launch(program, args, options);
  const temporal = { ...running, program, port, ui };
  recordLaunch(home, running, { temporal });
  return temporal;
}

async function isReady({ program, port }: TemporalServer, home: string): Promise<boolean> {
  // A starting server may reset the socket, and an error with no listener would end this process.
  const socket = connect(port, LOOPBACK).on('error', () => {});
  try {
    await once(socket, 'connect');
    const run = execa({ env: { HOME: home }, extendEnv: false, timeout: 10_000 });
    await run`${program} operator namespace describe --namespace default --address ${LOOPBACK}:${port}`;
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

/** Starts the home's Temporal unless it is running, and resolves once it answers. */
export async function ensureTemporal(home: string, env: Env): Promise<TemporalServer> {
  const previous = readState(home).temporal;
  const server = previous && canKeepTemporal(previous) ? previous : await start(home, env, previous);
  await waitUntilReady('Temporal', server, logOf(home, 'temporal'), () => isReady(server, home));
  return server;
}
