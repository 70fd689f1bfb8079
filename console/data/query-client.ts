import { QueryCache, QueryClient } from '@tanstack/react-query';
import { Problem } from '../../client/http.ts';
import { inConsoleWords, labelOfField } from './wording.ts';

/** A network error or a 5xx, which may pass by itself. */
export const isOutage = (error: unknown): boolean => !(error instanceof Problem) || error.status >= 500;

export const isSignedOut = (error: unknown): boolean => error instanceof Problem && error.status === 401;

/** An error's text for display. `labelOf` gives what a form calls one of the API's fields. */
export function errorMessage(error: Error, labelOf?: (field: string) => string | undefined): string {
  if (error instanceof TypeError) return 'The server cannot be reached.';
  const field = error instanceof Problem && error.field;
  const label = field && (labelOf?.(field) ?? labelOfField(field));
  return inConsoleWords(field ? label + error.message.slice(field.length) : error.message);
}

export const queryClient: QueryClient = new QueryClient({
  // `networkMode: 'always'`, since a server on localhost can be reached while the browser is offline.
  defaultOptions: {
    queries: { retry: false, staleTime: 500, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
  queryCache: new QueryCache({
    onError(error, { queryKey: [name] }) {
      if (name !== 'getMe' && (isOutage(error) || isSignedOut(error))) checkSession();
    },
  }),
});

/** `App` shows the sign-in page or the reconnecting banner from `getMe`. */
export const checkSession = (): void =>
  void queryClient.refetchQueries({ queryKey: ['getMe'] }, { cancelRefetch: false });

/** Refetches every active query whose data can change, and those that failed. */
export async function refreshQueries(): Promise<void> {
  // Invalidating does not restart a first load, whose answer may be from before the change.
  await queryClient.cancelQueries({
    predicate: ({ meta, state }) => !meta?.immutable && state.data === undefined,
    type: 'active',
  });
  await queryClient.invalidateQueries({ predicate: ({ meta, state }) => !meta?.immutable || state.status === 'error' });
}
