// Installs and builds whatever is missing or stale. It runs before any dependency exists, so it imports none.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const SOURCES =
  'domain config store adapters workflows activities operations stack worker server client console scripts';

const read = (path) => (existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : '');
const digest = (...texts) => createHash('sha256').update(texts.join('\0')).digest('hex');
const manifests = () => digest(read('package.json'), read('package-lock.json'));

function sources() {
  const paths = SOURCES.split(' ')
    .filter((folder) => existsSync(join(root, folder)))
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name)));
  const stamps = paths.sort().map((path) => {
    const stat = statSync(join(root, path), { throwIfNoEntry: false });
    return `${path} ${stat?.size} ${stat?.mtimeMs}`;
  });
  return digest(manifests(), ...stamps);
}

/** Each is stale unless its stamp holds the digest of its inputs. */
const STEPS = [
  {
    doing: 'Installing dependencies',
    stamp: 'node_modules/.greenlight-stamp',
    inputs: manifests,
    command: ['npm', 'install', '--no-save', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error'],
  },
  {
    doing: 'Building Greenlight',
    stamp: 'dist/.stamp',
    inputs: sources,
    command: [process.execPath, 'scripts/build.mjs'],
  },
];

const isStale = ({ stamp, inputs }) => read(stamp) !== inputs();

function isRunning(pid) {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return error.code === 'EPERM';
  }
}

/** The lock is a link to a file that holds its owner's pid, so it never exists without naming its owner. */
async function lock() {
  const folder = join(root, 'dist');
  const [held, mine] = [join(folder, '.lock'), join(folder, `.lock-${process.pid}`)];
  mkdirSync(folder, { recursive: true });
  for (;;) {
    writeFileSync(mine, `${process.pid}`);
    try {
      linkSync(mine, held);
      return () => rmSync(held, { force: true });
    } catch (error) {
      if (error.code !== 'EEXIST') throw error;
    } finally {
      rmSync(mine);
    }
    const taken = statSync(held, { throwIfNoEntry: false })?.mtimeMs;
    if (!taken) continue;
    // After a reboot the pid may be another program's, so age counts too.
    const abandoned = !isRunning(Number(read('dist/.lock'))) || Date.now() - taken > 15 * 60_000;
    if (abandoned && statSync(held, { throwIfNoEntry: false })?.mtimeMs === taken) rmSync(held, { force: true });
    await sleep(100);
  }
}

function perform({ doing, stamp, inputs, command: [program, ...args] }) {
  console.error(`${doing}...`);
  // Taken first, so that a file saved meanwhile makes the result stale.
  const from = inputs();
  rmSync(join(root, stamp), { force: true });
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: ['ignore', process.stderr, process.stderr] });
  if (status === 0) writeFileSync(join(root, stamp), from);
  else console.error(`${doing} failed${error ? `: ${error.message}` : '.'}`);
  return status === 0;
}

if (STEPS.some(isStale)) {
  const unlock = await lock();
  const done = STEPS.every((step) => !isStale(step) || perform(step));
  unlock();
  if (!done) process.exit(1);
}
