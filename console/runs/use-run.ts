import { useEffect, useEffectEvent, useRef } from 'react';
import { refresh } from '../data/cache.ts';
import { IDLE_MS, LIVE_MS, useRead, WATCH_MS } from '../data/read.ts';
import type { Run } from '../data/types.ts';

function paceOf(run: Run | undefined): number | false {
  if (run?.endedAt) return false;
  return !run?.waiting && (run?.status === 'planning' || run?.status === 'running') ? LIVE_MS : WATCH_MS;
}

/** Follows a run. When its status changes, the timeline, the balance and the inbox are read again at once. */
export function useRun(run: string) {
  const query = useRead('getRun', { run }, { every: paceOf });
  const status = query.data?.status;
  const last = useRef(status);
  // A new run may have come to rest before it is first read.
  const isNews = useEffectEvent(() => last.current || Date.now() - Date.parse(query.data?.createdAt ?? '') < IDLE_MS);
  useEffect(() => {
    if (last.current !== status && isNews()) void refresh();
    last.current = status;
  }, [status]);
  return query;
}
