import type { RenderFormat } from '../tools/tool.ts';
import type { Size } from './input.ts';

export type DocumentFormat = 'srt' | 'vtt' | 'otio' | 'otioz' | 'txt';
export type PictureFormat = 'jpg' | 'png';
export type MediaFormat = Exclude<RenderFormat, DocumentFormat | PictureFormat>;

export interface Container {
  muxer: string[];
  video?: 'h264' | 'vp9';
  /** Sound is encoded into a file of its own, of this extension, and copied from there. */
  audio: { extension: string; args: string[] };
}

/** MPEG transport and program streams, which have no seek index, by their stored extension. */
export const UNINDEXED = /\.(ts|mpg)$/;
/** In such a file, a seek may land between keyframes and decode nothing until the next one. */
export const UNINDEXED_PREROLL_SECONDS = 12;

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

export const PICTURE_ENCODERS: Record<PictureFormat, string[]> = {
  jpg: ['-c:v', 'mjpeg', '-pix_fmt', 'yuvj420p', '-q:v', '2'],
  png: ['-c:v', 'png'],
};

export const isPictureFormat = (format: string): format is PictureFormat => Object.hasOwn(PICTURE_ENCODERS, format);
export const isMediaFormat = (format: RenderFormat): format is MediaFormat => format in CONTAINERS;

/**
 * Tuning for `veryfast` that matches the SSIM of x264's defaults (medium, CRF 23) in under half the time. QUICKER drops
 * searches that find little. BETTER moves bits to still, smooth areas such as faces.
 */
const QUICKER = 'me=dia:b-adapt=0:weightp=0:partitions=i8x8,i4x4';
const BETTER = 'qcomp=0.5:trellis=1:chroma-qp-offset=-2:deblock=1,1';

export const BT709_TAGS = [
  '-color_range',
  'tv',
  '-colorspace',
  'bt709',
  '-color_primaries',
  'bt709',
  '-color_trc',
  'bt709',
];

/**
 * What a segment shows, from the easiest to encode: pictures that change only at cuts, drawn graphics, recordings of
 * flat colour that is mostly at rest, or anything.
 */
export const CONTENTS = ['stills', 'graphics', 'screen', 'footage'] as const;
export type Content = (typeof CONTENTS)[number];

/**
 * Where most of each frame repeats, looking ahead takes most of the time and finds little. A fixed quantiser this far
 * below the CRF gives about the quality that it would. The B-frames of stills only repeat or mix their neighbours, and
 * a coarse quantiser lets them skip sooner. A screen keeps the look-ahead, without which scrolling takes twice the
 * bytes, but what moves on it moves by whole pixels. More than five B-frames would change the stream's headers.
 */
const SHORTCUTS: Record<Content, (crf: number) => string[]> = {
  stills: (crf) => [`qp=${Math.max(1, Math.round(crf) - 3)}:pbratio=2:subme=0:scenecut=0`],
  graphics: (crf) => [`qp=${Math.max(1, Math.round(crf) - 1)}:ipratio=1.6:pbratio=1.6:subme=1:scenecut=0`],
  screen: () => ['subme=0:aq-strength=0.8:bframes=5:scenecut=0'],
  footage: () => [],
};

/** Past full HD, the frames that ffmpeg holds are most of a render's memory. */
export const isLarge = ({ width, height }: Size): boolean => width * height > 2048 * 1080;

/** Every segment of a render gets the same stream headers, whatever it shows, which is what lets them be joined by copying. */
export function encoderFor(
  codec: 'h264' | 'vp9',
  { preset, crf, content = 'footage' }: { preset?: string; crf: number; content?: Content },
  canvas: Size,
): string[] {
  if (codec === 'vp9') {
    return ['-c:v', 'libvpx-vp9', '-crf', '30', '-b:v', '0', '-deadline', 'realtime', '-cpu-used', '6', '-row-mt', '1'];
  }
  // Threads that share one frame hold less than threads that take a frame each.
  const holding = isLarge(canvas) ? 'rc-lookahead=10:sliced-threads=1' : 'rc-lookahead=30';
  // A chosen preset is left as it is.
  const tuning = preset ? [] : [QUICKER, BETTER, holding, ...SHORTCUTS[content](crf)];
  const params = ['stitchable=1', ...tuning].join(':');
  return ['-c:v', 'libx264', '-preset', preset ?? 'veryfast', '-crf', String(crf), '-x264-params', params];
}
