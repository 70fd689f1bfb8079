import { keepPreviousData, useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { call, type InputOf, type OperationName, type OutputOf } from '../../client/http.ts';
import { queryClient } from './query-client.ts';

export const [FAST_POLL_MS, POLL_MS, SLOW_POLL_MS] = [600, 2500, 10_000];

interface Options<Data> {
  /** Milliseconds between reads. Polling holds no state, so it needs nothing done after a reload or a restart. */
  pollMs?: number | ((data: Data | undefined) => number | false);
  enabled?: boolean;
  /** The same input always gives the same answer. */
  immutable?: boolean;
  /** Go on showing the last answer while the next one loads. */
  keepPrevious?: boolean;
  /** Read again when this changes. */
  version?: unknown;
}

export function useApiQuery<Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  { pollMs, enabled, immutable, keepPrevious, version }: Options<OutputOf<Name>> = {},
) {
  return useQuery<OutputOf<Name>>({
    queryKey: [name, input, version],
    queryFn: ({ signal }) => call(name, input, { signal }),
    refetchInterval: typeof pollMs === 'function' ? ({ state }) => pollMs(state.data) : pollMs,
    enabled,
    ...(keepPrevious && { placeholderData: keepPreviousData }),
    ...(immutable && { staleTime: Infinity, gcTime: 30_000, meta: { immutable } }),
  });
}

export type RowOf<Name extends OperationName> = OutputOf<Name> extends readonly (infer Row)[] ? Row : never;

const PAGE_SIZE = 50;
const MAX_PAGES_POLLED = 2;

/** A list that is read a page at a time, each page starting after the `cursor` field of the last row. */
export function usePagedQuery<Name extends OperationName>(
  name: Name,
  input: Omit<InputOf<Name>, 'limit' | 'before'>,
  cursor: keyof RowOf<Name>,
  pollMs = POLL_MS,
) {
  const query = useInfiniteQuery({
    queryKey: [name, input, 'pages'],
    initialPageParam: undefined as unknown,
    queryFn: ({ pageParam: before, signal }) =>
      call(name, { ...input, limit: PAGE_SIZE, before } as InputOf<Name>, { signal }) as Promise<RowOf<Name>[]>,
    getNextPageParam: (page) => (page.length < PAGE_SIZE ? undefined : page.at(-1)?.[cursor]),
    select: ({ pages }) => pages.flat(),
    // Reading again reads every page, so a list that was scrolled far holds still, and is forgotten once left.
    refetchInterval: ({ state }) => (state.data?.pages.length ?? 0) <= MAX_PAGES_POLLED && pollMs,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  const loadMore = query.hasNextPage ? () => void query.fetchNextPage({ cancelRefetch: false }) : undefined;
  return { query, loadMore };
}

/** Reads now, and leaves the answer for `useRead`. */
export const prefetch = <Name extends OperationName>(name: Name, input: InputOf<Name>) =>
  queryClient.fetchQuery({ queryKey: [name, input, undefined], queryFn: () => call(name, input), staleTime: 0 });
