import { createContext, type ReactNode, use, useMemo, useState } from 'react';
import type { Timeline } from '../data/types.ts';
import { SelectItemsContext } from '../runs/changes.tsx';
import { itemsWithIds } from './edits.ts';

const SelectionContext = createContext({ selection: [] as string[], select(_ids: string[]) {} });
const PlayheadContext = createContext(0);
const SeekContext = createContext((_seconds: number) => {});

export const useSelection = () => use(SelectionContext);
export const usePlayhead = () => use(PlayheadContext);
export const useSeek = () => use(SeekContext);

/** Holds the selection and the playhead, in separate contexts so that playback re-renders only the playhead's users. */
export function EditorStateProvider({ timeline, children }: { timeline?: Timeline; children: ReactNode }) {
  const [chosen, select] = useState<string[]>([]);
  const [playhead, seek] = useState(0);
  // An id that is not on the timeline is hidden, not forgotten: the revision that adds it may still be loading.
  const selected = useMemo(() => {
    const shown = new Set(timeline && itemsWithIds(timeline, chosen).map(({ id }) => id));
    return { selection: chosen.filter((id) => shown.has(id)), select };
  }, [timeline, chosen]);
  return (
    <SelectionContext value={selected}>
      <SelectItemsContext value={select}>
        <SeekContext value={seek}>
          <PlayheadContext value={playhead}>{children}</PlayheadContext>
        </SeekContext>
      </SelectItemsContext>
    </SelectionContext>
  );
}
