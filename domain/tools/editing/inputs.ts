import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { LIMITS } from '../../limits.ts';
import { reference } from '../../planning/references.ts';
import { frameLength, snap, type Ticks, toTicks } from '../../time.ts';
import type { Command } from '../../timeline/commands.ts';
import { type Item, isMedia, itemsOf, type Timeline, type Track } from '../../timeline/timeline.ts';
import { count, quoted } from '../../words.ts';
import type { Effect, ToolContext } from '../tool.ts';

export const seconds = z.number().positive().max(LIMITS.timelineSeconds);
export const point = z.number().min(0).max(LIMITS.timelineSeconds);
export const moment = z
  .union([point, z.enum(['start', 'middle', 'end'])])
  .describe('Seconds on the timeline, or a name');
export const aspect = z
  .string()
  .regex(/^[1-9]\d?:[1-9]\d?$/)
  .describe('Width to height, such as 9:16');
export const wording = z.string().trim().min(1).max(LIMITS.textCharacters);
export const scope = reference.optional().describe('The whole timeline when left out');
export const leaveGap = z.boolean().default(false).describe('Only when asked: the gap closes otherwise');

export const edit = (change: string, commands: Command[]): Effect => ({ kind: 'edit', change, commands });
export const replacing = (items: Item[]): Command[] => [{ type: 'replaceItems', items }];

export const pointOn = ({ fps }: Timeline, at: number): Ticks => snap(toTicks(at), fps);
/** In whole frames, and at least one. */
export const lengthOn = (timeline: Timeline, length: number): Ticks =>
  Math.max(frameLength(timeline.fps), pointOn(timeline, length));

/** One item by its name, or several by their number. */
export function nameOf(items: Item[]): string {
  const [first] = items;
  if (first && items.length === 1) return quoted(first.name);
  return count(items.length, items.every(isMedia) ? 'clip' : 'item');
}

/** The track that the others follow: the main one, or in a project with no pictures its first sound. */
export const leadTrack = ({ tracks }: Timeline): Track =>
  (tracks.find((track, index) => track.items.length > 0 && (index === 0 || track.kind === 'audio')) ??
    tracks[0]) as Track;

/** The items that a tool can work on, out of its target or else the whole timeline. Never empty. */
export function suitable<Kind extends Item>(
  context: ToolContext,
  target: z.infer<typeof scope>,
  suits: (item: Item) => item is Kind,
  needed: string,
): [Kind, ...Kind[]] {
  const given = target ? context.items(target) : itemsOf(context.timeline);
  const [first, ...rest] = given.filter(suits);
  return first
    ? [first, ...rest]
    : refuse(`There is no ${needed} ${target ? `in ${nameOf(given)}` : 'on the timeline'}.`);
}

/** A copy with these fields changed. One set to undefined is left out, so that undoing a setting restores the hash. */
export const changed = <Kind extends Item>(item: Kind, fields: Partial<Kind>): Kind =>
  Object.fromEntries(Object.entries({ ...item, ...fields }).filter(([, value]) => value !== undefined)) as Kind;

export function sizeFor(ratio: string, shortSide: number): { width: number; height: number } {
  const [across = 1, down = 1] = ratio.split(':').map(Number);
  const unit = Math.min(shortSide / Math.min(across, down), LIMITS.canvasPixels / Math.max(across, down));
  const even = (parts: number) => Math.max(16, 2 * Math.round((parts * unit) / 2));
  return { width: even(across), height: even(down) };
}
