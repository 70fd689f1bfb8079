import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { call, type InputOf } from '../../client/http.ts';
import { useApi } from '../data/queries.ts';

// The server draws one at a time, so more requests would only take up the browser's six connections.
let queue: Promise<unknown> = Promise.resolve();

/** A still of a template. The last one stays until the next is drawn, and one that is outdated as it waits is not drawn. */
export function useStill(input: InputOf<'drawTemplate'>, enabled = true) {
  const brand = useApi('getBrand', {});
  return useQuery({
    queryKey: ['drawTemplate', input, brand.data],
    enabled: enabled && !brand.isPending,
    staleTime: Infinity,
    gcTime: 60_000,
    meta: { immutable: true },
    placeholderData: keepPreviousData,
    queryFn({ signal }) {
      const still = queue.then(() => {
        signal.throwIfAborted();
        return call('drawTemplate', input);
      });
      queue = still.catch(() => {});
      return still;
    },
  });
}
