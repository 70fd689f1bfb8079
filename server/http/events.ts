import { type SSEStreamingApi, streamSSE } from 'hono/streaming';
import { z } from 'zod';
import { Refusal } from '../../domain/errors.ts';
import { parseInput } from '../../domain/input.ts';
import { ownRun, viewRun } from '../../operations/runs/view.ts';
import { eventsOf } from '../../store/runs/record.ts';
import { authenticate, authorize } from './auth.ts';
import type { App, RequestContext } from './context.ts';
import { withSignedUrls } from './downloads.ts';

const POLL_EVERY_MS = 250;
const VIEW_EVERY_MS = 2000;
const PING_EVERY_MS = 15_000;
/** Ids are taken before their transactions commit, so a lower one can appear after a higher one for this long. */
const LATE_MS = 3000;

const position = z.object({ after: z.coerce.number().int().min(0).default(0) });

async function follow(
  c: RequestContext,
  stream: SSEStreamingApi,
  { caller, toJson }: ReturnType<typeof withSignedUrls>,
  { run, after }: { run: string; after: number },
): Promise<void> {
  const sentAt = new Map<number, number>();
  let [floor, highest, shown, viewedAt, pingedAt] = [after, after, '', 0, Date.now()];

  async function sendEvents(): Promise<boolean> {
    const fresh = (await eventsOf(caller.db, run, floor)).filter(({ id }) => !sentAt.has(id));
    for (const [id, at] of sentAt) if (Date.now() - at > LATE_MS && sentAt.delete(id)) floor = Math.max(floor, id);
    for (const event of fresh) {
      sentAt.set(event.id, Date.now());
      highest = Math.max(highest, event.id);
      await stream.writeSSE({ event: 'record', id: `${highest}`, data: toJson(event) });
    }
    return fresh.length > 0;
  }

  while (!stream.aborted && !c.var.server.stopping.aborted) {
    if ((await sendEvents()) || Date.now() - viewedAt > VIEW_EVERY_MS) {
      const view = await viewRun(caller, run);
      if (view.endedAt) await sendEvents();
      const data = toJson(view);
      if (data !== shown) await stream.writeSSE({ event: 'run', data, retry: 1000 });
      if (view.endedAt) return stream.writeSSE({ event: 'end', data: toJson({ status: view.status }) });
      [shown, viewedAt] = [data, Date.now()];
    }
    if (Date.now() - pingedAt > PING_EVERY_MS) {
      // This throws once the key is revoked, which ends the stream.
      await authenticate(c);
      await stream.write(': ping\n\n');
      pingedAt = Date.now();
    }
    await stream.sleep(POLL_EVERY_MS);
  }
}

export function addEvents(app: App): void {
  app.get('/v1/runs/:run/events', async (c) => {
    const signed = withSignedUrls(c, await authorize(c, 'followRun', { role: 'viewer' }));
    const { id: run } = await ownRun(signed.caller, c.req.param('run'));
    const { after } = parseInput(position, { after: c.req.header('last-event-id') ?? c.req.query('after') });
    c.header('X-Accel-Buffering', 'no');
    // Whatever ends the stream, the client reconnects, and is told then if it may not.
    return streamSSE(c, (stream) =>
      follow(c, stream, signed, { run, after }).catch((error) => {
        if (!(error instanceof Refusal)) c.var.server.log.warn({ err: error, run }, 'An event stream broke off');
      }),
    );
  });
}
