import { sum } from 'd3-array';
import type { Word } from '../projects/analysis.ts';
import type { Asset } from '../projects/asset.ts';
import { spokenSeconds } from '../purchases/order.ts';
import { frameLength, snap, type Ticks, toTicks } from '../time.ts';
import type { Line, Shot } from './board.ts';
import { FILM_RATE } from './brief.ts';
import { enforceMinimums } from './timing.ts';

/** A line as it was recorded. */
interface Recording {
  asset: Asset;
  words?: Word[];
}

/** A shot with its media. Until it has a picture, its item points at an asset that does not exist. */
export interface Footage {
  number: number;
  shot: Shot;
  picture?: Asset;
  /** The picture is a clip whose lips were matched to the lines, at the times that `cueLines` gives. */
  lipSynced?: boolean;
  /** The clip's own sound is not to be heard, since it has lines that this cut does not. */
  muted?: boolean;
  /** The clip was bought for its sound, so it plays whole and at its own speed. */
  playsWhole?: boolean;
  /** The clip's last frame is a given one, or the next shot's first, so it has to be reached. */
  playsToEnd?: boolean;
  /** By line. One that is said in the clip, or only captioned, has none. */
  voices?: (Recording | undefined)[];
  /** By sound effect, with its time in the shot. */
  effects?: { asset: Asset; at: Ticks }[];
  ambience?: Asset;
}

export interface TimedShot extends Footage {
  start: Ticks;
  duration: Ticks;
}

/** When a line is said, from the start of its shot. */
export interface LineCue {
  line: Line;
  voice?: Recording;
  start: Ticks;
  duration: Ticks;
}

export const FRAME = frameLength(FILM_RATE);
export const frames = (amount: number): Ticks => amount * FRAME;
export const upToFrame = (ticks: Ticks): Ticks => snap(ticks, FILM_RATE, Math.ceil);
export const downToFrame = (ticks: Ticks): Ticks => snap(ticks, FILM_RATE, Math.floor);

const [PAUSE_BEFORE_LINE, LEAD_OUT, MIN_LENGTH] = [frames(6), frames(3), frames(12)];
/** Any faster, and a clip's movement looks wrong. */
const MAX_SPEED = 4 / 3;

/** Lines follow each other. One with no recording gets the time that it would take to say. */
export function cueLines({ shot, voices = [] }: Pick<Footage, 'shot' | 'voices'>): LineCue[] {
  let end = 0;
  return shot.lines.map((line, index) => {
    const [voice, start] = [voices[index], end + PAUSE_BEFORE_LINE];
    const duration = voice ? upToFrame(voice.asset.duration) : downToFrame(toTicks(spokenSeconds(line.text)));
    end = start + duration;
    return { line, voice, start, duration };
  });
}

/** The least that a shot can last without cutting off a line, a sound or a frame that has to be seen. */
export function shortestLength(footage: Footage): Ticks {
  const { picture, lipSynced, playsWhole, playsToEnd, effects = [] } = footage;
  const clip = picture?.kind === 'video' ? picture.duration : 0;
  return Math.max(
    MIN_LENGTH,
    ...cueLines(footage).map(({ start, duration }) => start + duration + LEAD_OUT),
    ...effects.map(({ asset, at }) => at + downToFrame(asset.duration)),
    lipSynced || playsWhole ? downToFrame(clip) : playsToEnd ? downToFrame(clip / MAX_SPEED) : 0,
  );
}

const plannedLength = ({ shot }: Footage): Ticks => snap(toTicks(shot.seconds), FILM_RATE);

/** How long a shot lasts when it gives no time to another. */
export const lengthAlone = (footage: Footage): Ticks => Math.max(plannedLength(footage), shortestLength(footage));

/** A clip that is short is slowed to fill its shot, and one whose last frame has to be reached is quickened. */
export function clipSpeed(clip: Asset, duration: Ticks, playsToEnd = false): number {
  const speed = Math.max(0.1, Math.floor((1000 * clip.duration) / duration) / 1000);
  return speed < 1 || (playsToEnd && clip.duration - duration >= FRAME) ? speed : 1;
}

/** A line that came out longer than planned lengthens its shot, and other shots give the time back. */
export function layOutShots(footage: readonly Footage[]): TimedShot[] {
  const wanted = footage.map((each) => plannedLength(each) / FRAME);
  const minimums = footage.map((each) => shortestLength(each) / FRAME);
  const lengths = enforceMinimums(sum(wanted), wanted, minimums);
  let end = 0;
  return footage.map((each, index) => {
    const [start, duration] = [end, frames(lengths[index] ?? 0)];
    end += duration;
    return { ...each, start, duration };
  });
}
