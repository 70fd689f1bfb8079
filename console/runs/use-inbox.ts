import { usePagedApi } from '../data/queries.ts';

/** Runs that only a person can move: with a question or a card, short of credits, or held by the brake. */
export function useInbox() {
  const person = usePagedApi('listRuns', { waiting: 'person' }, 'id');
  const credits = usePagedApi('listRuns', { waiting: 'credits' }, 'id');
  const brake = usePagedApi('listRuns', { waiting: 'brake' }, 'id');
  const lists = [person, credits, brake];
  const all = lists.flatMap(({ query }) => query.data ?? []);
  const runs = [...new Map(all.map((run) => [run.id, run])).values()].sort((a, b) =>
    b.createdAt.localeCompare(a.createdAt),
  );
  const loadMore = lists.find((list) => list.loadMore)?.loadMore;
  return {
    query: {
      data: lists.every(({ query }) => query.data) ? runs : undefined,
      error: lists.find(({ query }) => query.error)?.query.error ?? null,
      refetch: () => Promise.all(lists.map(({ query }) => query.refetch())),
    },
    loadMore,
    total: runs.length > 0 ? `${runs.length}${loadMore ? '+' : ''}` : undefined,
  };
}
