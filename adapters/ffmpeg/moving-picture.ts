import { greatest } from 'd3-array';
import type { Picture } from '../../domain/projects/asset.ts';
import { framesPerSecond, nearestFrameRate } from '../../domain/time.ts';
import { displaySize, ratio, type Stream } from './report.ts';

const HDR_TRANSFERS: Record<string, 'pq' | 'hlg'> = { smpte2084: 'pq', 'arib-std-b67': 'hlg' };
/** Standard definition's primaries are so near BT.709's that players take them for the same. */
const WIDE_PRIMARIES: Record<string, Picture['primaries']> = { bt2020: 'bt2020', smpte431: 'p3', smpte432: 'p3' };
/** These keep transparency beside the picture, where ffmpeg's own decoders do not look. */
const ALPHA_DECODERS: Record<string, Picture['decoder']> = { vp8: 'libvpx', vp9: 'libvpx-vp9' };
/** In these each frame says whether it is interlaced, and a recording may have both kinds. */
const FLAGS_FRAMES = /^(h264|mpeg2video|mpeg4|vc1|dvvideo)$/;
const FASTEST = 240;

const isNear = (rate: number, other: number, share: number) => Math.abs(rate / other - 1) <= share;
const isUsual = (rate: number, share: number) => isNear(rate, framesPerSecond(nearestFrameRate(rate)), share);
const hasFields = ({ field_order = '' }: Stream) => /^[tb]{2}$/.test(field_order);

/** Matroska counts no frames, so there a poster is known by its codec. */
const isPoster = ({ nb_frames, codec_name = '' }: Stream) =>
  nb_frames ? nb_frames === '1' : /^(mjpeg|png|bmp|webp)$/.test(codec_name);

/** The video stream that a player shows: the default or else the largest, and never a poster beside the film. */
export function shownStream(streams: Stream[], container: string): Stream | undefined {
  const videos = streams.filter((stream) => stream.codec_type === 'video' && !stream.disposition?.attached_pic);
  const moving = videos.filter((stream) => stream.pix_fmt && !isPoster(stream));
  const defaults = moving.filter(({ disposition }) => disposition?.default);
  // A broadcast's other pictures are other channels, which go with other sound.
  const pixels = ({ width = 0, height = 0 }: Stream) => (container === 'mpegts' ? 0 : width * height);
  return greatest(defaults.length > 0 ? defaults : moving, pixels) ?? videos[0];
}

/** The frame rate, if the header's two figures leave no doubt of it. */
export function statedRate(stream: Stream): number | undefined {
  const [nominal = 0, average = 0] = [ratio(stream.r_frame_rate), ratio(stream.avg_frame_rate)];
  // A phone that drops a few frames keeps its nominal rate. With some, the nominal one is just their clock's.
  if (nominal <= FASTEST && isNear(nominal, average, 0.15)) return nominal;
  return nominal >= 4 * average && average > 23 && isUsual(average, 0.01) ? average : undefined;
}

function rateOf(stream: Stream, measured?: number): number {
  const stated = [ratio(stream.r_frame_rate), ratio(stream.avg_frame_rate)].flatMap((rate) =>
    rate && rate <= FASTEST ? rate : [],
  );
  if (!measured) return statedRate(stream) ?? stated[0] ?? 30;
  // Each field may be a packet of its own.
  const frames = hasFields(stream) && measured > 45 ? measured / 2 : measured;
  // A recorder's jitter blurs 29.97 and 30, and the header tells them apart.
  return isUsual(frames, 0.0003)
    ? frames
    : (stated.find((rate) => isUsual(rate, 0.0003) && isNear(rate, frames, 0.03)) ?? frames);
}

function interlacingOf(stream: Stream, container: string): Picture['interlaced'] {
  const codec = stream.codec_name ?? '';
  if (!FLAGS_FRAMES.test(codec)) return hasFields(stream) ? 'all' : undefined;
  // The header speaks only for the first frames, and tapes and broadcasts go on to others.
  const mayChange = /^(mpeg2video|dvvideo)$/.test(codec) || /^(mpegts|avi|mxf)$/.test(container);
  return hasFields(stream) || mayChange ? 'some' : undefined;
}

function colourOf(stream: Stream): Partial<Picture> {
  const { color_transfer = '', color_space = 'reserved', color_primaries = '', pix_fmt = '' } = stream;
  // Some phones and encoders write a zero or a reserved number where they mean "unknown".
  const isUntagged = color_space === 'reserved' || (color_space === 'gbr' && pix_fmt.startsWith('yuv'));
  const [transfer, primaries] = [HDR_TRANSFERS[color_transfer], WIDE_PRIMARIES[color_primaries]];
  if (transfer) return { hdr: true, colour: transfer };
  return { ...(isUntagged && { colour: 'untagged' }), ...(primaries && { primaries }) };
}

/** `measured` is the rate of the motion, where the file's packets were read. */
export function describePicture(stream: Stream, container: string, name: string, measured?: number): Picture {
  const interlaced = interlacingOf(stream, container);
  const hasAlpha = (stream.tags?.alpha_mode ?? stream.tags?.ALPHA_MODE) === '1';
  const decoder = hasAlpha && ALPHA_DECODERS[stream.codec_name ?? ''];
  return {
    ...displaySize(stream, name),
    fps: nearestFrameRate(rateOf(stream, measured)),
    ...colourOf(stream),
    ...(interlaced && { interlaced }),
    ...(decoder && { alpha: true, decoder }),
  };
}
