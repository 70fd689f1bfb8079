import type { z } from 'zod';
import { Refusal } from './errors.ts';

/** The first thing that is wrong, and where. */
export function oneLine({ issues: [issue] }: Pick<z.ZodError, 'issues'>): string {
  return issue?.path.length ? `${issue.path.join('.')}: ${issue.message}` : (issue?.message ?? 'Invalid input');
}

/** Of a value that may take several forms and fits none, Zod says only "Invalid input". */
const explainUnion: z.core.$ZodErrorMap = (issue) => {
  if (issue.code !== 'invalid_union' || issue.errors.length === 0) return undefined;
  if (issue.input === undefined) return 'Required';
  return `It fits none of its forms (${[...new Set(issue.errors.map((issues) => oneLine({ issues })))].join('; ')})`;
};

export function parseInput<Shape extends z.ZodType>(shape: Shape, value: unknown): z.output<Shape> {
  const parsed = shape.safeParse(value, { error: explainUnion });
  if (parsed.success) return parsed.data;
  const field = parsed.error.issues[0]?.path.join('.') || undefined;
  throw Object.assign(new Refusal('bad_input', oneLine(parsed.error)), { field });
}
