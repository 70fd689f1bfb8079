import { writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { builtFile } from '../../stack/paths.ts';
import { openHome } from '../support/stack.ts';

let home;
beforeAll(async () => {
  home = await openHome();
  await home.cli(['credits']);
});
afterAll(() => home.close());

const piped = (args, input) =>
  execa(process.execPath, [builtFile('cli.js'), ...args], { env: home.env, cwd: home.folder, input });

test("the built command takes a brand's font, and a group that shows itself takes the word too", async () => {
  const font = createRequire(import.meta.url).resolve('@expo-google-fonts/noto-sans/700Bold/NotoSans_700Bold.ttf');
  const brand = await home.json(['brand', 'set', '--font', font]);
  expect(brand.font).toMatch(/^asset_/);
  expect(await home.json(['brand', 'show'])).toEqual(brand);
});

test('a plain listing does not wait for the tables that split and name languages', async () => {
  const withoutThem = ['--import', 'data:text/javascript,delete Intl.Segmenter; delete Intl.DisplayNames'];
  const { stdout } = await execa(process.execPath, [...withoutThem, builtFile('cli.js'), 'runs'], { env: home.env });
  expect(stdout).toMatch(/^(RUN|No runs)/);
});

test('a mistyped workspace is refused, not made', async () => {
  expect((await home.json(['workspace', 'set', 'acmee', '--plans', '60'])).error.code).toBe('not_found');
  expect(await home.json(['workspace', 'list'])).toHaveLength(1);
});

test('a brief from a word processor keeps its accents, its limit and its gate', async () => {
  const brief =
    '## Outcome\nMake an image of a café\n## Limits\n- At most 1\u00a0credit\n##\u00a0Ask me before\n- spending';
  const input = Buffer.from(`\ufeff${brief}`, 'utf16le');
  const { plan } = JSON.parse((await piped(['plan', '-', '--json'], input).catch((ended) => ended)).stdout);
  expect(plan).toMatchObject({
    changes: [expect.stringContaining('café')],
    blockers: [expect.stringContaining('budget')],
    confirmations: [expect.not.stringContaining('Only you')],
  });
});

test('no-break spaces and a code fence change neither a document nor a recipe', async () => {
  await writeFile(join(home.folder, 'menu.md'), '#\u00a0Bread\nSourdough.');
  await home.cli(['knowledge', 'add', 'menu.md']);
  expect(await home.json(['knowledge', 'search', 'sourdough'])).toMatchObject([
    { heading: 'Bread', text: 'Sourdough.' },
  ]);

  await writeFile(
    join(home.folder, 'a.yaml'),
    '```yaml\nname:\u00a0card\nsteps: [{ tool: generate.image, input: { prompt: tea } }]\n```\n',
  );
  expect(await home.json(['recipe', 'add', 'a.yaml'])).toMatchObject({ name: 'card' });
  const terms = ['--cron', '0 6 29 2 *', '--time-zone', 'Asia/Tokyo', '--budget', '5', '--monthly', '5'];
  expect((await home.cli(['schedule', 'create', 'card', ...terms])).stdout).toMatch(/Next: \d{4}-02-29 06:00/);
});

test('chat takes a digit as words, keeps its card through a "yes", and continues a stopped turn', async () => {
  const input = [
    'make an image',
    '7',
    'yes',
    '/stop now',
    '/stop',
    '/thinking lots',
    '/continue',
    '/approve',
    '/feedback pacing',
    '/feedback',
    '/copy',
    '/nope',
  ];
  const { stdout } = await piped(['chat', '--project', 'seven'], input.join('\n'));
  expect(stdout).toMatch(
    /image "7".*Type it as: \/stop.*Cancelled.*The levels are.*Completed.*pacing +"make an image".*"seven copy".*no command/s,
  );
  expect(stdout.match(/Cancelled/g)).toHaveLength(1);
});

test('in chat, a fork cannot undo what was done to the original', async () => {
  const input = ['make it square', '/approve', '/fork', '/undo'];
  expect((await piped(['chat', '--project', 'own'], input.join('\n'))).stdout).toContain('before the fork');
  expect((await home.json(['project', 'show', 'own'])).revision).toBe(1);
});

test('columns line up whatever the width of their characters', async () => {
  for (const name of ['日本語', '👩‍🍳', 'plain']) await home.cli(['conversation', 'new', name, '--title', 'x']);
  const { stdout } = await home.cli(['conversation', 'list']);
  const cells = stdout.split('\n').flatMap((line) => line.match(/(?:日本語|👩‍🍳|plain) +(?="x")/) ?? []);
  const [, plain] = /(plain +)"x"/.exec(stdout);
  expect(cells).toEqual([plain, `👩‍🍳${' '.repeat(plain.length - 2)}`, `日本語${' '.repeat(plain.length - 6)}`]);
});
