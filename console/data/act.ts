import { useMutation } from '@tanstack/react-query';
import { refresh } from './cache.ts';

/** Something that changes the server. It stays pending until the page shows the change. */
export const useAct = <Input = void>(act: (input: Input) => unknown, onError?: (error: Error) => void) =>
  useMutation({
    async mutationFn(input: Input) {
      try {
        await act(input);
      } catch (error) {
        void refresh();
        throw error;
      }
      await refresh();
    },
    onError,
  });

/** The API gives a refused decision as a result. To a person, it is an error. */
export async function accepted(decision: Promise<{ accepted: boolean; reason: string }>): Promise<string> {
  const verdict = await decision;
  if (!verdict.accepted) throw new Error(verdict.reason);
  return verdict.reason;
}

/** Makes a repeat harmless. `randomUUID` is not there on a page served over plain HTTP. */
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join('-');
