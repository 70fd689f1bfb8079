import { cp, mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';

const SERVICES = ['domain', 'config', 'store', 'adapters'];
const MAY_IMPORT = {
  domain: [],
  config: ['domain'],
  store: ['domain', 'config'],
  adapters: ['domain', 'config', 'store'],
  workflows: ['domain'],
  activities: SERVICES,
  operations: SERVICES,
  stack: SERVICES,
  worker: [...SERVICES, 'activities', 'stack'],
  server: [...SERVICES, 'operations', 'stack'],
  client: [...SERVICES, 'operations', 'stack', 'server'],
  console: ['domain'],
};

/** Lints these files under the project's own configuration, and gives those that break the rule. */
async function filesBreaking(rule, files: Record<string, string>) {
  const folder = await mkdtemp(join(tmpdir(), 'greenlight-imports-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text);
  }
  for (const path of ['biome.json', '.gitignore']) await cp(path, join(folder, path));

  const options = { cwd: folder, reject: false, preferLocal: true, localDir: process.cwd() };
  const { stdout } = await execa('biome', ['lint', '--reporter=json', '--max-diagnostics=none', '.'], options);
  return JSON.parse(stdout)
    .diagnostics.filter(({ category, severity }) => category === rule && severity === 'error')
    .map(({ location }) => location.path)
    .sort();
}

test('the linter refuses an import that points up a layer, and no other', async () => {
  const layers = Object.keys(MAY_IMPORT);
  const files = {};
  const upward = [];
  for (const from of layers) {
    for (const to of layers.filter((layer) => layer !== from)) {
      const [shallow, deep] = [`${from}/${to}.ts`, `${from}/area/${to}.ts`];
      files[shallow] = `export { value } from '../${to}/value.ts';`;
      files[deep] = `import type { Shape } from '../../${to}/area/shape.ts';\nexport type Shapes = Shape[];`;
      if (!MAY_IMPORT[from].includes(to)) upward.push(shallow, deep);
    }
  }

  expect(await filesBreaking('lint/style/noRestrictedImports', files)).toEqual(upward.sort());
});

test('the linter refuses an import that closes a cycle, even of types alone', async () => {
  const files = {
    'domain/a.ts': "import { b } from './b.ts';\nexport const a = () => b;",
    'domain/b.ts': "import { a } from './a.ts';\nexport const b = () => a;",
    'console/c.ts': "import type { D } from './d.ts';\nexport type C = { d: D };",
    'console/d.ts': "import type { C } from './c.ts';\nexport type D = { c: C };",
    'store/outside.ts': "import { a } from '../domain/a.ts';\nexport const outside = a;",
  };

  expect(await filesBreaking('lint/suspicious/noImportCycles', files)).toEqual([
    'console/c.ts',
    'console/d.ts',
    'domain/a.ts',
    'domain/b.ts',
  ]);
});
