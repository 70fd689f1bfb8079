import { createHash } from 'node:crypto';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { execa } from 'execa';
import { packageFolder } from '../../stack/paths.ts';
import { ensurePostgres } from '../../stack/postgres.ts';
import { openHome } from '../support/stack.ts';
import { rewriteTemporal, timeShift } from './clock.ts';
import { startDoubles } from './doubles.ts';
import { dumpDatabase, restoreDatabase } from './postgres-dump.ts';
import { SCHEDULE_SECONDS } from './scenario.ts';

/** A loaded home's clock is set this long before its post is due, give or take one firing of its schedule. */
const POST_IN_SECONDS = 20;

const folderOf = (format) => join(import.meta.dirname, 'fixtures', `format-${format}`);
const migrationsIn = (checkout) => join(checkout, 'store', 'migrations');
const temporalFileIn = (home) => join(home.folder, 'temporal', 'temporal.db');
const monthOf = (seconds) => `${new Date(seconds * 1000).toISOString().slice(0, 7)}-01`;

export const readManifest = async (format) =>
  JSON.parse(await readFile(join(folderOf(format), 'manifest.json'), 'utf8'));

export async function migrationDigests(checkout) {
  const digests = {};
  for (const name of (await readdir(migrationsIn(checkout))).sort()) {
    const bytes = await readFile(join(migrationsIn(checkout), name));
    digests[name] = createHash('sha256').update(bytes).digest('hex');
  }
  return digests;
}

/** The key and the media, by their paths in the home. The cache and scratch folders hold nothing that must last. */
async function filesOf(home) {
  const entries = await readdir(join(home.folder, 'storage'), { recursive: true, withFileTypes: true });
  const media = entries
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => relative(home.folder, join(parentPath, name)))
    .filter((path) => !/^storage\/(cache|scratch)\//.test(path));
  const files = {};
  for (const path of ['secret.key', ...media]) files[path] = await readFile(join(home.folder, path), 'base64');
  return files;
}

/** Stores a home that has been stopped, with its doubles and what its release showed. */
export async function saveFixture({ format, commit }, checkout, home, doubles, facts) {
  const folder = folderOf(format);
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  const params = { [constants.BROTLI_PARAM_LGWIN]: constants.BROTLI_MAX_WINDOW_BITS };
  const write = (name, bytes) => writeFile(join(folder, `${name}.br`), brotliCompressSync(bytes, { params }));

  // Stack traces in Temporal's histories name the checkout.
  rewriteTemporal(temporalFileIn(home), (value) => value.replaceAll(checkout, '/'.padEnd(checkout.length, '_')));
  // Drops the free pages. The driver cannot, since it refuses the double-quoted strings in Temporal's schema.
  await execa('sqlite3', [temporalFileIn(home), 'vacuum']);
  await write('temporal.db', await readFile(temporalFileIn(home)));
  const database = await dumpDatabase((await ensurePostgres(home.folder, home.env)).url);
  const parts = { database, files: await filesOf(home), doubles: doubles.save(), facts };
  for (const [name, value] of Object.entries(parts)) await write(`${name}.json`, JSON.stringify(value));

  const manifest = { commit, recordedAt: new Date(), migrations: await migrationDigests(checkout) };
  await writeFile(join(folder, 'manifest.json'), `${JSON.stringify(manifest, null, 2)}\n`);
}

/** A new home that holds a recording, with every time in it moved up to now. Only its Postgres is running. */
export async function loadFixture(format) {
  const read = async (name) => brotliDecompressSync(await readFile(join(folderOf(format), `${name}.br`)));
  const recordedAt = new Date((await readManifest(format)).recordedAt);
  const postDueAt = Date.parse(JSON.parse(await read('facts.json')).runs.post.posts[0].at);
  // Whole firings, so that the history of Temporal's own scheduler still replays.
  const firings = Math.ceil(((Date.now() - postDueAt) / 1000 + POST_IN_SECONDS) / SCHEDULE_SECONDS);
  const shift = timeShift(recordedAt, firings * SCHEDULE_SECONDS);
  const [recordedMonth, thisMonth] = [recordedAt.getTime(), Date.now()].map((time) => monthOf(time / 1000));
  const part = async (name) =>
    JSON.parse(shift.text(`${await read(`${name}.json`)}`).replaceAll(`"${recordedMonth}"`, `"${thisMonth}"`));

  const doubles = await startDoubles(await part('doubles'));
  const home = await openHome(doubles.env);
  try {
    const files = { ...(await part('files')), 'temporal/temporal.db': (await read('temporal.db')).toString('base64') };
    for (const [path, bytes] of Object.entries(files)) {
      await mkdir(dirname(join(home.folder, path)), { recursive: true });
      await writeFile(join(home.folder, path), bytes, 'base64');
    }
    rewriteTemporal(temporalFileIn(home), shift.bytes);
    const { url } = await ensurePostgres(home.folder, home.env);
    await restoreDatabase(url, migrationsIn(packageFolder), await part('database'));
    return { home, doubles, facts: await part('facts') };
  } catch (error) {
    await Promise.all([home.close(), doubles.close()]);
    throw error;
  }
}
