import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { inConsoleWords } from '../../console/data/wording.ts';
import { derivedId } from '../../domain/hash.ts';

test.each([
  [
    'Turn 2 has not ended. Cancel it first: greenlight cancel run_1',
    'Turn 2 has not ended. Cancel it first: use the run’s Stop button.',
  ],
  ['Connect it again with `greenlight account connect youtube`.', 'Connect it again with Settings › Accounts.'],
  ['There is no model x. `greenlight models` lists them.', 'There is no model x.'],
  ['No worker is running. Start one: greenlight up', 'No worker is running. Start one: ask an operator.'],
  ['It needs confirming (--confirm).', 'It needs confirming.'],
  ['Step 1 (timeline.trim): The clip is too short.', 'The clip is too short.'],
  [`The library has no asset ${derivedId('asset', 'gone')}.`, 'The library has no asset.'],
  ['Add the title "greenlight up front".', 'Add the title "greenlight up front".'],
])('the console gives %j as %j', (message, shown) => {
  expect(inConsoleWords(message)).toBe(shown);
});

test('no message in the source reaches a page with a terminal command in it', () => {
  const messages = ['domain', 'operations', 'activities']
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => `${folder}/${file}`))
    .filter((file) => file.endsWith('.ts'))
    .flatMap((file) => readFileSync(file, 'utf8').split('\n'))
    .filter((line) => !/^\s*(\/\/|\/?\*)/.test(line))
    .flatMap((line) => line.replace(/\$\{[^}]*\}/g, 'x').match(/(['"`])(?:\\.|(?!\1).)*\1/g) ?? [])
    .map((literal) => literal.slice(1, -1).replaceAll('\\`', '`'))
    .filter((text) => /\S +`greenlight [a-z]|: greenlight [a-z]| \(--[a-z]|with --ref/.test(text));

  expect(messages.length).toBeGreaterThan(40);
  expect(messages.map(inConsoleWords).filter((text) => /greenlight [a-z]|[ (]--[a-z]/.test(text))).toEqual([]);
});
