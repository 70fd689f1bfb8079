import { z } from 'zod';
import type { Ticks } from '../time.ts';
import { id } from '../timeline/timeline.ts';

const kind = z
  .enum(['clip', 'video', 'audio', 'image', 'text', 'title', 'caption', 'template', 'music', 'voice', 'any'])
  .describe('clip is whatever is on the main track; title is any text but captions');
export type Kind = z.infer<typeof kind>;

const single = z.discriminatedUnion('by', [
  z.object({ by: z.literal('ids'), ids: z.array(id).min(1) }),
  z.object({ by: z.literal('all'), kind }),
  z.object({ by: z.literal('only'), kind }).describe('"the clip": a question is asked if there are several'),
  z.object({ by: z.literal('position'), kind, from: z.int(), to: z.int() }).describe('Counts from 1; -1 is the last'),
  z.object({ by: z.enum(['longest', 'shortest']), kind }),
  z.object({ by: z.literal('name'), name: z.string().min(1), kind: kind.optional() }),
  z.object({ by: z.literal('time'), kind, fromSeconds: z.number().min(0), toSeconds: z.number().min(0) }),
  z.object({ by: z.literal('selection') }).describe('The selected items, or else the clip under the playhead'),
  z.object({ by: z.literal('step'), step: z.int().min(1) }).describe('The items that an earlier step added'),
]);

/** How a planner points at items. Rehearsal turns each into `ids`, and only those are approved. */
export const reference = z.discriminatedUnion('by', [
  ...single.options,
  z.object({ by: z.literal('group'), include: z.array(single).min(1).max(100), except: z.array(single).max(100) }),
]);
export type Reference = z.infer<typeof reference>;

/** Several references as one, less some others; undefined where that would need a group inside a group. */
export function group(include: Reference[], except: Reference[] = []): Reference | undefined {
  const hasExceptions = (each: Reference) => each.by === 'group' && each.except.length > 0;
  if (except.some(hasExceptions) || (include.length > 1 && include.some(hasExceptions))) return undefined;
  const members = (each: Reference) => (each.by === 'group' ? each.include : [each]);
  const inherited = include.flatMap((each) => (each.by === 'group' ? each.except : []));
  return { by: 'group', include: include.flatMap(members), except: [...inherited, ...except.flatMap(members)] };
}

/** Media for a step to use: from the library, or made by an earlier step, counting from 1. */
export const source = z.union([z.object({ asset: id }), z.object({ step: z.int().min(1) })]);
export type Source = z.infer<typeof source>;

/** What the person had in view when they asked. */
export interface Focus {
  selection: string[];
  playhead?: Ticks;
}

export interface Question {
  /** What is being asked about, so that the answer can be applied when planning again. */
  topic: string;
  text: string;
  options: { label: string; value: string }[];
  /** More items fitted than there are options. */
  truncated?: boolean;
  /** For a question about a step's target: the step's words, quoted. */
  about?: string;
  /** When it is asked again: its text before the problem with the last answer was added. */
  firstText?: string;
}

export const MOST_OPTIONS = 6;
