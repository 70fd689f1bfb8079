import { useMutation } from '@tanstack/react-query';
import { refreshQueries } from './query-client.ts';

/** Something that changes the server. It stays pending until the page shows the change. */
export const useAction = <Input = void>(action: (input: Input) => unknown, onError?: (error: Error) => void) =>
  useMutation({
    async mutationFn(input: Input) {
      try {
        await action(input);
      } catch (error) {
        void refreshQueries();
        throw error;
      }
      await refreshQueries();
    },
    onError,
  });

/** The API gives a refused decision as a result. To a person, it is an error. */
export async function requireAccepted(decision: Promise<{ accepted: boolean; reason: string }>): Promise<string> {
  const verdict = await decision;
  if (!verdict.accepted) throw new Error(verdict.reason);
  return verdict.reason;
}

/** Makes a repeat harmless. `randomUUID` is not there on a page served over plain HTTP. */
export const newIdempotencyKey = () => crypto.getRandomValues(new Uint32Array(4)).join('-');
