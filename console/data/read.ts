import { keepPreviousData, useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { call, type InputOf, type OperationName, type OutputOf } from '../../client/http.ts';
import { cache } from './cache.ts';

export const [LIVE_MS, WATCH_MS, IDLE_MS] = [600, 2500, 10_000];

interface Options<Data> {
  /** Milliseconds between reads. Polling holds no state, so it needs nothing done after a reload or a restart. */
  every?: number | ((data: Data | undefined) => number | false);
  enabled?: boolean;
  /** The same input always gives the same answer. */
  fixed?: boolean;
  /** Go on showing the last answer while the next one loads. */
  keep?: boolean;
  /** Read again when this changes. */
  version?: unknown;
}

export function useRead<Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  { every, enabled, fixed, keep, version }: Options<OutputOf<Name>> = {},
) {
  return useQuery<OutputOf<Name>>({
    queryKey: [name, input, version],
    queryFn: ({ signal }) => call(name, input, { signal }),
    refetchInterval: typeof every === 'function' ? ({ state }) => every(state.data) : every,
    enabled,
    ...(keep && { placeholderData: keepPreviousData }),
    ...(fixed && { staleTime: Infinity, gcTime: 30_000, meta: { fixed } }),
  });
}

export type RowOf<Name extends OperationName> = OutputOf<Name> extends readonly (infer Row)[] ? Row : never;

const PAGE = 50;
const MOST_PAGES_POLLED = 2;

/** A list that is read a page at a time, each page starting after the `cursor` field of the last row. */
export function usePages<Name extends OperationName>(
  name: Name,
  input: Omit<InputOf<Name>, 'limit' | 'before'>,
  cursor: keyof RowOf<Name>,
  every = WATCH_MS,
) {
  const query = useInfiniteQuery({
    queryKey: [name, input, 'pages'],
    initialPageParam: undefined as unknown,
    queryFn: ({ pageParam: before, signal }) =>
      call(name, { ...input, limit: PAGE, before } as InputOf<Name>, { signal }) as Promise<RowOf<Name>[]>,
    getNextPageParam: (page) => (page.length < PAGE ? undefined : page.at(-1)?.[cursor]),
    select: ({ pages }) => pages.flat(),
    // Reading again reads every page, so a list that was scrolled far holds still, and is forgotten once left.
    refetchInterval: ({ state }) => (state.data?.pages.length ?? 0) <= MOST_PAGES_POLLED && every,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  const more = query.hasNextPage ? () => void query.fetchNextPage({ cancelRefetch: false }) : undefined;
  return { query, more };
}

/** Reads now, and leaves the answer for `useRead`. */
export const prefetch = <Name extends OperationName>(name: Name, input: InputOf<Name>) =>
  cache.fetchQuery({ queryKey: [name, input, undefined], queryFn: () => call(name, input), staleTime: 0 });
