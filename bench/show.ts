import { execa } from 'execa';
import { alternating, machine, openBenchStack, timed } from './support/studio.ts';

// How quickly the built command answers, against the least that any program which talks to Postgres must load.
const { home, greenlight, close } = await openBenchStack();
const { id } = await greenlight.waitForRun({
  run: (await greenlight.startRun({ request: 'make a 20-second trailer for our new bakery' })).id,
});
const { show, pg } = await alternating(31, {
  show: () => timed(() => home.cli(['show', id])),
  pg: () => timed(() => execa(process.execPath, ['-e', "require('pg')"])),
});
console.log(`show: ${Math.round(show)} ms, against ${Math.round(pg)} ms to load pg: ${(show / pg).toFixed(2)}`);
console.log(machine());
await close();
