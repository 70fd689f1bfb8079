import { usePages } from '../data/read.ts';

/** Runs that only a person can move: with a question or a card, short of credits, or held by the brake. */
export function useInbox(everyMs?: number) {
  const person = usePages('listRuns', { waiting: 'person' }, 'id', everyMs);
  const credits = usePages('listRuns', { waiting: 'credits' }, 'id', everyMs);
  const brake = usePages('listRuns', { waiting: 'brake' }, 'id', everyMs);
  const lists = [person, credits, brake];
  const all = lists.flatMap(({ query }) => query.data ?? []);
  const runs = [...new Map(all.map((run) => [run.id, run])).values()].sort((a, b) =>
    b.createdAt.localeCompare(a.createdAt),
  );
  const more = lists.find((list) => list.more)?.more;
  return {
    query: {
      data: lists.every(({ query }) => query.data) ? runs : undefined,
      error: lists.find(({ query }) => query.error)?.query.error ?? null,
      refetch: () => Promise.all(lists.map(({ query }) => query.refetch())),
    },
    more,
    total: runs.length > 0 ? `${runs.length}${more ? '+' : ''}` : undefined,
  };
}
