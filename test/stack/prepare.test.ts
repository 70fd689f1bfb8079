import { cp, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { afterAll, expect, test } from 'vitest';

// A checkout in miniature: the real scripts around a build that counts its runs.
const root = await mkdtemp(join(tmpdir(), 'greenlight-checkout-'));
afterAll(() => rm(root, { recursive: true }));

async function save(path, text) {
  await mkdir(dirname(join(root, path)), { recursive: true });
  await writeFile(join(root, path), text);
}

await cp('scripts', join(root, 'scripts'), { recursive: true });
await save('part/package.json', '{ "name": "part", "version": "1.0.0" }');
await save(
  'package.json',
  JSON.stringify({ scripts: { start: 'node scripts/start.mjs' }, dependencies: { part: 'file:part' } }),
);
await save('client/cli.js', 'console.log(process.argv.slice(2).join(), process.cwd()); process.exitCode = 3;');
await save(
  'scripts/build.mjs',
  `import fs from 'node:fs';
  console.log('noise');
  fs.appendFileSync('builds', '+');
  fs.copyFileSync('client/cli.js', 'dist/cli.js');`,
);

const start = (...args) => execa('npm', ['--prefix', root, 'start', '--silent', '--', ...args], { reject: false });
const builds = async () => (await readFile(join(root, 'builds'), 'utf8')).length;

test('racing first starts install and build once, and leave standard output and the exit status to the CLI', async () => {
  const results = await Promise.all([start(), start('show', 'a b')]);

  expect(results).toMatchObject([
    { stdout: `up ${process.cwd()}`, exitCode: 3 },
    { stdout: `show,a b ${process.cwd()}`, exitCode: 3 },
  ]);
  expect((await start()).stderr).toBe('');
  expect(await builds()).toBe(1);
});

test('a stale build is never run, and a lock left by a killed command holds nobody up', async () => {
  const ended = execa('node', ['-e', '']);
  await ended;
  await save('dist/.lock', `${ended.pid}`);
  await rm(join(root, 'client/cli.js'));
  expect(await start()).toMatchObject({ stdout: '', exitCode: 1 });

  await save('client/cli.js', 'console.log("new")');
  expect(await start()).toMatchObject({ stdout: 'new', exitCode: 0 });
});
