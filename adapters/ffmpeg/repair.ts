// No repair encodes a picture, so each takes about as long as copying the file, and loses nothing of it.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Programs } from '../../config/settings.ts';
import type { Asset, Sound } from '../../domain/projects/asset.ts';
import type { PlacedStretch } from '../../domain/projects/clock.ts';
import { decimal } from '../../domain/render/graph.ts';
import { toSeconds } from '../../domain/time.ts';
import { unchainOgg } from './chained-ogg.ts';
import { runFfmpeg, safeInput } from './ffmpeg.ts';
import { openRecording, type Recording, readClock } from './recording.ts';
import type { Stream } from './report.ts';
import { toStereo } from './sound.ts';

export interface RepairJob {
  programs: Programs;
  /** Scratch space. */
  folder: string;
  signal?: AbortSignal;
  /** From 0 to 1. */
  onProgress(fraction: number): void;
}

/** A file that a repair wrote, and its sound where that is no longer the original's. */
export interface Repaired {
  path: string;
  extension: string;
  sound?: Sound;
}

const STEREO = { channels: 2, sampleRate: 48_000 };
const MATROSKA = { extension: 'mkv', muxer: ['-allow_raw_vfw', '1', '-f', 'matroska'] };
/** Each is copied into its own kind, since no other holds all of its codecs, their changes and its rotation. */
const OWN_KIND: Record<string, typeof MATROSKA> = {
  mov: { extension: 'mp4', muxer: ['-strict', 'experimental', '-f', 'mp4'] },
  mpegts: { extension: 'ts', muxer: ['-f', 'mpegts'] },
  mpeg: { extension: 'mpg', muxer: ['-f', 'vob'] },
};

function containerFor({ container, report, audio }: Recording): typeof MATROSKA {
  if (report.format.tags?.major_brand?.startsWith('qt')) return { extension: 'mov', muxer: ['-f', 'mov'] };
  if (audio.some(({ codec_name }) => codec_name === 'pcm_bluray'))
    return { extension: 'ts', muxer: ['-mpegts_m2ts_mode', '1', '-f', 'mpegts'] };
  return OWN_KIND[container] ?? MATROSKA;
}

/** The audio streams to write. Tracks keep their numbers, so one that cannot be decoded has another in its place. */
function audioOf({ audio }: Recording, sound?: Sound): Stream[] {
  const playable = audio.filter((_, at) => sound && sound.tracks?.[at]?.use !== 'undecodable');
  return audio.flatMap((stream) => (playable.includes(stream) ? stream : (playable[0] ?? [])));
}

const mapsOf = (streams: Stream[]) => streams.flatMap(({ index }) => ['-map', `0:${index}`]);

/**
 * The bitstream filter that moves each stretch of a stream to its place. The shift is worked out afresh at the
 * stretch's first packet, since ffmpeg and ffprobe may undo a clock's wrap differently.
 */
function restamp(stretches: PlacedStretch[]): string {
  const moves = stretches.filter(({ shift }, at) => shift !== stretches[at - 1]?.shift);
  const time = 'if(eq(PTS,NOPTS),DTS,PTS)';
  const shiftAmong = (some: PlacedStretch[]): string => {
    const middle = some.length >> 1;
    const { opening, shift } = some[middle] as PlacedStretch;
    if (some.length > 1)
      return `if(lt(N,${opening.number}),${shiftAmong(some.slice(0, middle))},${shiftAmong(some.slice(middle))})`;
    return `if(eq(N,${opening.number}),st(0,${decimal(opening.time + shift)}/TB-${time}),ld(0))`;
  };
  const shift = shiftAmong(moves);
  // Decoding times run behind, so those just after a jump may still be from before it.
  const [pts, dts] = [
    `st(1,${shift});if(eq(PTS,NOPTS),PTS,PTS+ld(1))`,
    `st(1,${shift});if(eq(DTS,NOPTS),DTS,max(DTS+ld(1),PREV_OUTDTS+1))`,
  ];
  return `setts=pts='${pts}':dts='${dts}'`.replaceAll(',', '\\,');
}

async function write(job: RepairJob, asset: Asset, args: string[], name: string, kind: typeof MATROSKA) {
  const path = join(job.folder, `${name}.${kind.extension}`);
  let written = 0;
  const onProgress = (seconds: number) => {
    written = Math.max(written, Math.min(1, seconds / toSeconds(asset.duration)));
    job.onProgress(written);
  };
  await runFfmpeg(job.programs, [...args, '-map_chapters', '-1', ...kind.muxer, `file:${path}`], {
    ...job,
    onProgress,
  });
  return { path, extension: kind.extension };
}

const partOf = (job: RepairJob, from: number, to: number): RepairJob => ({
  ...job,
  onProgress: (fraction) => job.onProgress(from + (to - from) * fraction),
});

/** Copies the packets onto a clock that starts at zero and never jumps. */
async function retime(job: RepairJob, asset: Asset, recording: Recording): Promise<Repaired> {
  const onProgress = (bytes: number) => job.onProgress(bytes / Number(recording.report.format.size) / 2);
  const { placed } = await readClock(recording, { signal: job.signal, onProgress });
  const streams = [...(recording.video ? [recording.video] : []), ...audioOf(recording, asset.sound)];
  const filters = streams.flatMap(({ index }, at) => {
    const own = placed.filter(({ stream }) => stream === index);
    return own.length > 0 ? [`-bsf:${at}`, restamp(own)] : [];
  });
  const args = ['-copyts', ...recording.input, ...mapsOf(streams), '-c', 'copy', '-copyinkf', ...filters];
  return write(partOf(job, 0.5, 1), asset, args, 'retimed', containerFor(recording));
}

/** Copies the picture into a file with an index, beside the sound in one lossless format from end to end. */
async function rewrap(job: RepairJob, asset: Asset, recording: Recording): Promise<Repaired> {
  const { video, container, input } = recording;
  const { sound } = asset;
  const audio = audioOf(recording, sound);
  // Which channels a track has may change, so only one with no named speakers is mixed by their number.
  const filters = audio.flatMap((stream, at) => {
    const track = sound?.tracks?.[recording.audio.indexOf(stream)];
    const mix = toStereo(track?.discrete ? track : { channels: 2 });
    return [`-filter:a:${at}`, `aresample=48000:async=1,${mix},aformat=sample_fmts=s32p`];
  });
  const args = [
    // The clock is steady by now, so a long wait for a picture is no jump.
    ...['-dts_delta_threshold', '1e6', '-fflags', '+genpts', ...input],
    ...mapsOf(video ? [video, ...audio] : audio),
    ...['-c:v', 'copy', '-c:a', 'alac', ...filters],
  ];
  const written = await write(job, asset, args, 'rewrapped', container === 'mov' ? containerFor(recording) : MATROSKA);
  const tracks = sound?.tracks?.map(({ discrete: _mixed, ...track }) => ({ ...track, channels: 2 }));
  return { ...written, ...(sound && { sound: { ...STEREO, ...(tracks && { tracks }) } }) };
}

/** Writes the copy that a recording's `repairs` call for. */
export async function repairRecording(job: RepairJob, asset: Asset, path: string): Promise<Repaired> {
  const { repairs = [], name } = asset;
  const open = (file: string) => openRecording({ programs: job.programs, input: safeInput(file, ''), name }, true);
  const recording = await open(path);
  if (!repairs.includes('clock')) return rewrap(job, asset, recording);
  if (recording.container === 'ogg' && !recording.video) {
    const flac = join(job.folder, 'unchained.flac');
    await unchainOgg(job, path, flac);
    return { path: flac, extension: 'flac', sound: STEREO };
  }
  if (repairs.length === 1) return retime(job, asset, recording);
  const retimed = await retime(partOf(job, 0, 0.5), asset, recording);
  return rewrap(partOf(job, 0.5, 1), asset, await open(retimed.path)).finally(() => rm(retimed.path));
}
