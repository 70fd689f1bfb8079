import { z } from 'zod';
import { nameKey } from '../films/screenplay/cues.ts';
import { id } from '../timeline/timeline.ts';

export const MAX_KEPT = 200;

/** A character or a place that a workspace keeps across films. */
export const keptEntry = z.object({
  kind: z.enum(['character', 'place']),
  name: z.string(),
  look: z.string(),
  pictures: z.array(id).describe('Asset ids'),
  voice: z.string().nullable(),
  ambience: z.string().nullable(),
});
export type KeptEntry = z.infer<typeof keptEntry>;

/** Letter case and a leading "the" make no other entry. */
export const keyOf = nameKey;
