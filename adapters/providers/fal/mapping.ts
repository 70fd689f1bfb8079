import { z } from 'zod';
import { Refusal } from '../../../domain/errors.ts';
import { requireWithin } from '../../../domain/limits.ts';
import type { Transcript } from '../../../domain/projects/analysis.ts';
import { fitSeconds, type Model } from '../../../domain/purchases/models.ts';
import { toSeconds, toTicks } from '../../../domain/time.ts';
import type { Job } from '../provider.ts';

/** A model's `wire` setting: how an order maps to fal's request, and where the result is in its reply. */
const mapping = z
  .strictObject({
    /** `owner/app[/path]`. No segment may climb out of the path, because the key goes wherever it leads. */
    endpoint: z.string().regex(/^\w[\w.-]*(\/\w[\w.-]*)+$/),
    /** The request. A value such as "$prompt" is filled from the order, or left out if the order has none. */
    input: z.record(z.string(), z.json()),
    /** Dotted paths into the reply. */
    file: z.string().optional(),
    words: z.string().optional(),
    language: z.string().optional(),
    /** Whether fal counts its billed units in the unit of the model's price. */
    billedUnits: z.boolean().default(true),
  })
  .refine(({ file, words }) => file ?? words, 'It must say where the result is, in "file" or "words"');

export function mappingOf(model: Model): z.infer<typeof mapping> {
  const parsed = mapping.safeParse({ endpoint: model.id, ...model.wire });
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

function valuesOf(job: Job, urls: string[]): Map<string, unknown> {
  const { model, order, files } = job;
  requireWithin(order.prompt.length, model.promptCharacters ?? Infinity, `Characters in a prompt for ${model.id}`);
  const wanted = order.seconds ?? toSeconds(Math.max(0, ...files.map(({ asset }) => asset.duration)));
  const seconds = wanted > 0 ? Number(fitSeconds(model, wanted).toFixed(3)) : undefined;
  // Left to the model's own default, a length would be billed that nobody was quoted.
  if (model.seconds && !seconds) throw new Refusal('bad_input', `${model.id} needs to be told a length.`);
  const slots = Array.from({ length: Math.max(model.more ?? 0, model.takes.length) }, (_, index) => index);
  const values = {
    prompt: order.prompt || undefined,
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

/** The request body for a job whose files are at these URLs. A "$" in the order's own text is never expanded. */
export function requestFor(job: Job, urls: string[]): unknown {
  const values = valuesOf(job, urls);
  return JSON.parse(JSON.stringify(mappingOf(job.model).input), (_key, value) => {
    if (typeof value !== 'string' || !value.startsWith('$')) return value;
    if (values.has(value.slice(1))) return values.get(value.slice(1));
    throw new Refusal('configuration', `The wire of the model ${job.model.id} asks for ${value}, which is unknown.`);
  });
}

const valueAt = (reply: unknown, path: string): unknown =>
  path.split('.').reduce((value, key) => (value as Record<string, unknown> | null | undefined)?.[key], reply);

const spokenWords = z.array(
  z.object({ text: z.string(), start: z.number().nullish(), end: z.number().nullish(), type: z.string().optional() }),
);

/** Where a finished job's file is, and what words it heard. */
export function readResult(model: Model, reply: unknown): { url?: string; transcript?: Transcript } {
  const { file, words, language } = mappingOf(model);
  const read = <T>(path: string, shape: z.ZodType<T>): T => {
    const parsed = shape.safeParse(valueAt(reply, path));
    if (parsed.success) return parsed.data;
    throw new Refusal('bad_input', `The reply of ${model.id} has nothing usable at "${path}".`);
  };
  const url = file && read(file, z.string().min(1));
  if (!words) return { url };
  const timedWords = read(words, spokenWords).flatMap(({ text, start, end, type = 'word' }) =>
    type === 'word' && start != null && end != null ? { text, start: toTicks(start), end: toTicks(end) } : [],
  );
  const spoken = language && read(language, z.string().nullish());
  return { url, transcript: { ...(spoken && { language: spoken }), words: timedWords } };
}
