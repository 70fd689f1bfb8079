import { z } from 'zod';
import { LIMITS } from '../limits.ts';

const seconds = z.number().min(0).max(LIMITS.timelineSeconds);

/** A range of the timeline, by the clock or by one end of what a step works on. */
export const timeRange = z.discriminatedUnion('by', [
  z.object({ by: z.literal('time'), fromSeconds: seconds, toSeconds: seconds.optional() }),
  z.object({ by: z.enum(['first', 'last']), seconds: seconds.positive() }),
]);

export type During = z.infer<typeof timeRange>;

/** The input that limits a step to part of the timeline. */
export const during = timeRange.optional().describe('Only this part of the timeline');
