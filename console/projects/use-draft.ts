import { keepPreviousData, queryOptions, useQuery } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { call } from '../../client/http.ts';
import { useLocalStorage } from '../data/local-storage.ts';
import { write } from '../data/mutations.ts';
import { prefetch } from '../data/queries.ts';
import { queryClient } from '../data/query-client.ts';
import { toastError } from '../ui/toasts.tsx';
import type { Edit } from './edits.ts';
import { type Preview, toInput, type Unsaved, unsavedEdits } from './unsaved-edits.ts';

const previewOf = (project: string, revision: number, edits: ReturnType<typeof toInput>) =>
  queryOptions({
    queryKey: ['previewEdits', { project, revision }, edits.map(({ id }) => id)],
    queryFn: async (): Promise<Preview> =>
      edits.length > 0
        ? call('previewEdits', { project, revision, edits })
        : { timeline: await call('getTimeline', { project, revision }), applied: [], conflicts: [] },
    staleTime: Infinity,
    gcTime: 30_000,
    meta: { immutable: true },
  });

const timelineIn = ({ timeline }: Preview) => timeline;

/**
 * The timeline on screen: the newest revision or, once it is edited by hand, the revision that the edits began on
 * with them rehearsed on top. A newer revision replaces it only when the user chooses.
 */
export function useDraft(project: string, head: number) {
  const [unsaved, stored] = useLocalStorage<Unsaved>(`edits ${project}`);
  const [busy, setBusy] = useState(false);
  const [reworked, setReworked] = useState<string | null>(null);
  const [revision, steps] = [unsaved?.base ?? head, unsaved?.edits ?? []];
  const actions = unsavedEdits(stored, {
    preview: (on, edits) => queryClient.fetchQuery(previewOf(project, on, edits)),
    save: (input) => write('saveEdits', { project, ...input }),
  });
  const shown = previewOf(project, revision, toInput(steps));
  const query = useQuery({ ...shown, select: timelineIn, placeholderData: keepPreviousData });
  const onHead = useQuery(previewOf(project, head, toInput(steps)));
  const rebase = () => onHead.data && actions.moveOnto(head, steps, onHead.data);

  // The edits were saved, though the reply never came.
  const wereSaved = steps.length > 0 && onHead.data?.applied.length === 0 && onHead.data.conflicts.length === 0;
  useEffect(() => void (wereSaved && rebase()));

  async function edit(...edits: (Edit | undefined)[]) {
    const wanted = edits.filter((each) => each !== undefined);
    if (busy || query.isPlaceholderData || wanted.length === 0) return;
    setBusy(true);
    await actions.add(revision, wanted).catch(toastError);
    setBusy(false);
  }

  async function save() {
    setBusy(true);
    try {
      setReworked((await actions.save(() => prefetch('getProjectHead', { project })))?.reworked ?? null);
    } catch (error) {
      // A file that an edit adds may have been erased since the edit was previewed, which the bar then says.
      await queryClient.invalidateQueries({ queryKey: shown.queryKey });
      if (!queryClient.getQueryData(shown.queryKey)?.conflicts.length) throw error;
    } finally {
      setBusy(false);
    }
  }

  return {
    project,
    query,
    revision,
    steps,
    /** What the edits would do to the newest revision. */
    onHead,
    reworked,
    head,
    busy,
    edit,
    /** Like `edit`, for a form that shows a refusal itself. */
    rehearse: (wanted: Edit) => actions.add(revision, [wanted]),
    undo: () => !busy && actions.undo(),
    discard: actions.discard,
    rebase,
    save,
    /** A new project, with the timeline as it is on screen. */
    copy: (name?: string) =>
      write('copyProject', { project, name, revision, edits: steps.length > 0 ? toInput(steps) : undefined }),
    dismissFeedback: () => setReworked(null),
  };
}
export type Draft = ReturnType<typeof useDraft>;
