// npm run test:upgrade -- [CHECKOUT] [--format N] [--record]
// Has a real release write a home, and checks it on today's build. CHECKOUT is that release, if it is already built.
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { packageFolder } from '../../stack/paths.ts';
import { forgetUserSettings, openHome } from '../support/stack.ts';
import { startDoubles } from './doubles.ts';
import { saveFixture } from './fixture.ts';
import { RELEASES } from './releases.ts';
import { writeHome } from './scenario.ts';

const run = execa({ stdio: 'inherit', cwd: packageFolder, preferLocal: true });

function refuse(reason) {
  console.error(reason);
  process.exit(2);
}

async function buildRelease({ commit }, folder) {
  await run`git clone --quiet --no-checkout . ${folder}`;
  await run({ cwd: folder })`git checkout --quiet --detach ${commit}`;
  await run({ cwd: folder })`${process.execPath} scripts/prepare.mjs`;
}

async function record(release, checkout) {
  const doubles = await startDoubles();
  const home = await openHome(doubles.env);
  try {
    await saveFixture(release, checkout, home, doubles, await writeHome(checkout, home, doubles, { live: false }));
    console.log(`Recorded format ${release.format}.`);
  } finally {
    await Promise.all([home.close(), doubles.close()]);
  }
}

async function check(checkout) {
  const options = { env: { UPGRADE_FROM: checkout }, reject: false };
  const { failed } = await run(options)`vitest run --config test/upgrade/vitest.config.ts`;
  if (failed) process.exitCode = 1;
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { format: { type: 'string', default: `${RELEASES.at(-1).format}` }, record: { type: 'boolean' } },
});
const release =
  RELEASES.find(({ format }) => `${format}` === values.format) ?? refuse(`There is no format ${values.format}.`);
if (values.record && hostname() !== 'localhost') {
  refuse(`Temporal stores the host's name, so record under a neutral one. As root:
  unshare --uts sh -c 'hostname localhost && npm run test:upgrade -- --record'`);
}

forgetUserSettings();
const [given] = positionals;
const checkout = await realpath(given ?? (await mkdtemp(join(tmpdir(), 'greenlight-release-'))));
try {
  if (!given) await buildRelease(release, checkout);
  await (values.record ? record(release, checkout) : check(checkout));
} finally {
  if (!given) await rm(checkout, { recursive: true, force: true });
}
