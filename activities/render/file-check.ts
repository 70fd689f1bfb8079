import { FfmpegError, runFfprobe, safeInput } from '../../adapters/ffmpeg/ffmpeg.ts';
import type { MediaFacts } from '../../domain/projects/asset.ts';
import { formatSeconds, type Ticks, toFrames, toTicks } from '../../domain/time.ts';
import { OutputCheckError, type RenderContext } from './context.ts';

interface Stream {
  codec_type: string;
  width?: number;
  height?: number;
  nb_read_packets?: string;
  duration?: string;
}

/** Encoders pad sound to a whole packet, and some containers count that. */
const PADDING = toTicks(0.08);

/**
 * Checks a finished file against what it should hold. Every frame was seen as it was encoded, so this reads each
 * packet but decodes only the keyframes, where a bad join would show.
 */
export async function checkFile(context: RenderContext, path: string, expected: MediaFacts): Promise<void> {
  const entries = 'stream=codec_type,width,height,nb_read_packets,duration:format=duration';
  const keyframes = expected.picture ? ['-select_streams', 'v', '-skip_frame', 'nokey', '-count_frames'] : [];
  const read = async (more: string[]) => {
    const args = [...more, '-show_entries', entries, '-of', 'json', ...safeInput(path, '')];
    const { stdout, log } = await runFfprobe(context.programs, args, { signal: context.signal }).catch((error) => {
      throw error instanceof FfmpegError ? fault(`does not open (${error.message})`) : error;
    });
    if (log) throw fault(`does not decode (${log.split('\n')[0]})`);
    return JSON.parse(stdout.toString()) as { streams: Stream[]; format: { duration?: string } };
  };
  const counting = read([...keyframes, '-count_packets']);
  // Starting ffprobe costs more than reading a short file, and only sound beside a picture is left out of the count.
  const [{ streams, format }, counted] = await Promise.all([
    expected.picture && expected.sound ? read([]) : counting,
    counting,
  ]);

  const { picture, sound, duration } = expected;
  const [video, audio] = [counted.streams[0], streams.find((stream) => stream.codec_type === 'audio')];
  if (picture?.fps) {
    const frames = toFrames(duration, picture.fps);
    if (video?.width !== picture.width || video.height !== picture.height)
      throw fault('has a picture of the wrong size');
    if (Number(video.nb_read_packets) !== frames) throw fault(`has ${video.nb_read_packets} frames, not ${frames}`);
  }
  if (sound && !audio) throw fault('has no sound');
  for (const stated of [format.duration, audio?.duration ?? format.duration]) {
    const length: Ticks = toTicks(Number(stated ?? 0));
    if (Math.abs(length - duration) > PADDING)
      throw fault(`lasts ${formatSeconds(length)}, not ${formatSeconds(duration)}`);
  }
}

const fault = (what: string) => new OutputCheckError(`The rendered file ${what}.`);
