import { keepPreviousData, useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { call, type InputOf, type OperationName, type OutputOf } from '../../client/http.ts';
import { liveWhile } from './live.ts';
import { queryClient } from './query-client.ts';
import type { Run } from './types.ts';

interface Options<Data> {
  /** It is read again when the server announces a change: always, or while this holds of its data. */
  live?: boolean | ((data: Data | undefined) => boolean);
  enabled?: boolean;
  /** The same input always gives the same data, so it is never refetched. */
  immutable?: boolean;
  /** Keeps the previous data while a new input loads. */
  keepPrevious?: boolean;
  /** An extra part of the query key: a change refetches. */
  version?: unknown;
}

export function useApi<Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  { live, enabled, immutable, keepPrevious, version }: Options<OutputOf<Name>> = {},
) {
  return useQuery<OutputOf<Name>>({
    queryKey: [name, input, version],
    queryFn: ({ signal }) => call(name, input, { signal }),
    ...(live && liveWhile(live === true ? () => true : live)),
    enabled,
    ...(keepPrevious && { placeholderData: keepPreviousData }),
    ...(immutable && { staleTime: Infinity, gcTime: 30_000, meta: { immutable } }),
  });
}

/** Options for data about a run: it is live until the run ends, and refetched at each change of status. */
export const liveWhileOpen = ({ endedAt, status }: Run) => ({
  live: !endedAt,
  version: status,
  keepPrevious: true,
});

export type RowOf<Name extends OperationName> = OutputOf<Name> extends readonly (infer Row)[] ? Row : never;

const PAGE_SIZE = 50;
const MAX_LIVE_PAGES = 2;

/** An infinite query. Each page starts after the `cursor` field of the previous page's last row. */
export function usePagedApi<Name extends OperationName>(
  name: Name,
  input: Omit<InputOf<Name>, 'limit' | 'before'>,
  cursor: keyof RowOf<Name>,
) {
  const query = useInfiniteQuery({
    queryKey: [name, input, 'pages'],
    initialPageParam: undefined as unknown,
    queryFn: ({ pageParam: before, signal }) =>
      call(name, { ...input, limit: PAGE_SIZE, before } as InputOf<Name>, { signal }) as Promise<RowOf<Name>[]>,
    getNextPageParam: (page) => (page.length < PAGE_SIZE ? undefined : page.at(-1)?.[cursor]),
    select: ({ pages }) => pages.flat(),
    // A refetch loads every page again, so a long list stops being live, and is dropped from the cache on unmount.
    ...liveWhile<{ pages: unknown[] }>((data) => (data?.pages.length ?? 0) <= MAX_LIVE_PAGES),
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  const loadMore = query.hasNextPage ? () => void query.fetchNextPage({ cancelRefetch: false }) : undefined;
  return { query, loadMore };
}

/** Fetches now, into the cache entry that `useApi` reads. */
export const prefetch = <Name extends OperationName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>> =>
  queryClient.fetchQuery({ queryKey: [name, input, undefined], queryFn: () => call(name, input), staleTime: 0 });
