import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { call } from '../../client/http.ts';
import { toInput } from '../projects/unsaved-edits.ts';
import type { Draft } from '../projects/use-draft.ts';
import { transcriptOf } from './words.ts';

/** What the timeline on screen says, with its unsaved edits. */
export function useTranscript({ project, revision, steps }: Draft) {
  const edits = steps.length > 0 ? toInput(steps) : undefined;
  return useQuery({
    queryKey: ['previewTranscript', { project, revision }, steps.map(({ id }) => id)],
    async queryFn({ signal }) {
      const { sentences, complete } = await call('previewTranscript', { project, revision, edits }, { signal });
      return { ...transcriptOf(sentences), complete };
    },
    placeholderData: keepPreviousData,
    // Comparing tens of thousands of words costs more than drawing those in view.
    structuralSharing: false,
    // A run may transcribe the recording without making a revision.
    staleTime: ({ state }) => (state.data?.complete ? Infinity : 0),
    gcTime: 30_000,
    meta: { immutable: true },
  });
}
