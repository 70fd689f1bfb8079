import { Refusal } from '../../domain/errors.ts';
import { LIMITS, requireWithin } from '../../domain/limits.ts';
import type { MediaFacts, Repair } from '../../domain/projects/asset.ts';
import { endOfStream, isSteady, JUMP_SECONDS, layOutClock } from '../../domain/projects/clock.ts';
import { tracksPlayed } from '../../domain/projects/sound-tracks.ts';
import { UNINDEXED_PREROLL_SECONDS } from '../../domain/render/formats.ts';
import { toTicks } from '../../domain/time.ts';
import { FfmpegError, type RunOptions } from './ffmpeg.ts';
import { describePicture, shownStream, statedRate } from './moving-picture.ts';
import { scanPackets } from './packets.ts';
import {
  badFile,
  notMedia,
  type Probed,
  type ProbeInput,
  type Report,
  runProbe,
  type Stream,
  truncated,
} from './report.ts';
import { describeSound } from './sound-tracks.ts';

/** A video or sound file, with its header read. */
export interface Recording extends ProbeInput {
  report: Report;
  container: string;
  video?: Stream;
  audio: Stream[];
  /** A stream begins so far in that ffmpeg, left to itself, gives up before it knows what it is. */
  beginsLate: boolean;
}

/** What a recording's header or its packets say of time. */
interface Timing {
  /** Of each stream, counted from the start of the recording. */
  seconds: (stream: Stream) => number;
  rate?: number;
  /** When there is first a picture to show. */
  pictureStart?: number;
  repairs: Repair[];
  endsEarly: boolean;
}

const EXTENSIONS: Record<string, string> = { mov: 'mp4', matroska: 'mkv', mpegts: 'ts', mpeg: 'mpg' };
const CUT_SHORT = /ended prematurely|partial file|filesize and duration do not match|end of file/i;
/** Sound often outlasts the picture by a packet or two, which is no reason to hold the last frame. */
const OVERHANG_SECONDS = 0.5;
const LOOK_FURTHER = ['-analyzeduration', '30M', '-probesize', '100M'];

/** Transport and program streams state no length, and have no index. */
const isBroadcast = (container: string) => /^mpeg(ts)?$/.test(container);
const startOf = ({ start_time = '0' }: { start_time?: string }) => Number(start_time);
const unknownStreams = ({ streams }: Report) =>
  streams.filter(({ codec_type, pix_fmt, channels }) => /video|audio/.test(codec_type ?? '') && !pix_fmt && !channels)
    .length;

export async function openRecording(file: ProbeInput, recognised: boolean): Promise<Recording> {
  const first = await runProbe(file, recognised, []);
  const [container = ''] = first.format.format_name.split(',');
  const further = unknownStreams(first) > 0 ? await runProbe(file, recognised, LOOK_FURTHER) : first;
  const beginsLate = unknownStreams(further) < unknownStreams(first);
  const [report, input] = beginsLate ? [further, [...LOOK_FURTHER, ...file.input]] : [first, file.input];
  const audio = report.streams.filter((stream) => stream.codec_type === 'audio');
  return { ...file, input, report, container, audio, beginsLate, video: shownStream(report.streams, container) };
}

/** Reads a recording's packets, and lays the streams that can be played on one clock. */
export async function readClock(recording: Recording, options: Pick<RunOptions, 'signal' | 'onProgress'> = {}) {
  const { programs, input, name, container, video, audio } = recording;
  const scan = await scanPackets(programs, input, { ...options, name, video: video?.index }).catch((error) => {
    throw error instanceof FfmpegError ? truncated(name) : error;
  });
  const played = new Set([video, ...audio.filter(({ channels }) => channels)].map((stream) => stream?.index));
  const stretches = scan.stretches.filter(({ stream }) => played.has(stream));
  // A slide may stay up, and a muted microphone stay silent, for any time. It takes both stopping to show a jump.
  const jump = isBroadcast(container) || (video && audio.length > 0) ? JUMP_SECONDS : Infinity;
  return { ...scan, placed: layOutClock(stretches, jump) };
}

/** An ordinary MP4 or WAV has all of it in its header, so nothing more of it is read. */
function statedTiming({ report, container, video }: Recording, played: Stream[]): Timing | undefined {
  const delayOf = (stream: Stream) => startOf(stream) - startOf(report.format);
  const seconds = (stream: Stream) => delayOf(stream) + Number(stream.duration);
  const isPlain = (stream: Stream) =>
    seconds(stream) > 0 &&
    delayOf(stream) <= JUMP_SECONDS &&
    (!video || seconds(stream) <= seconds(video) + JUMP_SECONDS);
  if (!/^(mov|wav|aiff)$/.test(container) || !played.every(isPlain) || (video && !statedRate(video))) return undefined;
  return { seconds, repairs: [], endsEarly: false };
}

async function measuredTiming(recording: Recording): Promise<Timing> {
  const { name, report, container, video } = recording;
  const { placed, videos, end, rate, keyframeSeconds, firstKeyframe, log } = await readClock(recording);
  const lastShown = videos.get(video?.index ?? -1)?.last ?? Infinity;
  if (isBroadcast(container) && [...videos.values()].some(({ first }) => first > lastShown))
    throw badFile(name, 'is joined from recordings whose streams differ. Import those one by one');

  const start = startOf(report.format);
  const steady = isSteady(placed, start);
  if (!steady)
    requireWithin(
      new Set(placed.map(({ shift }) => shift)).size - 1,
      LIMITS.clockJumps,
      `Jumps of the clock in ${name}`,
    );
  // With no index, a seek looks only so far back for a keyframe, and ffmpeg takes a long wait for a jump.
  const isSparse = isBroadcast(container) && keyframeSeconds > Math.min(JUMP_SECONDS, UNINDEXED_PREROLL_SECONDS - 2);
  // A bare MP3's length is a guess.
  const isGuessed = isBroadcast(container) || report.log.includes('Estimating duration');
  const claimed = isGuessed || !steady ? 0 : Number(report.format.duration ?? 0);
  return {
    seconds: ({ index }) => (endOfStream(placed, index, !steady) ?? -Infinity) - (steady ? start : 0),
    rate,
    pictureStart:
      firstKeyframe &&
      firstKeyframe + (steady ? -start : (placed.find(({ stream }) => stream === video?.index)?.shift ?? 0)),
    repairs: [...(steady ? [] : ['clock' as const]), ...(isSparse ? ['container' as const] : [])],
    endsEarly: CUT_SHORT.test(log) || end < claimed - Math.min(1, claimed / 4),
  };
}

/** A video call begins small and grows as its connection allows, so its size is taken from further in. */
async function grownStream(recording: Recording, video: Stream, seconds: number): Promise<Stream> {
  const { width = 0, height = 0, codec_name = '' } = video;
  if (!/^(h264|hevc|vp8|vp9|av1)$/.test(codec_name) || Math.min(width, height) >= 1080) return video;
  const interval = `${startOf(recording.report.format) + 0.75 * seconds}%+2`;
  const keyframes = ['-select_streams', String(video.index), '-skip_frame', 'nokey', '-show_frames'];
  const { frames = [] } = await runProbe(recording, true, [...keyframes, '-read_intervals', interval]).catch(
    (error) => {
      // ffprobe cannot seek in every file that plays.
      if (error instanceof Refusal && error.code === 'bad_input') return recording.report;
      throw error;
    },
  );
  const { width: wide = 0, height: high = 0 } = frames.at(-1) ?? {};
  const hasGrown = wide > width && Math.abs(wide / high / (width / height) - 1) < 0.02;
  return hasGrown ? { ...video, width: wide, height: high } : video;
}

/** `endsEarly` says that the file is shorter than its own structure says. */
export async function describeRecording(recording: Recording, endsEarly: boolean): Promise<Probed> {
  const { name, report, container, video, audio } = recording;
  const cutShort = endsEarly || CUT_SHORT.test(report.log);
  if (!video && !audio.some(({ channels }) => channels)) throw cutShort ? truncated(name) : notMedia(name);
  const sound = await describeSound(recording, audio);
  if (!sound && audio.some(({ codec_name, channels }) => !codec_name || channels))
    throw badFile(name, 'has sound that ffmpeg cannot decode');

  const heard = sound ? tracksPlayed(sound).flatMap(({ number }) => audio[number - 1] ?? []) : [];
  const played = video ? [video, ...heard] : heard;
  const timing = (!cutShort && statedTiming(recording, played)) || (await measuredTiming(recording));
  const isCutOff = cutShort || timing.endsEarly;
  const [first = 0, ...others] = played.map(timing.seconds);
  const longest = Math.max(first, ...others);
  const seconds = !video || longest > first + OVERHANG_SECONDS ? longest : first;
  if (seconds <= 0) throw isCutOff ? truncated(name) : badFile(name, 'holds no picture or sound');
  requireWithin(Math.floor(seconds), LIMITS.timelineSeconds, `Seconds in ${name}`);

  // The renderer reads the first video stream.
  const firstVideo = report.streams.find((each) => each.codec_type === 'video' && !each.disposition?.attached_pic);
  const repairs = new Set(timing.repairs);
  if (recording.beginsLate || video !== firstVideo) repairs.add('container');
  const shown = video && timing.rate && repairs.size === 0 ? await grownStream(recording, video, seconds) : video;
  const start = toTicks(timing.pictureStart ?? 0);
  const facts: MediaFacts = {
    kind: video ? 'video' : 'audio',
    duration: toTicks(seconds),
    ...(shown && { picture: { ...describePicture(shown, container, name, timing.rate), ...(start > 0 && { start }) } }),
    ...(sound && { sound }),
    ...(isCutOff && { cutOff: true }),
    ...(repairs.size > 0 && { repairs: [...repairs] }),
  };
  return { ...facts, extension: container === 'mov' && !video ? 'm4a' : (EXTENSIONS[container] ?? container) };
}
