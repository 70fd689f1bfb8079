import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { inConsoleWords } from '../../console/data/wording.ts';
import { derivedId } from '../../domain/hash.ts';

test.each([
  ['Cancel it first, with `greenlight cancel run_1`.', 'Cancel it first, with the run’s Stop button.'],
  ['Connect it again with `greenlight account connect youtube`.', 'Connect it again with Settings › Accounts.'],
  ['There is no model x. `greenlight models` lists them.', 'There is no model x. Settings › Providers lists them.'],
  ['Run `greenlight models price`.', 'Run “greenlight models price” in a terminal.'],
  ['It needs confirming (--confirm).', 'It needs confirming.'],
  [`The library has no asset ${derivedId('asset', 'gone')}.`, 'The library has no asset.'],
  ['There is no run "run_0123456789abcdef0123".', 'There is no run "run_0123456789abcdef0123".'],
  ['Add the title "greenlight up front".', 'Add the title "greenlight up front".'],
])('the console gives %j as %j', (message, shown) => {
  expect(inConsoleWords(message)).toBe(shown);
});

// These give the console a field of its own in place of the command.
const NOT_SHOWN = ['operations/runs/view.ts', 'operations/publishing/post-view.ts', 'domain/films/stages.ts'];

test('every message in the source marks its commands and options, so that none reaches a page as it is', () => {
  const messages = ['domain', 'store', 'operations', 'activities']
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => `${folder}/${file}`))
    .filter((file) => file.endsWith('.ts') && !NOT_SHOWN.includes(file))
    .flatMap((file) => readFileSync(file, 'utf8').split('\n'))
    .filter((line) => !/^\s*(\/\/|\/?\*)/.test(line))
    .flatMap((line) => line.replace(/\$\{[^}]*\}/g, 'x').match(/(['"`])(?:\\.|(?!\1).)*\1/g) ?? [])
    .map((literal) => literal.slice(1, -1).replaceAll('\\`', '`'));
  const hasCommand = (text) => /[ `]greenlight [a-z]|[a-z,] \(?--[a-z]/.test(text);

  expect(messages.filter(hasCommand).length).toBeGreaterThan(40);
  expect(messages.map(inConsoleWords).filter(hasCommand)).toEqual([]);
});
