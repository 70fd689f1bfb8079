import { parseArgs } from 'node:util';
import { longRecording, megabytesOf, pieceOptions, putCutProject } from './support/long-piece.ts';
import { machine, openBenchStack, timed } from './support/studio.ts';

// The peak memory of a worker and its ffmpegs: for one long render, and for several at once that share its length.
const { values } = parseArgs({
  options: {
    ...pieceOptions(60, '1920x1080'),
    memory: { type: 'string', default: '2000' },
    renders: { type: 'string', default: '1,6' },
  },
});
const { home, greenlight, kit, close } = await openBenchStack({ env: { GREENLIGHT_WORKER_MEMORY_MB: values.memory } });

try {
  for (const count of values.renders.split(',').map(Number)) {
    const projects = Array.from({ length: count }, (_, index) => `${index + 1} of ${count}`);
    for (const [index, project] of projects.entries()) {
      // Footage of its own, so that it shares no segment with another.
      const piece = {
        ...values,
        minutes: Number(values.minutes) / count + index / 600,
        seed: Number(values.seed) + count,
      };
      const [{ id }] = await greenlight.importFiles({ paths: [await longRecording(kit, piece)] });
      await putCutProject(greenlight, project, id);
    }
    let peak = 0;
    const worker = home.state().worker?.pid;
    const watch = setInterval(() => megabytesOf(worker).then((now) => (peak = Math.max(peak, now))), 250);
    const renderAll = () => Promise.all(projects.map((project) => greenlight.renderProject({ project })));
    const seconds = (await timed(renderAll).finally(() => clearInterval(watch))) / 1000;
    console.log(
      `${count} at once: ${Math.round(peak)} MB at most, of ${values.memory} MB, in ${Math.round(seconds)} s`,
    );
    if (peak > Number(values.memory)) process.exitCode = 1;
  }
  console.log(machine());
} finally {
  await close();
}
