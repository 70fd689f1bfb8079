import { QueryCache, QueryClient } from '@tanstack/react-query';
import { Problem } from '../../client/http.ts';

/** The server did not answer, or could not: asking again later may work. */
export const isOutage = (error: unknown): boolean => !(error instanceof Problem) || error.status >= 500;

export const isSignedOut = (error: unknown): boolean => error instanceof Problem && error.status === 401;

/** A refusal may end with a command for a terminal, where the console has a button. */
export const errorMessage = (error: Error): string =>
  error instanceof TypeError ? 'The server cannot be reached.' : error.message.replace(/: greenlight [a-z].*$/, '.');

export const queryClient: QueryClient = new QueryClient({
  // The browser's idea of being offline says nothing about a server on this machine.
  defaultOptions: {
    queries: { retry: false, staleTime: 500, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
  queryCache: new QueryCache({
    // Whoever watches the session is the one to say that it has ended, or that the server is away.
    onError(error, { queryKey: [name] }) {
      if (name !== 'getMe' && (isOutage(error) || isSignedOut(error)))
        void queryClient.refetchQueries({ queryKey: ['getMe'] }, { cancelRefetch: false });
    },
  }),
});

/** Reads again whatever is on screen and can change. */
export async function refreshQueries(): Promise<void> {
  // Invalidating does not restart a first load, whose answer may be from before the change.
  await queryClient.cancelQueries({
    predicate: ({ meta, state }) => !meta?.immutable && state.data === undefined,
    type: 'active',
  });
  await queryClient.invalidateQueries({ predicate: ({ meta, state }) => !meta?.immutable || state.status === 'error' });
}
