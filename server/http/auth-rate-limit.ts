import { Refusal } from '../../domain/errors.ts';
import { wasIssued } from '../../store/workspaces/access.ts';
import type { ServerContext } from './context.ts';

const MOST_FAILURES = 60;
const WINDOW_MS = 60_000;

/**
 * Limits calls that have no valid secret. A good one is never counted or held up, since behind a proxy all callers
 * share an address. The counts are this process's own, so that a flood costs Postgres nothing.
 */
export function limitFailedSignIns(signingSecret: string): ServerContext['checkSecret'] {
  const openWindow = () => ({
    ends: Date.now() + WINDOW_MS,
    failures: new Map<string, number>(),
    dead: new Set<string>(),
  });
  let window = openWindow();

  return async (c, kind, secret, find) => {
    if (Date.now() >= window.ends) window = openWindow();
    const { ends, failures, dead: rejected } = window;
    if (secret && wasIssued(kind, secret, signingSecret) && !rejected.has(secret)) {
      const found = await find(secret);
      if (found) return found;
      rejected.add(secret);
    }
    const address = c.env.incoming.socket.remoteAddress ?? '';
    const failed = (failures.get(address) ?? 0) + 1;
    failures.set(address, failed);
    if (failed <= MOST_FAILURES) return undefined;
    c.set('skipLog', true);
    c.header('Retry-After', `${Math.max(1, Math.ceil((ends - Date.now()) / 1000))}`);
    throw new Refusal(
      'rate_limited',
      `This call has no valid key, and an address may make ${MOST_FAILURES} such calls a minute.`,
    );
  };
}
