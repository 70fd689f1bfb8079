import { createContext, type ReactNode, type RefObject, use, useMemo, useRef, useState } from 'react';
import type { Timeline } from '../data/types.ts';
import { SelectItemsContext } from '../runs/changes.tsx';
import { itemsWithIds } from './edits.ts';

const SelectionContext = createContext({ selection: [] as string[], select(_ids: string[]) {} });
const PlayheadContext = createContext(0);
const TransportContext = createContext({
  /** The player's video, once there is one. */
  video: { current: null } as RefObject<HTMLVideoElement | null>,
  /** Moves the playhead, and the video with it. */
  seek(_seconds: number) {},
  /** Moves the playhead to where the video has got to. */
  follow(_seconds: number) {},
});

export const useSelection = () => use(SelectionContext);
export const usePlayhead = () => use(PlayheadContext);
export const useTransport = () => use(TransportContext);
export const useSeek = () => useTransport().seek;

/** Holds the selection and the playhead, in separate contexts so that playback re-renders only the playhead's users. */
export function EditorStateProvider({ timeline, children }: { timeline?: Timeline; children: ReactNode }) {
  const [chosen, select] = useState<string[]>([]);
  const [playhead, follow] = useState(0);
  const video = useRef<HTMLVideoElement>(null);
  // The playhead's state lags behind playback, so the video is never set from it.
  const transport = useMemo(() => {
    function seek(seconds: number) {
      if (video.current) video.current.currentTime = seconds;
      follow(seconds);
    }
    return { video, seek, follow };
  }, []);
  // An id that is not on the timeline is hidden, not forgotten: the revision that adds it may still be loading.
  const selected = useMemo(() => {
    const shown = new Set(timeline && itemsWithIds(timeline, chosen).map(({ id }) => id));
    return { selection: chosen.filter((id) => shown.has(id)), select };
  }, [timeline, chosen]);
  return (
    <SelectionContext value={selected}>
      <SelectItemsContext value={select}>
        <TransportContext value={transport}>
          <PlayheadContext value={playhead}>{children}</PlayheadContext>
        </TransportContext>
      </SelectItemsContext>
    </SelectionContext>
  );
}
