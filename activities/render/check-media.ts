import { FfmpegError, runFfmpeg, safeInput } from '../../adapters/ffmpeg/ffmpeg.ts';
import { type Probed, probe } from '../../adapters/ffmpeg/probe.ts';
import type { MediaServices } from '../../adapters/media-services.ts';
import { Refusal } from '../../domain/errors.ts';
import type { MediaFacts } from '../../domain/projects/asset.ts';
import { formatSeconds, type Ticks, toSeconds, toTicks } from '../../domain/time.ts';
import { damageIn, LOG_WITH_LEVELS, spellsIn } from './detections.ts';

export interface Expected {
  kind: MediaFacts['kind'];
  /** The least that it should last. A longer take can be trimmed. */
  duration?: Ticks;
  /** Whether a video should be heard. Audio always should. */
  sound?: boolean;
  /** False for a video that may hold still. */
  moving?: boolean;
}

export interface Checked {
  /** Absent when the file cannot be read at all. */
  facts?: Probed;
  /** Each in one line; none when the take is good. */
  problems: string[];
}

/** A take may open on black or end in a pause. It is faulty when this much of it is black, frozen or silent. */
const MOSTLY = { black: 0.8, freeze: 0.9, silence: 0.98 };
const WORDS = { black: 'The picture is black.', freeze: 'The picture is frozen.', silence: 'The sound is silent.' };
const SHORTFALL = toTicks(0.25);

/** Decodes one generated take from end to end, and says what is wrong with it. */
export async function checkMedia(
  { programs }: MediaServices,
  path: string,
  expected: Expected,
  signal?: AbortSignal,
): Promise<Checked> {
  const facts = await probe(programs, path, 'The file').catch((error) => {
    if (error instanceof Refusal && error.code !== 'configuration') return error;
    throw error;
  });
  if (facts instanceof Refusal) return { problems: [facts.message] };
  if (facts.kind !== expected.kind) return { facts, problems: [`The file is ${facts.kind}, not ${expected.kind}.`] };

  const problems: string[] = [];
  const [still, heard] = [facts.kind === 'image', expected.sound ?? facts.kind === 'audio'];
  if (heard && !facts.sound) problems.push('The file has no sound.');
  if (!still && expected.duration && facts.duration < expected.duration - SHORTFALL) {
    problems.push(`The file lasts ${formatSeconds(facts.duration)}, not ${formatSeconds(expected.duration)}.`);
  }

  const watch = `${still ? 'loop=24:1,setpts=N/25/TB,' : ''}blackdetect=d=0:pix_th=0.05:pic_th=0.995,freezedetect=n=0.0005:d=0.5`;
  const args = [
    ...[...LOG_WITH_LEVELS, ...safeInput(path, facts.extension)],
    ...(facts.picture ? ['-map', '0:V:0', '-vf', `scale=320:180:flags=area,format=yuv420p,${watch}`] : []),
    ...(facts.sound ? ['-map', '0:a:0', '-af', 'silencedetect=n=-60dB:d=0.1'] : []),
  ];
  const log = await runFfmpeg(programs, [...args, '-f', 'null', '-'], { signal }).then(
    (finished) => finished.log,
    (error) => (error instanceof FfmpegError ? undefined : Promise.reject(error)),
  );
  if (log === undefined || damageIn(log)) return { facts, problems: [...problems, 'The file does not decode.'] };

  const seconds = still ? 1 : toSeconds(facts.duration);
  const applies = { black: true, freeze: !still && expected.moving !== false, silence: heard };
  for (const kind of ['black', 'freeze', 'silence'] as const) {
    const lasting = spellsIn(log, kind, seconds).reduce((sum, { start, end }) => sum + end - start, 0);
    if (applies[kind] && lasting >= seconds * MOSTLY[kind]) problems.push(WORDS[kind]);
  }
  return { facts, problems };
}
