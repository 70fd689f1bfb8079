import { STATUS_CODES } from 'node:http';
import pg from 'pg';
import { z } from 'zod';
import { Refusal, type RefusalCode } from '../../domain/errors.ts';
import { Outage } from '../../store/db.ts';

export const PROBLEM_TYPE = 'application/problem+json';

const STATUSES: Record<RefusalCode, number> = {
  bad_input: 400,
  unauthenticated: 401,
  credits: 402,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  refused: 409,
  too_large: 413,
  configuration: 422,
  content_policy: 422,
  rate_limited: 429,
};

/** RFC 9457 problem details. `code` is what a program should branch on. */
export const problemSchema = z.object({
  type: z.string().optional(),
  title: z.string().optional(),
  status: z.int(),
  code: z.string(),
  detail: z.string(),
  /** The field of the input that is at fault, which `detail` then starts with. */
  field: z.string().optional(),
});

export const problem = (status: number, code: string, detail: string): z.infer<typeof problemSchema> => ({
  type: 'about:blank',
  title: STATUS_CODES[status],
  status,
  code,
  detail,
});

// Text that Postgres cannot hold, such as a NUL.
const BAD_TEXT = ['22021', '22P05'];

/** An unexpected error's message may hold paths and addresses, so it goes only to the log. */
export function problemOf(error: Error, requestId: string) {
  if (error instanceof Refusal)
    return { ...problem(STATUSES[error.code], error.code, error.message), field: error.field };
  if (error instanceof pg.DatabaseError && BAD_TEXT.includes(error.code ?? ''))
    return problem(400, 'bad_input', 'The input holds a character that cannot be stored, such as NUL.');
  if (error instanceof Outage) return problem(503, 'unavailable', 'Postgres or storage is not reachable. Try again.');
  if (error.name === 'ServiceError') return problem(503, 'unavailable', 'Temporal is not reachable. Try again.');
  return problem(500, 'failed', `The server failed. Its log has the cause, under the request id ${requestId}.`);
}
