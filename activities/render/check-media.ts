import { sum } from 'd3-array';
import { FfmpegError, runFfmpeg, safeInput } from '../../adapters/ffmpeg/ffmpeg.ts';
import type { MediaServices } from '../../adapters/media-services.ts';
import type { MediaFacts } from '../../domain/projects/asset.ts';
import { formatSeconds, type Ticks, toSeconds, toTicks } from '../../domain/time.ts';
import { detectedIn, hasDecodeErrors, LOG_WITH_LEVELS } from './detections.ts';

interface Expected {
  kind: MediaFacts['kind'];
  /** The minimum length. A longer take can be trimmed. */
  duration?: Ticks;
  /** Whether a video must have sound. Audio always must. */
  sound?: boolean;
  /** False for a video that may hold still. */
  moving?: boolean;
}

/** A file with what probing it found. The extension, which picks the reader, is by default the path's. */
export type ProbedFile = MediaFacts & { path: string; extension?: string };

/** A take may open on black or end in a pause. It is faulty when this much of it is black, frozen or silent. */
const FAULTY_FRACTION = { black: 0.8, freeze: 0.9, silence: 0.98 };
const MESSAGES = { black: 'The picture is black.', freeze: 'The picture is frozen.', silence: 'The sound is silent.' };
const MAX_SHORTFALL = toTicks(0.25);

/** Decodes one generated take from end to end, and says what is wrong with it, a line each. */
export async function checkMedia(
  { programs }: MediaServices,
  { path, ...facts }: ProbedFile,
  expected: Expected,
  signal?: AbortSignal,
): Promise<string[]> {
  if (facts.kind !== expected.kind) return [`The file is ${facts.kind}, not ${expected.kind}.`];

  const problems: string[] = [];
  const [still, needsSound] = [facts.kind === 'image', expected.sound ?? facts.kind === 'audio'];
  if (needsSound && !facts.sound) problems.push('The file has no sound.');
  if (!still && expected.duration && facts.duration < expected.duration - MAX_SHORTFALL) {
    problems.push(`The file lasts ${formatSeconds(facts.duration)}, not ${formatSeconds(expected.duration)}.`);
  }

  // Every frame is decoded, but a few each second are enough to judge, and scaling them all would double the work.
  const sampling = facts.duration >= toTicks(2) ? 'fps=8,' : '';
  const detectors = `${still ? 'loop=24:1,setpts=N/25/TB,' : ''}blackdetect=d=0:pix_th=0.05:pic_th=0.995,freezedetect=n=0.0005:d=0.5`;
  const args = [
    ...[...LOG_WITH_LEVELS, ...safeInput(path, facts.extension)],
    ...(facts.picture
      ? ['-map', '0:V:0', '-vf', `${sampling}scale=320:180:flags=area,format=yuv420p,${detectors}`]
      : []),
    ...(facts.sound ? ['-map', '0:a:0', '-af', 'silencedetect=n=-60dB:d=0.1'] : []),
  ];
  const log = await runFfmpeg(programs, [...args, '-f', 'null', '-'], { signal }).then(
    (finished) => finished.log,
    (error) => (error instanceof FfmpegError ? undefined : Promise.reject(error)),
  );
  if (log === undefined || hasDecodeErrors(log)) return [...problems, 'The file does not decode.'];

  const seconds = still ? 1 : toSeconds(facts.duration);
  const applies = { black: true, freeze: !still && expected.moving !== false, silence: needsSound };
  for (const kind of ['black', 'freeze', 'silence'] as const) {
    const lasting = sum(detectedIn(log, kind, seconds), ({ start, end }) => end - start);
    if (applies[kind] && lasting >= seconds * FAULTY_FRACTION[kind]) problems.push(MESSAGES[kind]);
  }
  return problems;
}
