import { useEffect, useEffectEvent, useRef } from 'react';
import { useApi } from '../data/queries.ts';
import { refreshQueries } from '../data/query-client.ts';

const RECENT_MS = 10_000;

/** Follows a run. A change of status refreshes the other queries, such as the timeline, the balance and the inbox. */
export function useRun(run: string) {
  const query = useApi('getRun', { run }, { live: (data) => !data?.endedAt });
  const status = query.data?.status;
  const lastStatus = useRef(status);
  // The first status of a recent run counts as a change too, since the run may have ended before it was loaded.
  const needsRefresh = useEffectEvent(
    () => lastStatus.current || Date.now() - Date.parse(query.data?.createdAt ?? '') < RECENT_MS,
  );
  useEffect(() => {
    if (lastStatus.current !== status && needsRefresh()) void refreshQueries();
    lastStatus.current = status;
  }, [status]);
  return query;
}
