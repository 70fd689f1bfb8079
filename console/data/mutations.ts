import { useMutation } from '@tanstack/react-query';
import { refreshQueries } from './query-client.ts';

/** A mutation that stays pending until the page's queries have been refetched. */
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

/** The API returns a refused decision as a normal result. This throws it, so that it is shown as an error. */
export async function requireAccepted(decision: Promise<{ accepted: boolean; reason: string }>): Promise<string> {
  const verdict = await decision;
  if (!verdict.accepted) throw new Error(verdict.reason);
  return verdict.reason;
}

/** `crypto.randomUUID` is not available on a page served over plain HTTP. */
export const newIdempotencyKey = () => crypto.getRandomValues(new Uint32Array(4)).join('-');
