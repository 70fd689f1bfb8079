import type { z } from 'zod';
import { Refusal } from './errors.ts';

/** The first thing that is wrong, and where. */
export function oneLine({ issues: [issue] }: z.ZodError): string {
  return issue?.path.length ? `${issue.path.join('.')}: ${issue.message}` : (issue?.message ?? 'Invalid input');
}

export function parseInput<Shape extends z.ZodType>(shape: Shape, value: unknown): z.output<Shape> {
  const parsed = shape.safeParse(value);
  if (parsed.success) return parsed.data;
  const field = parsed.error.issues[0]?.path.join('.') || undefined;
  throw Object.assign(new Refusal('bad_input', oneLine(parsed.error)), { field });
}
