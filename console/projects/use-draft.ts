import { useState } from 'react';
import { write } from '../data/mutations.ts';
import { prefetch, useApi } from '../data/queries.ts';
import { useSessionStorage } from '../data/session-storage.ts';
import { toastError } from '../ui/toasts.tsx';
import type { Edit } from './edits.ts';

interface Unsaved {
  base: number;
  steps: Edit[];
}

/**
 * The timeline on screen: the newest revision or, once it is edited by hand, the revision that the edits began on
 * with them rehearsed on top. A newer revision replaces it only when the user chooses.
 */
export function useDraft(project: string, head: number) {
  const [unsaved, setUnsaved] = useSessionStorage<Unsaved | null>(`edits ${project}`, null);
  const [busy, setBusy] = useState(false);
  const [reworked, setReworked] = useState<string | null>(null);
  const revision = unsaved?.base ?? head;
  const steps = unsaved?.steps ?? [];
  const inputOf = (draft: Unsaved | null) => ({ project, revision: draft?.base ?? head, steps: draft?.steps });
  const query = useApi('getTimeline', inputOf(unsaved), { immutable: true, keepPrevious: true });

  /** Edits are kept only once the server has rehearsed them. */
  async function change(next: Unsaved) {
    if (busy || query.isPlaceholderData) return;
    setBusy(true);
    await prefetch('getTimeline', inputOf(next)).then(() => setUnsaved(next), toastError);
    setBusy(false);
  }

  return {
    project,
    query,
    revision,
    steps,
    reworked,
    head,
    busy,
    edit: (edit: Edit | undefined) => edit && change({ base: revision, steps: [...steps, edit] }),
    undo: () => !busy && setUnsaved(steps.length > 1 ? { base: revision, steps: steps.slice(0, -1) } : null),
    discard: () => setUnsaved(null),
    rebase: () => change({ base: head, steps }),
    dismissFeedback: () => setReworked(null),
    async save() {
      setBusy(true);
      try {
        setReworked((await write('editProject', { project, base: revision, steps })).reworked);
        await prefetch('getProjectHead', { project }).finally(() => setUnsaved(null));
      } finally {
        setBusy(false);
      }
    },
  };
}
export type Draft = ReturnType<typeof useDraft>;
