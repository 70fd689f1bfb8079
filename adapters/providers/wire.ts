import type { z } from 'zod';
import { Refusal } from '../../domain/errors.ts';
import { requireWithin } from '../../domain/limits.ts';
import { fitSeconds, type Model, mostFiles, promptFor } from '../../domain/purchases/models.ts';
import { toSeconds } from '../../domain/time.ts';
import type { Job } from './provider.ts';

/** Reads a model's `wire`, which each provider gives a shape of its own. */
export function parseWire<Wire>(shape: z.ZodType<Wire>, model: Model, defaults = {}): Wire {
  const parsed = shape.safeParse({ ...defaults, ...model.wire });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => [...path, message].join(': '));
  throw new Refusal('configuration', `The wire of the model ${model.id} is not valid. ${problems.join('; ')}.`);
}

function nearestAspect({ model, order: { width, height } }: Job): string | undefined {
  if (!width || !height) return undefined;
  const distance = (aspect: string) => {
    const [across = 1, down = 1] = aspect.split(':').map(Number);
    return Math.abs(Math.log((across / down) * (height / width)));
  };
  return model.aspects?.toSorted((a, b) => distance(a) - distance(b))[0];
}

/** What each `$name` of a template stands for. */
export function valuesOf(job: Job, urls: string[]): Map<string, unknown> {
  const { model, order, files } = job;
  requireWithin(order.prompt.length, model.promptCharacters ?? Infinity, `Characters in a prompt for ${model.id}`);
  const wanted = order.seconds ?? toSeconds(Math.max(0, ...files.map(({ asset }) => asset.duration)));
  const seconds = wanted > 0 ? Number(fitSeconds(model, wanted).toFixed(3)) : undefined;
  // Left to the model's own default, a length would be billed that nobody was quoted.
  if (model.seconds && !seconds) throw new Refusal('bad_input', `${model.id} needs to be told a length.`);
  const slots = Array.from({ length: Math.max(mostFiles(model), model.takes.length) }, (_, index) => index);
  const values = {
    prompt: promptFor(model, order) || undefined,
    seconds,
    secondsText: seconds?.toString(),
    milliseconds: seconds && Math.round(seconds * 1000),
    aspect: nearestAspect(job),
    width: order.width,
    height: order.height,
    voice: order.voice,
    factor: order.factor ?? 1,
    files: urls,
    ...Object.fromEntries(slots.map((index) => [`file${index + 1}`, urls[index]])),
  };
  return new Map(Object.entries(values));
}

/**
 * A request from its template, for a job whose files are at these addresses. A value such as "$prompt" is filled from
 * the order, or left out if the order has none. A "$" in the order's own text is never expanded.
 */
export function fillTemplate(template: unknown, job: Job, urls: string[]): unknown {
  const values = valuesOf(job, urls);
  return JSON.parse(JSON.stringify(template), (_key, value) => {
    if (typeof value !== 'string' || !value.startsWith('$')) return value;
    if (values.has(value.slice(1))) return values.get(value.slice(1));
    throw new Refusal('configuration', `The wire of the model ${job.model.id} asks for ${value}, which is unknown.`);
  });
}

/** What a reply holds at a dotted path. */
export function readAt<Value>(model: Model, reply: unknown, path: string, shape: z.ZodType<Value>): Value {
  const found = path
    .split('.')
    .reduce((value, key) => (value as Record<string, unknown> | null | undefined)?.[key], reply);
  const parsed = shape.safeParse(found);
  if (parsed.success) return parsed.data;
  throw new Refusal('bad_input', `The reply of ${model.id} has nothing usable at "${path}".`);
}
