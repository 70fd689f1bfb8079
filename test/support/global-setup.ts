import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import type { TestProject } from 'vitest/node';
import type { Settings } from '../../config/settings.ts';
import { parseEnv } from '../../stack/env.ts';
import { findPrograms } from '../../stack/index.ts';
import { migrationsFolder } from '../../stack/paths.ts';
import { ensurePostgres } from '../../stack/postgres.ts';
import { resolveSettings } from '../../stack/settings.ts';
import { readState } from '../../stack/state.ts';
import { ensureTemporal } from '../../stack/temporal.ts';
import { migrate } from '../../store/migrate.ts';
import { discardHome, forgetUserSettings } from './stack.ts';

declare module 'vitest' {
  interface ProvidedContext {
    settings: Settings;
    temporalProgram: string;
  }
}

/** No test crashes this server, so it need not wait for the disk. New databases are copies of `migrated`. */
async function preparePostgres({ url }: { url: string }) {
  const admin = new pg.Client(url);
  await admin.connect();
  for (const setting of ['fsync', 'full_page_writes']) await admin.query(`alter system set ${setting} = off`);
  await admin.query('select pg_reload_conf()');
  await admin.query('create database migrated').finally(() => admin.end());
  await migrate(url.replace(/\/postgres$/, '/migrated'), migrationsFolder);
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
  await Promise.all([ensureTemporal(home, env), ensurePostgres(home, env).then(preparePostgres)]);
  project.provide('settings', {
    ...(await resolveSettings({ ...env, GREENLIGHT_HOME: home }, { ...readState(home), programs })),
    env: parseEnv({ GREENLIGHT_WHISPER: 'off' }),
  });
  project.provide('temporalProgram', readState(home).temporal?.program);
  // From here on only loopback is reached, and each node process would spend a twentieth of a second reading these.
  delete process.env.NODE_EXTRA_CA_CERTS;
  return tearDown;
}
