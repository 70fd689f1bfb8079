import { useQuery } from '@tanstack/react-query';
import { call } from '../../client/http.ts';
import { POLL_MS } from '../data/queries.ts';
import type { Run, RunEvent } from '../data/types.ts';

/** An entry can land a little after one with a higher id, so the newest are read again. */
const OVERLAP = 50;

/** A run's record. While it grows, only its end is read. */
export function useRecord({ id: run, endedAt }: Run) {
  return useQuery({
    queryKey: ['getRecord', run, endedAt],
    refetchInterval: !endedAt && POLL_MS,
    placeholderData: (last: RunEvent[] | undefined) => last,
    async queryFn({ client, queryKey, signal }) {
      const settled = client.getQueryData<RunEvent[]>(queryKey)?.slice(0, -OVERLAP) ?? [];
      return [...settled, ...(await call('getRecord', { run, after: settled.at(-1)?.id }, { signal }))];
    },
  });
}
