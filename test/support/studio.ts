import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { inject } from 'vitest';
import { openTemporal } from '../../adapters/temporal/client.ts';
import { connect } from '../../client/sdk.ts';
import { parseEnv } from '../../stack/env.ts';
import { builtFile } from '../../stack/paths.ts';
import { openDatabase } from '../../store/db.ts';
import { migrate } from '../../store/migrate.ts';
import { createWorkspace } from '../../store/workspaces/workspaces.ts';
import { startWorker } from '../../worker/worker.ts';

const unique = (prefix) => `${prefix}_${randomUUID().replaceAll('-', '').slice(0, 12)}`;

/** A new database on the shared Postgres, with today's schema or the one that a folder of migrations gives. */
export async function createDatabase({ migrations = '' } = {}) {
  const shared = inject('settings').databaseUrl;
  const name = unique('test');
  const admin = new pg.Client(shared);
  await admin.connect();
  await admin
    .query(`create database ${name} template ${migrations ? 'template0' : 'migrated'}`)
    .finally(() => admin.end());
  const url = shared.replace(/\/[^/?]*(\?|$)/, `/${name}$1`);
  if (migrations) await migrate(url, migrations);
  return url;
}

/** A whole Greenlight for one test file: its own database, storage, task queue and worker. */
export async function openStudio(env = {}, extras = {}, own = {}) {
  const settings = {
    ...inject('settings'),
    env: parseEnv({ GREENLIGHT_SECRET_KEY: randomUUID(), GREENLIGHT_WHISPER: 'off', ...env }),
    databaseUrl: await createDatabase(),
    storageFolder: await mkdtemp(join(tmpdir(), 'greenlight-studio-')),
    taskQueue: unique('queue'),
    ...own,
  };
  const db = openDatabase(settings.databaseUrl);
  const temporal = openTemporal(settings);
  const start = (changed = {}) =>
    startWorker({ ...settings, env: { ...settings.env, ...changed } }, builtFile('workflows.js'), extras);
  let worker = await start();
  const clients = [];

  return {
    settings,
    db,
    temporal,
    stopWorker: () => worker.stop(),
    /** As from a shell in which these settings differ. */
    async startWorker(changed) {
      worker = await start(changed);
    },

    /** The SDK for a new workspace, so that tests in one file share nothing. */
    async workspace({ credits = 1000 } = {}) {
      const workspace = unique('workspace');
      await createWorkspace(db, workspace, credits);
      const greenlight = await connect({ settings, workspace, actor: 'tester' });
      clients.push(greenlight);
      return { ...greenlight, workspace, ...shortcuts(greenlight) };
    },

    async close() {
      await Promise.all([worker.stop(), ...clients.map((client) => client.close())]);
      await Promise.all([db.close(), temporal.connection.close()]);
      await rm(settings.storageFolder, { recursive: true, force: true });
    },
  };
}

function shortcuts(greenlight) {
  const rest = ({ id }) => greenlight.waitForRun({ run: id });
  const approve = (run, more = {}) =>
    greenlight.decide({ run: run.id, decision: 'approve', planHash: run.plan.hash, confirm: true, ...more });

  /** Takes a sentence, or a list of tool calls, to its card or question. */
  async function plan(request, options = {}) {
    const given = Array.isArray(request) ? { request: 'Exact steps', steps: request } : { request };
    return rest(await greenlight.startRun({ mode: 'plan', ...given, ...options }));
  }

  /** Approves a card, and waits until the run ends or needs a person. */
  async function carryOut(run, more = {}) {
    if (run.status !== 'awaiting_approval')
      throw new Error(`The run is ${run.status}: ${run.plan?.blockers ?? run.question?.text}`);
    const verdict = await approve(run, more);
    if (!verdict.accepted) throw new Error(verdict.reason);
    return rest(run);
  }

  return {
    plan,
    approve,
    carryOut,
    rest,
    finish: async (request, options = {}) => carryOut(await plan(request, options)),
    ended: ({ id }) => greenlight.waitForRun({ run: id, untilEnded: true }),
    imported: async (...paths) => (await greenlight.importFiles({ paths })).map(({ id }) => id),
  };
}
