import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { execaNode } from 'execa';

// npm run bench -- [NAME...] [OPTIONS]: runs the named files of this folder, or all, each in its own process.
const known = readdirSync(new URL('.', import.meta.url))
  .filter((file) => file.endsWith('.ts') && file !== 'main.ts')
  .map((file) => file.slice(0, -3));
const args = process.argv.slice(2);
const firstOption = args.findIndex((arg) => arg.startsWith('-'));
const options = firstOption < 0 ? [] : args.splice(firstOption);

const unknown = args.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${known.join(', ')}.`);
  process.exit(2);
}

for (const name of args.length > 0 ? args : known) {
  console.log(`\n${name}`);
  const file = fileURLToPath(new URL(`${name}.ts`, import.meta.url));
  if ((await execaNode(file, options, { stdio: 'inherit', ipc: false, reject: false })).failed) process.exitCode = 1;
}
