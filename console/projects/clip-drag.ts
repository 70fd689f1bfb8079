import { type PointerEvent, useState } from 'react';
import { useRead } from '../data/read.ts';
import type { Item, Track } from '../data/types.ts';
import { dragged, type Edge, type Edit, resize } from './edits.ts';

const [EDGE_PIXELS, FINGER_PIXELS, SLACK_PIXELS] = [8, 24, 4];

export interface Lane {
  track: Track;
  fps: number;
  /** Pixels a second. */
  scale: number;
  /** Absent for those who may not edit. It resolves once the timeline shows the edit. */
  onEdit?(edit: Edit | undefined): unknown;
}

interface Drag {
  grip: Edge | 'body';
  from: number;
  by: number;
  /** The item as it was when it was let go. */
  dropped?: Item;
}

/** How many seconds an edge can be pulled out: as far as its footage goes and, off the main track, to its neighbour. */
function roomAt(edge: Edge, item: Item, { track, fps }: Lane, sourceSeconds = 0): number {
  const { source, start, seconds, kind } = item;
  const [before, after] = [-1, 1].map((side) => track.items[track.items.indexOf(item) + side]);
  const free = {
    start: start - (before ? before.start + before.seconds : 0),
    end: (after?.start ?? Infinity) - start - seconds,
  };
  const footage =
    source && kind !== 'image'
      ? { start: source.start / source.speed, end: (sourceSeconds - source.start) / source.speed - seconds }[edge]
      : Infinity;
  const room = Math.min(footage, track.id === 'main' ? Infinity : free[edge]);
  return Math.max(0, Math.floor(room * fps + 1e-6) / fps);
}

/**
 * Dragging an item's body moves it, and dragging an edge trims it or pulls it out again. A finger drags only a selected
 * item, so that a swipe over the others still scrolls. Offsets are in pixels.
 */
export function useClipDrag(item: Item, lane: Lane, selected: boolean) {
  const { track, scale, onEdit } = lane;
  const [held, setDrag] = useState<Drag>();
  const drag = held?.dropped && held.dropped !== item ? undefined : held;
  const { grip, by = 0 } = drag ?? {};
  const asset = item.source?.asset ?? '';
  const source = useRead('getAsset', { asset }, { fixed: true, enabled: grip === 'end' && Boolean(asset) });
  const width = item.seconds * scale;
  const edge = grip === 'body' ? undefined : grip;
  function growthFor(offset: number, sourceSeconds = source.data?.seconds): number {
    if (!edge) return 0;
    const pulled = Math.max(SLACK_PIXELS - width, edge === 'start' ? -offset : offset);
    return Math.min(pulled, roomAt(edge, item, lane, sourceSeconds) * scale);
  }
  const grown = growthFor(by);

  function onPointerDown({ currentTarget, clientX, pointerId, pointerType, isPrimary, button }: PointerEvent) {
    const finger = pointerType === 'touch';
    if (!onEdit || button !== 0 || !isPrimary || (finger && !selected)) return;
    const { left, right } = currentTarget.getBoundingClientRect();
    const reach = width > 3 * EDGE_PIXELS ? Math.min(finger ? FINGER_PIXELS : EDGE_PIXELS, width / 3) : 0;
    currentTarget.setPointerCapture(pointerId);
    setDrag({
      grip: clientX - left < reach ? 'start' : right - clientX < reach ? 'end' : 'body',
      from: clientX,
      by: 0,
    });
  }

  async function onPointerUp({ clientX }: PointerEvent) {
    if (!drag || drag.dropped) return;
    // A quick flick ends before its last move has been drawn.
    const offset = clientX - drag.from;
    // It stays where it was dropped until the server has rehearsed the edit.
    setDrag({ ...drag, by: offset, dropped: item });
    // How far the end can be pulled out depends on the source's length, which may still be loading.
    const { data } = source.isLoading && offset > 0 ? await source.refetch({ cancelRefetch: false }) : source;
    const change = edge ? growthFor(offset, data?.seconds) : offset;
    if (Math.abs(change) > SLACK_PIXELS)
      await onEdit?.(edge ? resize(item, edge, change / scale) : dragged(track, item, change / scale));
    // The next drag may have begun.
    setDrag((now) => (now?.dropped ? undefined : now));
  }

  return {
    grown,
    shift: grip === 'body' ? by : grip === 'start' ? -grown : 0,
    dragging: by !== 0,
    handlers: {
      onPointerDown,
      onPointerUp,
      onPointerMove: ({ clientX }: PointerEvent) =>
        drag && !drag.dropped && setDrag({ ...drag, by: clientX - drag.from }),
      onPointerCancel: () => setDrag(undefined),
    },
  };
}
