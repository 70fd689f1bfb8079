import { z } from 'zod';
import type { Api } from '../api.ts';
import { isSameRequest } from '../input-files.ts';
import type { Job, SearchWindow } from '../provider.ts';
import { pagesOf } from './platform.ts';
import { isSameFile } from './upload.ts';
import { wireOf } from './wire.ts';

/** Four times as long as a purchase waits for its job by default. */
const LONGEST_JOB_MS = 24 * 3600_000;

export const HISTORY = {
  path: '/v1/models/requests/by-endpoint',
  field: 'items',
  item: z.object({ request_id: z.string(), sent_at: z.string(), json_input: z.unknown().optional() }),
  doing: 'list its jobs',
};

/** The ids of the jobs that had this request, oldest first. fal's `sent_at` is when a job left the queue for a machine. */
export async function findJobIds(api: Api, job: Job, request: unknown, window: SearchWindow): Promise<string[]> {
  const { from, to, uploadedAgain } = window;
  const byContent = Boolean(uploadedAgain) && job.files.length > 0;
  const isWanted = (input: unknown) =>
    isSameRequest(input, request, async (one, other) => byContent && isSameFile(api, one, other));
  // fal does not say which of a job's times its filter goes by. So `end` allows for a long job, and the window is applied here.
  const end = to.getTime() + LONGEST_JOB_MS;
  const filter = {
    endpoint_id: wireOf(job.model).endpoint,
    start: from.toISOString(),
    ...(end < Date.now() && { end: new Date(end).toISOString() }),
    expand: 'payloads',
    limit: '100',
  };
  const found = new Map<string, number>();
  for await (const items of pagesOf(api, HISTORY, filter)) {
    for (const { request_id, sent_at, json_input } of items) {
      const sent = new Date(sent_at);
      if (sent >= from && sent <= to && (await isWanted(json_input))) found.set(request_id, sent.getTime());
    }
  }
  return [...found].sort(([, one], [, other]) => one - other).map(([id]) => id);
}
