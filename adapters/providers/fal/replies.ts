import { z } from 'zod';
import type { FailureCause } from '../../../domain/errors.ts';
import type { Fault, Progress } from '../provider.ts';
import type { FalApi, FalReply } from './api.ts';

const text = z.string().optional().catch(undefined);
const issue = z.object({ loc: z.array(z.unknown()).catch([]), msg: text, type: text });

/** The fields that fal's replies share. One that is missing or of another shape reads as absent. */
const envelope = z
  .object({
    status: text,
    request_id: text,
    status_url: text,
    response_url: text,
    cancel_url: text,
    detail: z
      .union([z.string(), z.array(issue)])
      .optional()
      .catch(undefined),
    error: z
      .union([z.string(), z.object({ message: z.string() })])
      .optional()
      .catch(undefined),
    error_type: text,
  })
  .catch({});

export const envelopeOf = ({ body }: FalReply) => envelope.parse(body);

/** What fal said was wrong. An issue's `input` echoes the request, and is left out. */
function errorText(api: FalApi, reply: FalReply): string {
  const { detail, error, error_type } = envelopeOf(reply);
  const issues = Array.isArray(detail) && detail.map(({ loc, msg }) => [...loc.slice(-1), msg].join(': ')).join('; ');
  const said = issues || (typeof detail === 'string' && detail) || (typeof error === 'object' ? error.message : error);
  return api.clean(said || error_type || `status ${reply.status}`);
}

/** For a reply that proves neither success nor failure. The caller asks again, or treats the outcome as unknown. */
export const unexpectedReply = (api: FalApi, doing: string, reply: FalReply): Error =>
  new Error(`fal answered ${reply.status} when asked to ${doing}: ${errorText(api, reply)}`);

const MODERATED = 'content_policy_violation';

function isModerated(reply: FalReply): boolean {
  const { detail, error_type } = envelopeOf(reply);
  return error_type === MODERATED || (Array.isArray(detail) && detail.some(({ type }) => type === MODERATED));
}

const REFUSALS: Record<number, [FailureCause, string]> = {
  400: ['parameters', 'fal refused the request'],
  401: ['configuration', 'fal does not accept FAL_KEY'],
  402: ['configuration', 'The fal account needs money'],
  403: ['configuration', 'The fal account may not do this, is locked, or is at its spending limit'],
  404: ['configuration', 'fal does not have this model'],
  405: ['configuration', 'fal does not have this model'],
  413: ['parameters', 'The request is too large for fal'],
  422: ['parameters', 'fal refused the input'],
};

/** Only an outright "no" proves that nothing was accepted. A timeout, a redirect or a 5xx proves nothing. */
export function refusalIn(api: FalApi, reply: FalReply): Fault | undefined {
  const [cause, lead] = REFUSALS[reply.status] ?? [];
  if (!cause) return undefined;
  const detail = errorText(api, reply);
  if (isModerated(reply)) return { cause: 'content_policy', reason: `fal's content policy refused it: ${detail}` };
  return { cause, reason: `${lead}: ${detail}` };
}

export function retryAfterMs({ headers }: FalReply): number | undefined {
  const value = headers.get('retry-after') ?? '';
  const wait = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return wait >= 0 ? Math.min(wait, 300_000) : undefined;
}

const failed = (fault: Fault, billed: 'no' | 'maybe'): Progress => ({ state: 'failed', fault, billed });

export const GONE: Progress = {
  state: 'failed',
  fault: { cause: 'transient', reason: 'fal no longer has the job: it has expired.' },
  billed: 'maybe',
  notFound: true,
};

/** Failures of fal's own machines, which it does not bill. */
const UNBILLED = /^(request_timeout|startup_timeout|runner_\w+|internal_error)$/;

/** Why a completed job has no result. Undefined if only the request for the result failed. */
export function failureIn(api: FalApi, status: FalReply, result: FalReply): Progress | undefined {
  if (result.status === 404) return GONE;
  if (result.status === 499) return failed({ cause: 'transient', reason: 'The job was cancelled at fal.' }, 'maybe');

  const { error, error_type: type } = envelopeOf(status);
  const jobFailed = Boolean(error ?? type);
  const refusal = refusalIn(api, result);
  if (refusal && (result.status === 422 || (result.status === 400 && jobFailed))) return failed(refusal, 'maybe');

  // A 5xx may come from a gateway, for a job that succeeded and was billed. The job's own status has to agree.
  const serverFailed = type ? UNBILLED.test(type) : [500, 504].includes(result.status);
  if (result.status < 500 || !jobFailed || !serverFailed) return undefined;
  return failed({ cause: 'transient', reason: `fal could not run the job: ${errorText(api, status)}` }, 'no');
}
