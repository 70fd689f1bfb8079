import { useMutation } from '@tanstack/react-query';
import { useRef } from 'react';
import { refreshQueries } from './query-client.ts';
import { repeatableWrites } from './repeatable-writes.ts';

/** Calls an operation that changes something. However often it has to be sent, it is done once. */
export const write = repeatableWrites(sessionStorage);

/** A mutation that stays pending until the page's queries have been refetched, and ignores calls meanwhile. */
export function useAction<Input = void>(action: (input: Input) => unknown, onError?: (error: Error) => void) {
  // `isPending` reaches the page a moment later than a second press can.
  const running = useRef(false);
  const { mutate, isPending, error } = useMutation({
    async mutationFn(input: Input) {
      try {
        await action(input);
        await refreshQueries();
      } catch (error) {
        void refreshQueries();
        throw error;
      } finally {
        running.current = false;
      }
    },
    onError,
  });
  function start(input: Input, onSuccess?: () => void) {
    if (running.current) return;
    running.current = true;
    mutate(input, { onSuccess });
  }
  return { mutate: start, isPending, error };
}

/** The API returns a refused decision as a normal result. This throws it, so that it is shown as an error. */
export async function requireAccepted(decision: Promise<{ accepted: boolean; reason: string }>): Promise<string> {
  const verdict = await decision;
  if (!verdict.accepted) throw new Error(verdict.reason);
  return verdict.reason;
}
