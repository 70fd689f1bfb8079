import { z } from 'zod';
import { LIMITS } from '../limits.ts';
import { wordReference } from '../transcripts/reference.ts';

const seconds = z.number().min(0).max(LIMITS.timelineSeconds);

/** A range of the timeline, by the clock or by one end of what a step works on. */
const timeRange = z.discriminatedUnion('by', [
  z.object({ by: z.literal('time'), fromSeconds: seconds, toSeconds: seconds.optional() }),
  z.object({ by: z.enum(['first', 'last']), seconds: seconds.positive() }),
]);

const range = z.union([timeRange, wordReference]);
export type During = z.infer<typeof range>;

/** The input that limits a step to part of the timeline. */
export const during = range.optional().describe('Only this part of the timeline, or where these words are said');
