import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { quantile } from 'd3-array';
import { execa } from 'execa';
import { analyse } from '../activities/projects/analysers.ts';
import { analysisKey } from '../domain/planning/rehearsal-state.ts';
import { transcriptOfCues } from '../domain/projects/transcript.ts';
import { toSeconds } from '../domain/time.ts';
import { findPrograms } from '../stack/index.ts';
import { openMediaKit } from '../test/support/media.ts';
import { recognise } from '../test/support/recogniser.ts';
import { contextOf, play, timelineOf } from '../test/support/rehearsal.ts';

// How near a cut lands to a word's true edges, given one cue for the whole recording. With no options, the speech is
// flite's and the truth is what PocketSphinx hears. --words is the JSON of `pocketsphinx align` for --sound.
const { values } = parseArgs({ options: { sound: { type: 'string' }, words: { type: 'string' } } });
const SCRIPT = 'People often ask me why the bread tastes different in winter when nothing in the recipe has changed';

const programs = await findPrograms();
const kit = openMediaKit(programs);
const sound = values.sound ?? kit.pathOf('speech.wav');
if (!values.sound) await execa(programs.flite, ['-voice', 'rms', '-t', SCRIPT, '-o', sound]);
const truth = values.words
  ? JSON.parse(readFileSync(values.words, 'utf8'))
      .w.filter(({ t }) => !t.startsWith('<'))
      .map(({ b, d, t }) => ({ word: t.replace(/\(\d\)/, ''), start: b, end: b + d }))
  : await recognise(sound);

const asset = await kit.asset(sound);
const transcript = transcriptOfCues([{ start: 0, end: asset.duration, text: truth.map(({ word }) => word).join(' ') }]);
const analyses = new Map([[analysisKey({ asset: 'talk.mp4', kind: 'transcript' }), transcript]]);
for (const kind of ['pauses', 'alignment'])
  analyses.set(
    analysisKey({ asset: 'talk.mp4', kind }),
    await analyse(kit.services, asset, kind, undefined, transcript),
  );
await kit.close();

const timeline = timelineOf({ 'talk.mp4': Math.floor(toSeconds(asset.duration) * 30) / 30 });
const edges = truth.flatMap(({ word, start, end }, index) => {
  const which = truth.slice(0, index + 1).filter((each) => each.word === word).length;
  const step = { tool: 'transcript.cut', input: { words: [{ says: word, which }] } };
  const [cut] = play([step], contextOf('', { timeline, analyses })).steps[0].effect.commands[0].ranges;
  const [from, to] = [toSeconds(cut.start), toSeconds(cut.end)];
  return [
    { lost: (truth[index - 1]?.end ?? 0) - from, left: from - start },
    { lost: to - (truth[index + 1]?.start ?? Infinity), left: end - to },
  ];
});

function report(what: string, seconds: number[]): void {
  const [median, high, worst] = [0.5, 0.9, 1].map((share) => Math.round(1000 * Math.max(0, quantile(seconds, share))));
  console.log(`  ${what}: median ${median} ms, 90th percentile ${high} ms, worst ${worst} ms`);
}
console.log(`${truth.length} words, each cut out alone, at 30 frames a second`);
report(
  'Error of an edge',
  edges.map(({ lost, left }) => Math.max(0, lost, left)),
);
report(
  'Taken from a neighbour',
  edges.map(({ lost }) => Math.max(0, lost)),
);
report(
  'Left of the word',
  edges.map(({ left }) => Math.max(0, left)),
);
