import { parseArgs } from 'node:util';
import { findPrograms } from '../stack/index.ts';
import { openMediaKit } from '../test/support/media.ts';
import { openHome } from '../test/support/stack.ts';
import { megabytesOf } from './support/long-piece.ts';
import { timed } from './support/pieces.ts';

// Time and memory as a timeline grows, through the CLI and a real worker. A case is ITEMS:EDIT, and an item lasts
// about 1.8 s, so 2,000 of them make an hour.
const MOST_MEGABYTES = 2000;
const { values } = parseArgs({
  options: {
    size: { type: 'string', default: '320x180' },
    cases: { type: 'string', default: '200:pauses,2000:pauses,200:reversed,2000:reversed' },
  },
});
const kit = openMediaKit(await findPrograms());

const everything = { by: 'all', kind: 'clip' };
const split = (parts: number) => (parts > 1 ? [{ tool: 'timeline.split', input: { target: everything, parts } }] : []);
const REVERSE = { tool: 'timeline.move', input: { target: everything, to: 'reverse' } };
const DISSOLVE = { tool: 'timeline.transition', input: { target: everything, kind: 'dissolve' } };
/** Every item needs a seek and a decoder of its own. */
const reversed = (...more: object[]) => ({
  seconds: 1.8,
  args(items: number) {
    const calls = [...split(Math.ceil(items / 100)), ...split(Math.min(items, 100)), REVERSE, ...more];
    return ['project', 'edit', 'long', JSON.stringify(calls)];
  },
});
/** The seconds of source that make one item, and the command that makes the items. */
const EDITS = {
  pauses: { seconds: 2.4, args: () => ['run', 'cut the silences', '--project', 'long', '--yes', '--confirm'] },
  reversed: reversed(),
  dissolves: reversed(DISSOLVE),
};

const sample = await kit.video('sample.mp4', {
  seconds: 4.8,
  size: values.size,
  filter: 'setparams=colorspace=bt709',
  sound: "aevalsrc='0.25*sin(2*PI*440*t)*lt(mod(t,2.4),1.5)+0.002*(random(0)-0.5)':s=48000",
  args: ['-preset', 'veryfast', '-g', '60', '-ac', '2', '-colorspace', 'bt709'],
});

async function measure(items: number, edit: keyof typeof EDITS) {
  const { seconds, args } = EDITS[edit];
  const source = await kit.make('source.mp4', [
    '-stream_loop',
    '-1',
    '-i',
    sample,
    '-t',
    `${items * seconds}`,
    '-c',
    'copy',
  ]);
  const home = await openHome();
  async function command(...args: string[]) {
    const { failed, stderr } = await home.cli(args);
    if (failed) throw new Error(stderr);
  }
  let peak = 0;
  let watch: NodeJS.Timeout | undefined;
  try {
    await command('run', 'how long is the timeline?');
    const worker = home.state().worker?.pid;
    watch = setInterval(() => megabytesOf(worker).then((now) => (peak = Math.max(peak, now))), 250);
    const editing = await timed(async () => {
      await command('run', 'how long is the timeline?', '--media', source, '--project', 'long');
      await command(...args(items));
    });
    const rendering = await timed(() => command('project', 'export', 'long', '--out', kit.pathOf('out.mp4')));
    const project = await home.json(['project', 'show', 'long']);
    if (peak > MOST_MEGABYTES) process.exitCode = 1;
    return {
      edit,
      items: project.items.length,
      minutes: +(project.seconds / 60).toFixed(1),
      'import and edit, s': +editing.seconds.toFixed(1),
      'render, s': +rendering.seconds.toFixed(1),
      'render, s a minute': +((60 * rendering.seconds) / project.seconds).toFixed(2),
      [`peak MB, at most ${MOST_MEGABYTES}`]: Math.round(peak),
    };
  } finally {
    clearInterval(watch);
    await home.close();
  }
}

try {
  for (const [items, edit] of values.cases.split(',').map((each) => each.split(':'))) {
    console.log(await measure(Number(items), edit as keyof typeof EDITS));
  }
} finally {
  kit.close();
}
