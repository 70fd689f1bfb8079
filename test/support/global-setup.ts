import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { parseEnv } from '../../config/env.ts';
import type { Settings } from '../../config/settings.ts';
import { findPrograms } from '../../stack/index.ts';
import { ensurePostgres } from '../../stack/postgres.ts';
import { resolveSettings } from '../../stack/settings.ts';
import { readState } from '../../stack/state.ts';
import { ensureTemporal } from '../../stack/temporal.ts';
import { discardHome, forgetUserSettings } from './stack.ts';

declare module 'vitest' {
  interface ProvidedContext {
    settings: Settings;
    temporalProgram: string;
  }
}

/** One real Temporal and one real Postgres for all tests. Each test takes a task queue and a database of its own. */
export default async function setUp(project: TestProject) {
  forgetUserSettings();
  const home = await mkdtemp(join(tmpdir(), 'greenlight-tests-'));
  const tearDown = () => discardHome(home);
  // The servers run in sessions of their own, where Ctrl-C does not reach them.
  process.once('exit', () => void tearDown());

  const env = parseEnv();
  const programs = await findPrograms();
  await Promise.all([ensureTemporal(home, env), ensurePostgres(home, env)]);
  project.provide('settings', {
    ...(await resolveSettings({ ...env, GREENLIGHT_HOME: home }, { ...readState(home), programs })),
    env: parseEnv({}),
  });
  project.provide('temporalProgram', readState(home).temporal?.program);
  return tearDown;
}
