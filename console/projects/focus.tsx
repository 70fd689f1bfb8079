import { createContext, type ReactNode, use, useMemo, useState } from 'react';
import type { Timeline } from '../data/types.ts';
import { Selecting } from '../runs/changes.tsx';
import { itemsAmong } from './edits.ts';

const Selection = createContext({ selection: [] as string[], select(_ids: string[]) {} });
const Playhead = createContext(0);
const Seeking = createContext((_seconds: number) => {});

export const useSelection = () => use(Selection);
export const usePlayhead = () => use(Playhead);
export const useSeek = () => use(Seeking);

/** What the person has in view. The playhead is apart, so that playing redraws only what shows it. */
export function FocusProvider({ timeline, children }: { timeline?: Timeline; children: ReactNode }) {
  const [chosen, select] = useState<string[]>([]);
  const [playhead, seek] = useState(0);
  // An id that is not on the timeline is hidden, not forgotten: the revision that adds it may still be loading.
  const selected = useMemo(() => {
    const shown = new Set(timeline && itemsAmong(timeline, chosen).map(({ id }) => id));
    return { selection: chosen.filter((id) => shown.has(id)), select };
  }, [timeline, chosen]);
  return (
    <Selection value={selected}>
      <Selecting value={select}>
        <Seeking value={seek}>
          <Playhead value={playhead}>{children}</Playhead>
        </Seeking>
      </Selecting>
    </Selection>
  );
}
