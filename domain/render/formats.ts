import { Refusal } from '../errors.ts';
import type { RenderFormat } from '../tools/tool.ts';
import type { Size } from './input.ts';

export type MediaFormat = Exclude<RenderFormat, 'srt' | 'vtt' | 'otio'>;

export interface Container {
  muxer: string[];
  video?: 'h264' | 'vp9';
  /** Sound is encoded into a file of its own, of this extension, and copied from there. */
  audio: { extension: string; args: string[] };
}

/** MPEG transport and program streams, by the extension that they are stored under. */
export const UNINDEXED = /\.(ts|mpg)$/;

/**
 * About 190 kbit/s for full stereo. Given a bit rate that a voice cannot fill, the encoder tries each frame several
 * times over. Noise substitution is off because its made-up noise overshoots the limiter.
 */
const AAC = { extension: 'm4a', args: ['-c:a', 'aac', '-aac_coder', 'fast', '-aac_pns', '0', '-q:a', '2'] };
const FASTSTART = ['-movflags', '+faststart'];

export const CONTAINERS: Record<MediaFormat, Container> = {
  mp4: { muxer: ['-f', 'mp4', ...FASTSTART], video: 'h264', audio: AAC },
  mov: { muxer: ['-f', 'mov', ...FASTSTART], video: 'h264', audio: AAC },
  mkv: { muxer: ['-f', 'matroska'], video: 'h264', audio: AAC },
  webm: {
    muxer: ['-f', 'webm'],
    video: 'vp9',
    audio: { extension: 'webm', args: ['-c:a', 'libopus', '-b:a', '128k'] },
  },
  m4a: { muxer: [], audio: { ...AAC, args: [...AAC.args, ...FASTSTART] } },
  mp3: { muxer: [], audio: { extension: 'mp3', args: ['-c:a', 'libmp3lame', '-b:a', '192k'] } },
  wav: { muxer: [], audio: { extension: 'wav', args: ['-c:a', 'pcm_s16le', '-rf64', 'auto'] } },
};

const PRESETS = ['ultrafast', 'superfast', 'veryfast', 'faster', 'fast', 'medium', 'slow', 'slower', 'veryslow'];
/**
 * Changes to `veryfast` that match the SSIM of x264's own defaults (medium, CRF 23) in under half the time. The first
 * drop searches that find little. The second move bits to still, smooth areas such as faces, where `veryfast` falls short.
 */
const QUICKER = 'me=dia:b-adapt=0:weightp=0:partitions=i8x8,i4x4';
const BETTER = 'qcomp=0.5:trellis=1:chroma-qp-offset=-2:deblock=1,1';

/** Past full HD, the frames that ffmpeg holds are most of a render's memory. */
export const isLarge = ({ width, height }: Size): boolean => width * height > 2048 * 1080;

export function numberSetting(
  env: Record<string, string | undefined>,
  name: string,
  low: number,
  high: number,
): number | undefined {
  if (!env[name]) return undefined;
  const value = Number(env[name]);
  if (value >= low && value <= high) return value;
  throw new Refusal('configuration', `${name} must be a number from ${low} to ${high}.`);
}

/** Every segment of a render is encoded with the same arguments, which is what lets them be joined by copying. */
export function encoderFor(codec: 'h264' | 'vp9', env: Record<string, string | undefined>, canvas: Size): string[] {
  if (codec === 'vp9') {
    return ['-c:v', 'libvpx-vp9', '-crf', '30', '-b:v', '0', '-deadline', 'realtime', '-cpu-used', '6', '-row-mt', '1'];
  }
  const preset = env.GREENLIGHT_X264_PRESET || 'veryfast';
  if (!PRESETS.includes(preset)) {
    throw new Refusal('configuration', `GREENLIGHT_X264_PRESET must be one of ${PRESETS.join(', ')}.`);
  }
  const crf = numberSetting(env, 'GREENLIGHT_X264_CRF', 1, 51) ?? 20;
  // Threads that share one frame hold less than threads that take a frame each.
  const holding = isLarge(canvas) ? 'rc-lookahead=10:sliced-threads=1' : 'rc-lookahead=30';
  // A chosen preset is left as it is.
  const params = ['stitchable=1', ...(env.GREENLIGHT_X264_PRESET ? [] : [QUICKER, BETTER, holding])].join(':');
  return ['-c:v', 'libx264', '-preset', preset, '-crf', String(crf), '-x264-params', params];
}
