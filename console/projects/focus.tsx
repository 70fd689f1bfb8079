import { createContext, type ReactNode, use, useMemo, useState } from 'react';
import { Selecting } from '../runs/changes.tsx';

const Selection = createContext({ selection: [] as string[], select(_ids: string[]) {} });
const Playhead = createContext(0);
const Seeking = createContext((_seconds: number) => {});

export const useSelection = () => use(Selection);
export const usePlayhead = () => use(Playhead);
export const useSeek = () => use(Seeking);

/** What the person has in view. The playhead is apart, so that playing redraws only what shows it. */
export function FocusProvider({ children }: { children: ReactNode }) {
  const [selection, select] = useState<string[]>([]);
  const [playhead, seek] = useState(0);
  const selected = useMemo(() => ({ selection, select }), [selection]);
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
