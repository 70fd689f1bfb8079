import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { Refusal } from '../../domain/errors.ts';
import { hashOf } from '../../domain/hash.ts';
import { parseInput } from '../../domain/input.ts';
import { LIMITS, requireWithin } from '../../domain/limits.ts';
import type { Caller, Operation } from '../../operations/operation.ts';
import { poll } from '../../operations/workflows.ts';
import type { Db } from '../../store/db.ts';
import { claimKey, type KeyedCall, keepReply, releaseKey } from '../../store/idempotency.ts';
import { authorize } from './auth.ts';
import { type App, originOf, type RequestContext } from './context.ts';
import { withSignedUrls } from './downloads.ts';
import { inputReader } from './input.ts';
import { PROBLEM_TYPE, problem } from './problems.ts';
import { type HttpRoute, REMOTE_OPERATIONS, routesOf } from './routes.ts';

interface Reply {
  status: ContentfulStatusCode;
  body: string;
}

function linkNextPage(c: RequestContext, { pagedBy }: Operation, input: unknown, page: unknown): void {
  if (!pagedBy || !Array.isArray(page) || page.length < (input as { limit: number }).limit) return;
  const next = new URL(c.req.url);
  next.searchParams.set('before', page.at(-1)[pagedBy]);
  c.header('Link', `<${originOf(c)}${next.pathname}${next.search}>; rel="next"`);
}

async function callOperation(c: RequestContext, authorized: Caller, route: HttpRoute, given: object): Promise<Reply> {
  const { operation, method } = route;
  const { caller, toJson } = withSignedUrls(c, authorized);
  const input = parseInput(operation.input, given);
  const output = await operation.handle(input, caller);
  if (method === 'GET') linkNextPage(c, operation, input, output);
  const status = operation.statusOf?.(output) ?? 200;
  if (status < 400) return { status, body: toJson(output) };
  const verdict = output as { code: string; reason: string };
  return { status, body: toJson({ ...problem(status, verdict.code, verdict.reason), ...verdict }) };
}

const FIRST_ANSWER_WITHIN_MS = 5000;

const conflict = (code: string, detail: string): Reply => ({
  status: 409,
  body: JSON.stringify(problem(409, code, detail)),
});
const UNDER_WAY = conflict(
  'under_way',
  'The first request with this Idempotency-Key is still under way, or its server died.',
);
const CUT_SHORT = conflict(
  'conflict',
  'The first try was cut short, and may have been done. Look before you try again.',
);
const SHOWN_ONCE = conflict('conflict', 'This was already done, and its secret is shown only once.');

/** Claims the key, or gives the call that has it. A repeat that overtakes the first call waits for its reply. */
async function claimOrWait(db: Db, call: KeyedCall, digest: string, needsReply: boolean) {
  async function claim() {
    const earlier = await claimKey<Reply>(db, call, digest);
    return needsReply && earlier?.digest === digest && !earlier.reply ? undefined : { earlier };
  }
  return ((await poll(claim, FIRST_ANSWER_WITHIN_MS)) ?? { earlier: { digest, reply: null } }).earlier;
}

/** A repeat of a call with the same Idempotency-Key does nothing more, and gets the same answer. */
async function callIdempotently(
  c: RequestContext,
  caller: Caller,
  route: HttpRoute,
  given: object,
  key: string,
): Promise<Reply> {
  requireWithin(key.length, LIMITS.nameCharacters, 'Characters in the Idempotency-Key');
  const { db, workspace, actor } = caller;
  const { keyedBy, showsSecret } = route.operation;
  const call = { workspace, key };
  const digest = hashOf([route.name, keyedBy ? '' : actor, JSON.stringify(given, sortKeys)]);
  const earlier = await claimOrWait(db, call, digest, !keyedBy);
  if (earlier && earlier.digest !== digest)
    throw new Refusal('conflict', 'This Idempotency-Key was already used for a different request.');
  if (earlier && !keyedBy) return earlier.reply ?? UNDER_WAY;

  // An operation with a key of its own is safe to repeat, even if a server died halfway through it.
  const reply = await callOperation(c, caller, route, keyedBy ? { [keyedBy]: key, ...given } : given).catch(
    async (error) => {
      // Only a refusal proves that nothing was done.
      if (error instanceof Refusal && !earlier) await releaseKey(db, call);
      else if (!keyedBy) await keepReply(db, call, CUT_SHORT).catch(() => {});
      throw error;
    },
  );
  if (!keyedBy) await keepReply(db, call, showsSecret ? SHOWN_ONCE : reply);
  return reply;
}

/** Used in place of canonical JSON, which would throw on a lone surrogate that operations accept and clean. */
const sortKeys = (_field: string, value: unknown) =>
  value?.constructor === Object
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

export function addOperations(app: App): void {
  // A fixed address, such as /runs/cancel, is tried before one that would take it for an id.
  const routes = REMOTE_OPERATIONS.flatMap(routesOf).sort(
    (a, b) => a.path.split('{').length - b.path.split('{').length,
  );
  for (const route of routes) {
    const readInput = inputReader(route);
    app.on(route.method, route.path.replace(/\{(\w+)\}/g, ':$1'), async (c) => {
      const caller = await authorize(c, route.name, route.operation);
      const given = await readInput(c);
      const key = route.operation.role !== 'viewer' && c.req.header('idempotency-key');
      const { status, body } = await (key
        ? callIdempotently(c, caller, route, given, key)
        : callOperation(c, caller, route, given));
      return c.body(body, status, { 'Content-Type': status < 400 ? 'application/json' : PROBLEM_TYPE });
    });
  }
}
