// What ffprobe says of a file's header, and the refusals that every kind of file shares.
import type { Programs } from '../../config/settings.ts';
import { Refusal } from '../../domain/errors.ts';
import { LIMITS, requireWithin } from '../../domain/limits.ts';
import type { MediaFacts } from '../../domain/projects/asset.ts';
import { FfmpegError, runFfprobe } from './ffmpeg.ts';
import type { AudioStream } from './sound-tracks.ts';

export type Probed = MediaFacts & { extension: string };

interface Picture {
  width?: number;
  height?: number;
  pix_fmt?: string;
  sample_aspect_ratio?: string;
  side_data_list?: Partial<Record<'rotation' | `crop_${'top' | 'bottom' | 'left' | 'right'}`, number>>[];
}

export interface Stream extends Picture, AudioStream {
  index: number;
  codec_type?: string;
  color_transfer?: string;
  color_space?: string;
  color_primaries?: string;
  field_order?: string;
  r_frame_rate?: string;
  avg_frame_rate?: string;
  start_time?: string;
  duration?: string;
  nb_frames?: string;
}

export interface Report {
  streams: Stream[];
  format: { format_name: string; start_time?: string; duration?: string; size?: string; tags?: Record<string, string> };
  frames?: Picture[];
  log: string;
}

export interface ProbeInput {
  programs: Programs;
  input: string[];
  name: string;
}

export const badFile = (name: string, why: string) => new Refusal('bad_input', `${name} ${why}.`);
export const truncated = (name: string) => badFile(name, 'is truncated or damaged. Copy or download it again');
export const notMedia = (name: string) =>
  badFile(name, 'is not a video, audio, image or font file that Greenlight can read');
const unfinished = (name: string) =>
  badFile(
    name,
    'is truncated: it lacks the index that a recorder writes last, and no player can open it. Copy it again, or if the recorder died, use its recovery tool',
  );

export function ratio(text = ''): number | undefined {
  const [above = 0, below = 0] = text.split(/[:/]/).map(Number);
  return above > 0 && below > 0 ? above / below : undefined;
}

/** A `recognised` file begins as media does, so if it cannot be opened it is damaged. */
export async function runProbe(file: ProbeInput, recognised: boolean, more: string[]): Promise<Report> {
  const { programs, input, name } = file;
  try {
    const args = ['-show_format', '-show_streams', ...more, '-of', 'json', ...input];
    const { stdout, log } = await runFfprobe(programs, args, { logLevel: 'warning' });
    return { ...JSON.parse(stdout.toString()), log };
  } catch (error) {
    if (!(error instanceof FfmpegError)) throw error;
    if (!recognised || error.log.includes('not on whitelist')) throw notMedia(name);
    throw error.log.includes('moov atom not found') ? unfinished(name) : truncated(name);
  }
}

export function displaySize(picture: Picture, name: string): { width: number; height: number; alpha?: true } {
  const { pix_fmt = '', side_data_list: sides = [] } = picture;
  // An ffmpeg that reports a container's crop also applies it.
  const { crop_top = 0, crop_bottom = 0, crop_left = 0, crop_right = 0, rotation = 0 } = Object.assign({}, ...sides);
  const [width, height] = [
    (picture.width ?? 0) - crop_left - crop_right,
    (picture.height ?? 0) - crop_top - crop_bottom,
  ];
  if (width <= 0 || height <= 0 || !pix_fmt) throw badFile(name, 'has a picture that ffmpeg cannot decode');
  const wide = Math.round(width * (ratio(picture.sample_aspect_ratio) ?? 1));
  requireWithin(Math.max(wide, width, height), LIMITS.sourcePixels, `Pixels along a side of ${name}`);
  return {
    ...(Math.abs(Math.round(rotation)) % 180 === 90 ? { width: height, height: wide } : { width: wide, height }),
    ...(/^(yuva|ya|gbrap|pal8|rgba|bgra|argb|abgr)/.test(pix_fmt) && { alpha: true }),
  };
}
