import { setTimeout as rest } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { range, rollup } from 'd3-array';
import { ensureStack, findPrograms } from '../stack/index.ts';
import { startFalDouble } from '../test/support/fal-double.ts';
import { kill } from '../test/support/stack.ts';
import { machine, openFilmStack } from './support/films.ts';

// A 30-minute film of 300 clips with lip-synced dialogue, on the fal double, through kill -9s of the worker.
// It fails unless the film is whole and each of its pieces was billed exactly once. --shots 10 is a quick trial.
const { values } = parseArgs({ options: { shots: { type: 'string', default: '300' } }, strict: false });
const shots = Number(values.shots);
const [SHOT_SECONDS, SHOTS_IN_SCENE] = [6, 10];
/** As shares of the lip-syncs, which are each shot's last job. */
const KILLS_AT = [0, 0.3, 0.7];
const CAST = ['Ines', 'Tom', 'Mara'];

const continues = (index: number) => index % 5 === 4;
const shotAt = (index: number) => ({
  firstFrame: `View ${index}`,
  seconds: SHOT_SECONDS,
  lines: [{ speaker: CAST[index % CAST.length], text: `Line ${index}.` }, { text: `Then ${index}.` }],
  continues: continues(index) || undefined,
});
const scenes = range(0, shots, SHOTS_IN_SCENE).map((first) => ({
  name: `Room ${first}`,
  ambience: `Hum ${first}`,
  shots: range(first, Math.min(shots, first + SHOTS_IN_SCENE)).map(shotAt),
}));
const script = JSON.stringify({ title: 'A long day', characters: CAST.map((name) => ({ name })), scenes });

const fal = await startFalDouble(await findPrograms(), { longSide: 64, jobMs: 300 });
const stack = await openFilmStack(fal.env);
const { greenlight, home } = stack;
const billed = (endpoint: string) => fal.bill().filter((job) => job.endpoint.includes(endpoint));
try {
  const film = await stack.plan({ script, resolution: 36, tier: 'video' });
  const producing = film.produce();
  const ended = producing.then(() => true);
  const kills = [...KILLS_AT];
  let unknownOutcomes = 0;
  while (!(await Promise.race([ended, rest(250, false)]))) {
    if (kills[0] !== undefined && billed('tts').length > 0 && billed('lipsync').length >= shots * kills[0]) {
      await kill(home.state().worker);
      await ensureStack(home.env);
      kills.shift();
    }
    // A kill between the claim and the send leaves an outcome that only a person can settle.
    const { question } = await greenlight.getRun({ run: film.id });
    if (question && ++unknownOutcomes)
      await greenlight.answerQuestion({ run: film.id, questionId: question.id, option: 1 });
  }

  const run = await greenlight.getRun({ run: film.id });
  const project = await greenlight.getProject({ project: run.projects[0] ?? '' });
  const words = fal.bill().flatMap(({ input }) => input.prompt ?? input.text ?? []);
  const times = rollup(words, ({ length }) => length, String);
  const checks = {
    kills: [KILLS_AT.length - kills.length, KILLS_AT.length],
    seconds: [project.seconds, shots * SHOT_SECONDS],
    lines: [billed('tts').length, 2 * shots],
    voices: [new Set(billed('tts').map(({ input }) => input.voice)).size, 1 + Math.min(shots, CAST.length)],
    firstFrames: [billed('/edit').length, range(shots).filter((index) => !continues(index)).length],
    clips: [billed('image-to-video').length, shots],
    lipSyncs: [billed('lipsync').length, shots],
    ambiences: [billed('sound-effects').length, scenes.length],
    billedTwice: [[...times.values()].filter((each) => each > 1).length, 0],
    withinCard: [run.spent <= (run.plan?.cost.high ?? 0), true],
    booksSound: [(await greenlight.verify()).ok, true],
  };
  console.log(`${shots} shots: ${(await producing).toFixed(0)} s, ${unknownOutcomes} unknown outcomes; ${machine()}`);
  for (const [name, [found, wanted]] of Object.entries(checks)) {
    console.log(`${name}: ${found}${found === wanted ? '' : `, and should be ${wanted}`}`);
    if (found !== wanted) process.exitCode = 1;
  }
} finally {
  await stack.close();
  await fal.close();
}
