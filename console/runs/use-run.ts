import { useEffect, useEffectEvent, useRef } from 'react';
import { FAST_POLL_MS, POLL_MS, SLOW_POLL_MS, useApi } from '../data/queries.ts';
import { refreshQueries } from '../data/query-client.ts';
import type { Run } from '../data/types.ts';

function pollMsOf(run: Run | undefined): number | false {
  if (run?.endedAt) return false;
  return !run?.waiting && (run?.status === 'planning' || run?.status === 'running') ? FAST_POLL_MS : POLL_MS;
}

/** Polls a run. A change of status refreshes the other queries, such as the timeline, the balance and the inbox. */
export function useRun(run: string) {
  const query = useApi('getRun', { run }, { pollMs: pollMsOf });
  const status = query.data?.status;
  const lastStatus = useRef(status);
  // The first status of a recent run counts as a change too, since the run may have ended before it was loaded.
  const needsRefresh = useEffectEvent(
    () => lastStatus.current || Date.now() - Date.parse(query.data?.createdAt ?? '') < SLOW_POLL_MS,
  );
  useEffect(() => {
    if (lastStatus.current !== status && needsRefresh()) void refreshQueries();
    lastStatus.current = status;
  }, [status]);
  return query;
}
