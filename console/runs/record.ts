import { useQuery } from '@tanstack/react-query';
import { call } from '../../client/http.ts';
import { liveWhile } from '../data/live.ts';
import type { Run, RunEvent } from '../data/types.ts';

/** A run's record. While it grows, only its end is read. */
export function useRecord({ id: run, endedAt }: Run) {
  return useQuery({
    queryKey: ['getRecord', { run }, endedAt],
    ...liveWhile<RunEvent[]>(() => !endedAt),
    placeholderData: (last: RunEvent[] | undefined) => last,
    async queryFn({ client, queryKey, signal }) {
      const known = client.getQueryData<RunEvent[]>(queryKey) ?? [];
      return [...known, ...(await call('getRecord', { run, after: known.at(-1)?.id }, { signal }))];
    },
  });
}
