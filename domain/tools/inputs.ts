import { z } from 'zod';
import { LIMITS } from '../limits.ts';
import { reference } from '../planning/references.ts';
import { frameLength, snap, type Ticks, toTicks } from '../time.ts';
import type { Timeline } from '../timeline/timeline.ts';

export const seconds = z.number().positive().max(LIMITS.timelineSeconds);
export const point = z.number().min(0).max(LIMITS.timelineSeconds);
export const moment = z
  .union([point, z.enum(['start', 'middle', 'end'])])
  .describe('Seconds on the timeline, or a name');
export const aspect = z
  .string()
  .regex(/^[1-9]\d?:[1-9]\d?$/)
  .describe('Width to height, such as 9:16');
export const userText = z.string().trim().min(1).max(LIMITS.textCharacters);
export const scope = reference.optional().describe('The whole timeline when left out');
export const leaveGap = z.boolean().default(false).describe('Only when asked: the gap closes otherwise');

export const toPosition = ({ fps }: Timeline, at: number): Ticks => snap(toTicks(at), fps);
/** Seconds as a length in whole frames, and at least one. */
export const toLength = (timeline: Timeline, length: number): Ticks =>
  Math.max(frameLength(timeline.fps), toPosition(timeline, length));

export function sizeFor(ratio: string, shortSide: number): { width: number; height: number } {
  const [across = 1, down = 1] = ratio.split(':').map(Number);
  const unit = Math.min(shortSide / Math.min(across, down), LIMITS.canvasPixels / Math.max(across, down));
  const even = (parts: number) => Math.max(16, 2 * Math.round((parts * unit) / 2));
  return { width: even(across), height: even(down) };
}
