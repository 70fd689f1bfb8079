// A player is sent a project in short pieces, picture and sound apart, so that it can start anywhere at once.
import { range } from 'd3-array';
import { even } from '../numbers.ts';
import { frameLength, framesPerSecond, type Range, type Ticks } from '../time.ts';
import type { Frames } from './frames.ts';
import type { RenderInput, Size } from './input.ts';
import { segmentsOf } from './segments.ts';
import { TICKS_PER_SAMPLE } from './sound.ts';
import { framesLeadingTo } from './thumbnail.ts';

export interface PreviewRequest {
  workspace: string;
  project: string;
  revision: number;
  track: 'picture' | 'sound';
  wanted: Range;
}

export interface Preview {
  /** Each is a fragmented MP4 in the shared cache. Its own time 0 lies at `offset`, and only its range is to be played. */
  pieces: (Range & { name: string; offset: Ticks })[];
  /** False for sound whose levels are still to be measured. */
  final: boolean;
}

const PIECE_SECONDS = 2;
const LONGER_SIDE = 960;
const FRAGMENTED = ['-movflags', 'frag_keyframe+empty_moov+default_base_moof', '-use_editlist', '0'];

/** The picture is drawn at the canvas's size, as an export's is, and only then made smaller. */
export function previewEncoding({ width, height }: Size): string[] {
  const shrink = Math.min(1, LONGER_SIDE / Math.max(width, height));
  const size = [width, height].map((side) => Math.max(2, even(side * shrink))).join('x');
  return ['-s', size, '-c:v', 'libx264', '-preset', 'superfast', '-bf', '0', '-crf', '24', ...FRAGMENTED];
}

/** Pieces divide the segments, so an edit leaves as many of them valid. None starts within a transition. */
export function picturePieces(input: Pick<RenderInput, 'timeline' | 'assets'>, wanted: Range): Frames[] {
  const { timeline } = input;
  const [step, length] = [PIECE_SECONDS * framesPerSecond(timeline.fps), frameLength(timeline.fps)];
  const isWanted = ({ from, to }: Frames) => to * length > wanted.start && from * length < wanted.end;
  return segmentsOf(input)
    .filter(isWanted)
    .flatMap(({ from, to }) => {
      const starts = range(Math.max(1, Math.round((to - from) / step))).map((at) =>
        Math.max(from, framesLeadingTo(timeline, from + Math.round(at * step)).from),
      );
      return [...new Set(starts)].map((start, at, all) => ({ from: start, to: all[at + 1] ?? to }));
    })
    .filter(isWanted);
}

/** In samples. The encoder also delays the sound by one. */
const AAC_FRAME = 1024;
/** Pieces meet at the edges of AAC's frames, so a player cuts none in two. */
const SOUND_PIECE = 240 * AAC_FRAME;
/** What is mixed on each side of a piece, for ducking, the limiter and the encoder to be as they are in mid-stream. */
const [LEAD_IN, LEAD_OUT] = [48 * AAC_FRAME, 12 * AAC_FRAME];

export const PREVIEW_SOUND = {
  extension: 'm4a',
  args: ['-c:a', 'aac', '-aac_coder', 'fast', '-aac_pns', '0', ...FRAGMENTED],
};

/** `mixed` is in samples. */
export function soundPieces(duration: Ticks, wanted: Range) {
  const length = SOUND_PIECE * TICKS_PER_SAMPLE;
  return range(Math.floor(wanted.start / length), Math.ceil(Math.min(duration, wanted.end) / length)).map((at) => ({
    start: at * length,
    end: Math.min(duration, (at + 1) * length),
    offset: at * length - (LEAD_IN + AAC_FRAME) * TICKS_PER_SAMPLE,
    mixed: { from: at * SOUND_PIECE - LEAD_IN, to: (at + 1) * SOUND_PIECE + LEAD_OUT },
  }));
}
