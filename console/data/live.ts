import type { Query } from '@tanstack/react-query';
import type { Changes } from '../../domain/workspaces/changes.ts';
import { followChanges } from './change-stream.ts';
import { checkSession, queryClient } from './query-client.ts';

/** Not every change is announced, such as a worker that goes quiet, and some proxies hold a stream back. */
const POLL_MS = { streaming: 10_000, otherwise: 2500 };
/** The least time between two reads of one query, however busy the workspace is. */
const GAP_MS = { focused: 300, broad: 2500 };

let streaming = false;

/** Query options for data that is read again when the server announces a change, for as long as `isLive` holds. */
export const liveWhile = <Data>(isLive: (data: Data | undefined) => boolean) => ({
  meta: { isLive },
  refetchInterval: ({ state }: { state: { data: Data | undefined } }) =>
    isLive(state.data) && POLL_MS[streaming ? 'streaming' : 'otherwise'],
});

/** How soon a query may be read again for these changes. Undefined if they are not about it. */
function gapFor({ queryKey: [name, input] }: Query, changes?: Changes): number | undefined {
  const { run, project } = input as { run?: string; project?: string };
  if (!changes) return GAP_MS.focused;
  if (run) return changes.workspace || changes.runs.includes(run) ? GAP_MS.focused : undefined;
  if (name === 'getProjectHead') return changes.projects.includes(project ?? '') ? GAP_MS.focused : undefined;
  if (name === 'getMe') return changes.workspace ? GAP_MS.broad : undefined;
  return GAP_MS.broad;
}

/** A query has the options of whichever observer came last, so each observer is asked. */
const isLive = ({ observers, state }: Query) =>
  observers.some(({ options }) => (options.meta?.isLive as ((data: unknown) => boolean) | undefined)?.(state.data));

const scheduled = new WeakSet<Query>();
const readAt = new WeakMap<Query, number>();

async function readAgain(query: Query, gapMs: number): Promise<void> {
  if (scheduled.has(query)) return;
  scheduled.add(query);
  const waitMs = Math.max(0, (readAt.get(query) ?? 0) + gapMs - Date.now());
  await new Promise((resume) => setTimeout(resume, waitMs));
  // A read that is under way may be from before the change. Cancelling it could starve a slow line of any answer.
  await query.promise?.catch(() => {});
  scheduled.delete(query);
  readAt.set(query, Date.now());
  await queryClient.refetchQueries({ queryKey: query.queryKey, exact: true, type: 'active' }, { cancelRefetch: false });
}

/** Keeps the page's live queries up to date, until the returned function is called. */
export const keepLive = () =>
  followChanges((event) => {
    streaming = event.type !== 'broken';
    if (event.type === 'ping') return;
    if (event.type === 'broken') return checkSession();
    for (const query of queryClient.getQueryCache().findAll({ type: 'active' })) {
      const gapMs = isLive(query) && gapFor(query, event.type === 'changed' ? event.changes : undefined);
      if (gapMs) void readAgain(query, gapMs);
    }
  });
