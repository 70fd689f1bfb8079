import { statSync } from 'node:fs';
import { sum } from 'd3-array';
import { execa } from 'execa';
import { seeded } from '../../test/support/seeded.ts';

const text = (value: string) => ({ type: 'string', default: value }) as const;

/** For `parseArgs`. `--media FILE` takes the picture from a file of your own, and `--seed` changes the made-up kind. */
export const pieceOptions = (minutes: number, size: string) =>
  ({ minutes: text(String(minutes)), size: text(size), seed: text('1'), media: { type: 'string' } }) as const;

/** A recording of any length, which repeats a sample that has a keyframe every two seconds, as a camera's does. */
export async function longRecording(kit, { minutes, size, seed, media = '' }) {
  const random = seeded(Number(seed));
  const args = ['-preset', 'veryfast', '-crf', '26', '-g', '60', '-ac', '2', '-colorspace', 'bt709'];
  const filter = `hue=h=${Math.round(360 * random())},scroll=h=${(1 + 3 * random()) / 1000},setparams=colorspace=bt709`;
  const fitted = ['-vf', `scale=${size.replace('x', ':')},setsar=1,fps=30,format=yuv420p`];
  const sound = 'anoisesrc=c=pink:a=0.2:r=48000';
  const dubbed = ['-an', '-i', media, '-f', 'lavfi', '-i', sound, '-shortest'];
  const sample = media
    ? await kit.make('sample.mp4', [...dubbed, '-t', '14', ...fitted, ...args])
    : await kit.video('sample.mp4', { seconds: 6, size, filter, sound, args });
  const path = await kit.make('long.mp4', ['-stream_loop', '-1', '-i', sample, '-t', `${60 * minutes}`, '-c', 'copy']);
  console.log(
    `${Number(Number(minutes).toFixed(2))} minutes at ${size}, ${Math.round(statSync(path).size / 1e6)} MB, from ${media || `seed ${seed}`}`,
  );
  return path;
}

export const EVERY_CLIP = { by: 'all', kind: 'clip' };

/** A project that plays an asset in clips of about 7 seconds, last first, under a title. */
export async function putCutProject(greenlight, project: string, asset: string, title = 'A day at the bakery') {
  const { seconds } = await greenlight.putProject({ project, media: [asset] });
  const clips = Math.round(seconds / 7);
  const splits = [Math.ceil(clips / 100), Math.round(clips / Math.ceil(clips / 100))].filter((parts) => parts > 1);
  const steps = [
    ...splits.map((parts) => ({ tool: 'timeline.split', input: { target: EVERY_CLIP, parts } })),
    { tool: 'timeline.move', input: { target: EVERY_CLIP, to: 'reverse' } },
    { tool: 'timeline.text', input: { text: title } },
  ];
  await greenlight.editProject({ project, steps });
}

/** The resident memory of a process and its children. */
export async function megabytesOf(root?: number): Promise<number> {
  const { stdout } = await execa('ps', ['-A', '-o', 'pid=,ppid=,rss=']);
  const rows = stdout.split('\n').map((line) => line.trim().split(/\s+/).map(Number));
  return sum(rows, ([pid, parent, kibibytes]) => ([pid, parent].includes(root) ? (kibibytes * 1024) / 1e6 : 0));
}
