import type { Programs } from '../../config/settings.ts';
import { LIMITS, requireWithin } from '../../domain/limits.ts';
import { newClockReader, type Stretch } from '../../domain/projects/clock.ts';
import { newMotionMeter } from '../../domain/projects/motion.ts';
import { linesTo, runFfprobe } from './ffmpeg.ts';

interface PacketScan {
  /** Of every video and audio stream, in the file's order. */
  stretches: Stretch[];
  /** The bytes at which each video stream's first and last packets begin. The header may not name them all. */
  videos: Map<number, { first: number; last: number }>;
  /** When the last packet of any kind ends, on the file's own clock. */
  end: number;
  /** The rate of the motion in the stream that was asked about, and the longest wait between its keyframes. */
  rate?: number;
  keyframeSeconds: number;
  /** When its first keyframe is shown, on the file's own clock. */
  firstKeyframe?: number;
  log: string;
}

interface ScanOptions {
  name: string;
  video?: number;
  signal?: AbortSignal;
  onProgress?: (bytes: number) => void;
}

const FIELDS = 'packet=codec_type,stream_index,pts_time,dts_time,duration_time,pos,flags';
const known = (text?: string) => (Number.isNaN(Number(text)) ? undefined : Number(text));

/** Reads every packet's times, and decodes nothing. It takes about as long as copying the file, in flat memory. */
export async function scanPackets(programs: Programs, input: string[], options: ScanOptions): Promise<PacketScan> {
  const [clock, motion, videos] = [newClockReader(), newMotionMeter(), new Map() as PacketScan['videos']];
  let [end, keyframeSeconds, reached] = [0, 0, 0];
  let keyframe: number | undefined;
  let firstKeyframe: number | undefined;

  const onOutput = linesTo((line) => {
    const [type, index, shown, decoded, length, position, flags] = line.split(',');
    if (flags === undefined) return;
    const packet = { stream: Number(index), pts: known(shown), dts: known(decoded), seconds: known(length) ?? 0 };
    const time = packet.pts ?? packet.dts;
    end = Math.max(end, (time ?? 0) + packet.seconds);
    const byte = known(position) ?? reached;
    reached = Math.max(reached, byte);
    options.onProgress?.(reached);
    if (type === 'video') videos.set(packet.stream, { first: videos.get(packet.stream)?.first ?? byte, last: byte });
    // An edit list marks what is only there to be decoded from.
    if (type === 'video' || type === 'audio')
      clock.add(flags.includes('D') ? { ...packet, pts: undefined, dts: undefined } : packet);
    requireWithin(clock.stretches.length, LIMITS.clockBreaks, `Breaks in the times of ${options.name}`);
    if (packet.stream !== options.video || time === undefined) return;
    motion.add(time);
    if (flags.includes('K')) [keyframe, firstKeyframe] = [time, firstKeyframe ?? time];
    keyframe ??= time;
    keyframeSeconds = Math.max(keyframeSeconds, time - keyframe);
  });
  const args = ['-show_entries', FIELDS, '-of', 'csv=p=0', ...input];
  const { log } = await runFfprobe(programs, args, { signal: options.signal, onOutput });
  return { stretches: clock.stretches, videos, end, rate: motion.rate(), keyframeSeconds, firstKeyframe, log };
}
