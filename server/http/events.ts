import { setMaxListeners } from 'node:events';
import { type SSEStreamingApi, streamSSE } from 'hono/streaming';
import { z } from 'zod';
import { Refusal } from '../../domain/errors.ts';
import { parseInput } from '../../domain/input.ts';
import { type Changes, PING_EVERY_MS } from '../../domain/workspaces/changes.ts';
import { readUpdates } from '../../operations/runs/follow.ts';
import { ownRun } from '../../operations/runs/view.ts';
import { authenticate, authorize } from './auth.ts';
import { openChangeFeed } from './change-feed.ts';
import type { App, RequestContext, ServerContext } from './context.ts';
import { withSignedUrls } from './downloads.ts';

const position = z.object({ after: z.coerce.number().int().min(0).default(0) });

/** Streams what `send` writes, until it is done, the client leaves, its key is revoked or the server stops. */
function eventStream(
  c: RequestContext,
  send: (stream: SSEStreamingApi, ended: AbortSignal) => Promise<unknown>,
  ping: string,
) {
  const { stopping, log } = c.var.server;
  c.header('X-Accel-Buffering', 'no');
  // Whatever ends the stream, the client reconnects, and is told then if it may not.
  return streamSSE(c, async (stream) => {
    const ended = new AbortController();
    const end = () => ended.abort();
    stream.onAbort(end);
    // Every open stream listens to it.
    setMaxListeners(0, stopping);
    stopping.addEventListener('abort', end, { signal: ended.signal });
    // Authenticating throws once the key is revoked.
    const pings = setInterval(() => authenticate(c).then(() => stream.write(ping), end), PING_EVERY_MS);
    try {
      if (!stopping.aborted && !stream.aborted) await send(stream, ended.signal);
    } catch (err) {
      if (!ended.signal.aborted && !(err instanceof Refusal))
        log.warn({ err, run: c.req.param('run') }, 'An event stream broke off');
    } finally {
      clearInterval(pings);
      end();
    }
  });
}

async function followRun(c: RequestContext): Promise<Response> {
  const { caller, toJson } = withSignedUrls(c, await authorize(c, 'followRun', { role: 'viewer' }));
  const { id } = await ownRun(caller, c.req.param('run') ?? '');
  const { after } = parseInput(position, { after: c.req.header('last-event-id') ?? c.req.query('after') });
  const from = { run: id, after };
  async function send(stream: SSEStreamingApi, ended: AbortSignal) {
    for await (const { run, events } of readUpdates(caller, from, ended)) {
      for (const event of events) await stream.writeSSE({ event: 'record', id: `${event.id}`, data: toJson(event) });
      await stream.writeSSE({ event: 'run', data: toJson(run), retry: 1000 });
      if (run.endedAt) await stream.writeSSE({ event: 'end', data: toJson({ status: run.status }) });
    }
  }
  return eventStream(c, send, ': ping\n\n');
}

async function followChanges(c: RequestContext, feed: ReturnType<typeof openChangeFeed>): Promise<Response> {
  const { workspace } = await authorize(c, 'followChanges', { role: 'viewer' });
  const send = (stream: SSEStreamingApi, ended: AbortSignal) =>
    new Promise((resolve, onError) => {
      const onReady = () => stream.writeSSE({ event: 'ready', data: '{}' });
      const onChanges = (changes: Changes) => stream.writeSSE({ event: 'changed', data: JSON.stringify(changes) });
      feed.listen({ workspace, onReady, onChanges, onError }, ended);
      ended.addEventListener('abort', resolve);
    });
  // A page cannot see a comment, and it needs the pings to tell a dead line from a quiet one.
  return eventStream(c, send, 'event: ping\ndata: {}\n\n');
}

export function addEvents(app: App, { backend }: ServerContext): void {
  const feed = openChangeFeed(backend.db);
  app.get('/v1/runs/:run/events', followRun);
  app.get('/v1/changes', (c) => followChanges(c, feed));
}
