import { OPERATIONS } from '../operations/table.ts';
import { startPlatformDouble } from '../test/support/platform-double.ts';
import { callsOn } from './support/calls.ts';
import { machine, median, timed } from './support/studio.ts';
import { USUAL, usedWorkspace } from './support/workspace.ts';

// Every operation through the SDK, HTTP and the CLI, on a workspace of the usual size and on one of ten times that.
const SAMPLES = 3;
const WAITS_FOR_A_PERSON = 3;
/** All of its time is a language model's. */
const UNTIMED = ['writeTemplate'];

const platforms = await startPlatformDouble();
const sizes = [await usedWorkspace(1, platforms.env), await usedWorkspace(10, platforms.env)];
const calls = sizes.map((used) => callsOn(used, platforms));
const missed = Object.keys(OPERATIONS).filter((name) => !calls[0][name] && !UNTIMED.includes(name));
if (missed.length > 0) throw new Error(`bench/support/calls.ts has no call for ${missed.join(', ')}.`);

async function typical(inputOf, call) {
  const times = [];
  while (times.length < SAMPLES) {
    const input = typeof inputOf === 'function' ? await inputOf() : inputOf;
    times.push(await timed(() => call(input)));
  }
  return median(times);
}

async function command({ home }, args) {
  const { exitCode, stderr } = await home.cli(args);
  if (exitCode !== 0 && exitCode !== WAITS_FOR_A_PERSON) throw new Error(stderr);
}

const rows = {};
for (const name of Object.keys(calls[0])) {
  const figures = { SDK: [], HTTP: [], CLI: [] };
  try {
    for (const [index, used] of sizes.entries()) {
      const [inputOf, argsOf] = calls[index][name];
      figures.SDK.push(await typical(inputOf, used.greenlight[name]));
      if (!OPERATIONS[name].local) figures.HTTP.push(await typical(inputOf, used.http[name]));
      if (argsOf) figures.CLI.push(await typical(inputOf, (input) => command(used, argsOf(input))));
    }
  } catch (error) {
    console.error(`${name} failed: ${error.message}`);
    process.exitCode = 1;
  }
  rows[name] = Object.fromEntries(
    Object.entries(figures).map(([front, pair]) => [front, pair.map(Math.round).join(' / ')]),
  );
}
console.log(`Milliseconds at the usual size / at ten times that. The usual size is ${JSON.stringify(USUAL)}.`);
console.table(rows);
console.log(machine());
await Promise.all([platforms.close(), ...sizes.map((used) => used.close())]);
