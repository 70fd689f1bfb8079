import { z } from 'zod';
import { refuse } from '../errors.ts';
import { type Asset, awaitedStep } from '../projects/asset.ts';
import { framesPerSecond, toSeconds } from '../time.ts';
import { type Order, skill } from './order.ts';

export const MICROS_PER_CREDIT = 10_000;

/** A model is data, so that a workspace can add one or change a price. */
export const model = z.object({
  id: z.string().min(1).max(200),
  provider: z.string().min(1).max(50),
  skill,
  price: z.object({
    /** Millionths of a dollar. A draft is metered at this rate but costs no money. */
    micros: z.int().min(0),
    per: z.enum(['item', 'second', 'minute', 'startedMinute', 'thousandCharacters', 'megapixel']),
    /** The least that one job is priced at, where a tiny order may cost more than its units. */
    minimum: z.int().min(0).optional(),
    /** Added for each input file. */
    perFile: z.int().min(0).optional(),
    /** For a price that is an estimate: by what fraction a job may cost more without that being taken for a rise. */
    tolerance: z.number().min(0).max(1).optional(),
  }),
  /** The kinds of input file, in order. With `more`, the last kind may repeat, up to that many files in all. */
  takes: z.array(z.enum(['image', 'video', 'audio'])).default([]),
  more: z.int().min(1).optional(),
  seconds: z.object({ min: z.number(), max: z.number(), step: z.number().positive().optional() }).optional(),
  aspects: z.array(z.string().regex(/^\d+:\d+$/)).optional(),
  promptCharacters: z.int().min(1).optional(),
  /** Its clips have no sound, so it never stands in for a model whose clips do. */
  silent: z.boolean().optional(),
  /** After its start frame, it takes a frame to end on. */
  endFrame: z.boolean().optional(),
  /** It reads words in square brackets as direction, and does not say them. */
  audioTags: z.boolean().optional(),
  /** Every voice that an order may name, where the model has a fixed set. Without it, it never stands in for a named voice. */
  voices: z.array(z.string().min(1).max(100)).max(1000).optional(),
  /** The day that its provider withdraws it, as YYYY-MM-DD. From the start of that day, in UTC, it is not used. */
  retires: z.iso.date().optional(),
  /** The id of the model to use in its place. */
  successor: z.string().min(1).max(200).optional(),
  /** How its provider turns an order into a request, and finds the result in the reply. */
  wire: z.record(z.string(), z.json()).optional(),
});
export type Model = z.infer<typeof model>;

/** The models that a workspace can use today. Of those that suit an order, the first is the default. */
export interface Catalogue {
  models: Model[];
  /** Why a known model cannot be used, by id: its provider has no key, it is retired, or it cost more than its price. */
  unavailable: Record<string, string>;
  /** By a model's id: what a purchase moves on to, in order, when that model is the default. */
  fallbacks?: Record<string, string[]>;
  /** The providers whose jobs cost no money. */
  free?: string[];
  /** By provider that is not connected: the setting that turns it on. */
  unconnected?: Record<string, string>;
  /** In UTC, as YYYY-MM-DD. */
  today?: string;
  /** For a schedule's run: the ids of the default models that were approved. */
  pinned?: string[];
  /** For a step of a retry: the model that led the list of a purchase which may have been billed, and so leads again. */
  begunWith?: string;
}

export const DRAFT_PROVIDER = 'draft';
export const isDraft = (of: Model): boolean => of.provider === DRAFT_PROVIDER;

export const costsMoney = ({ free }: Catalogue, of: Model): boolean => !isDraft(of) && !free?.includes(of.provider);

export const mostFiles = ({ takes, more, endFrame }: Model): number => more ?? takes.length + (endFrame ? 1 : 0);

/** The text that a model is sent, and bills for. */
export const promptFor = ({ audioTags }: Model, { prompt, delivery }: Order): string =>
  audioTags && delivery ? `[${delivery.replace(/[[\]]/g, '')}] ${prompt}` : prompt;

export function accepts(of: Model, files: Asset[]): boolean {
  const { takes } = of;
  if (files.length < takes.length || files.length > mostFiles(of)) return false;
  return files.every((file, index) => {
    const wanted = takes[index] ?? takes.at(-1) ?? 'image';
    return wanted === 'audio' ? Boolean(file.sound) : file.kind === wanted;
  });
}

/** The shortest length that a model offers which covers the one wanted. */
export function fitSeconds({ id, seconds: allowed }: Model, wanted: number): number {
  if (!allowed) return wanted;
  if (wanted > allowed.max) refuse(`${id} makes at most ${allowed.max} s, not ${wanted} s.`);
  return Math.max(allowed.min, allowed.step ? Math.ceil(wanted / allowed.step - 1e-6) * allowed.step : wanted);
}

export interface Cost {
  low: number;
  expected: number;
  high: number;
}

export const NO_COST: Cost = { low: 0, expected: 0, high: 0 };

export const addCosts = (costs: readonly Cost[]): Cost =>
  costs.reduce((a, b) => ({ low: a.low + b.low, expected: a.expected + b.expected, high: a.high + b.high }), NO_COST);

/** The cost of buying from one model of a list: the first is expected, and the dearest is the high end. */
export const costOfOneOf = (costs: readonly Cost[]): Cost => ({
  low: Math.min(...costs.map(({ low }) => low)),
  expected: costs[0]?.expected ?? 0,
  high: Math.max(...costs.map(({ high }) => high)),
});

/** How many of its price's unit an order uses. */
function unitsOf(of: Model, order: Order, files: Asset[]): number {
  const seconds = order.seconds ?? toSeconds(Math.max(0, ...files.map((file) => file.duration)));
  switch (of.price.per) {
    case 'item':
      return 1;
    case 'second':
      return seconds;
    case 'minute':
      return seconds / 60;
    case 'startedMinute':
      return Math.ceil(seconds / 60);
    case 'thousandCharacters':
      return promptFor(of, order).length / 1000;
    case 'megapixel': {
      const picture = files[0]?.picture;
      const frames = Math.max(1, Math.ceil(seconds * framesPerSecond(picture?.fps ?? { num: 30, den: 1 })));
      return (((picture?.width ?? 0) * (picture?.height ?? 0) * (order.factor ?? 1) ** 2) / 1e6) * frames;
    }
  }
}

export function priceInMicros(of: Model, order: Order, files: Asset[]): number {
  const { micros, minimum = 0, perFile } = of.price;
  return Math.max(
    minimum,
    Math.round(unitsOf(of, order, files) * micros) + (perFile ? perFile * order.files.length : 0),
  );
}

/** Providers round their units, so even an exact price has some. */
export const toleranceOf = ({ price }: Model): number => price.tolerance ?? 0.02;

/** Whole credits, rounded up. */
export const quote = (of: Model, order: Order, files: Asset[]): number =>
  Math.ceil(priceInMicros(of, order, files) / MICROS_PER_CREDIT);

/** A price is exact unless it depends on media that is not made yet, which may come out shorter or longer. */
export function costOf(of: Model, order: Order, files: Asset[]): Cost {
  const expected = quote(of, order, files);
  const fixed = of.price.per === 'item' || (order.seconds !== undefined && of.price.per !== 'megapixel');
  if (fixed || !files.some((file) => awaitedStep(file.id))) return { low: expected, expected, high: expected };
  return { low: Math.floor(expected / 2), expected, high: expected * 2 };
}
