import { useEffect, useEffectEvent, useRef } from 'react';
import { FAST_POLL_MS, POLL_MS, SLOW_POLL_MS, useApiQuery } from '../data/queries.ts';
import { refreshQueries } from '../data/query-client.ts';
import type { Run } from '../data/types.ts';

function pollMsOf(run: Run | undefined): number | false {
  if (run?.endedAt) return false;
  return !run?.waiting && (run?.status === 'planning' || run?.status === 'running') ? FAST_POLL_MS : POLL_MS;
}

/** Follows a run. When its status changes, the timeline, the balance and the inbox are read again at once. */
export function useRun(run: string) {
  const query = useApiQuery('getRun', { run }, { pollMs: pollMsOf });
  const status = query.data?.status;
  const lastStatus = useRef(status);
  // A new run may have come to rest before it is first read.
  const needsRefresh = useEffectEvent(
    () => lastStatus.current || Date.now() - Date.parse(query.data?.createdAt ?? '') < SLOW_POLL_MS,
  );
  useEffect(() => {
    if (lastStatus.current !== status && needsRefresh()) void refreshQueries();
    lastStatus.current = status;
  }, [status]);
  return query;
}
