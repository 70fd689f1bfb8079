import { type PointerEvent, useState } from 'react';
import { useApi } from '../data/queries.ts';
import type { Item, Track } from '../data/types.ts';
import { type Edge, type Edit, moveByDrag, resize } from './edits.ts';

const [EDGE_PIXELS, TOUCH_EDGE_PIXELS, THRESHOLD_PIXELS] = [8, 24, 4];

export interface Lane {
  track: Track;
  fps: number;
  /** Pixels per second. */
  scale: number;
  /** Resolves once the timeline shows the edit. Undefined if the user may not edit. */
  onEdit?(edit: Edit | undefined): unknown;
}

interface Drag {
  handle: Edge | 'body';
  from: number;
  by: number;
  /** The item as it was when it was let go. */
  dropped?: Item;
}

/** How many seconds an edge can be pulled out: as far as its footage goes and, off the main track, to its neighbour. */
function maxExtension(edge: Edge, item: Item, { track, fps }: Lane, sourceSeconds = 0): number {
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
  const [dragState, setDrag] = useState<Drag>();
  const drag = dragState?.dropped && dragState.dropped !== item ? undefined : dragState;
  const { handle, by = 0 } = drag ?? {};
  const asset = item.source?.asset ?? '';
  const source = useApi('getAsset', { asset }, { immutable: true, enabled: handle === 'end' && Boolean(asset) });
  const width = item.seconds * scale;
  const edge = handle === 'body' ? undefined : handle;
  function growthFor(offset: number, sourceSeconds = source.data?.seconds): number {
    if (!edge) return 0;
    const pulled = Math.max(THRESHOLD_PIXELS - width, edge === 'start' ? -offset : offset);
    return Math.min(pulled, maxExtension(edge, item, lane, sourceSeconds) * scale);
  }
  const grown = growthFor(by);

  function onPointerDown({ currentTarget, clientX, pointerId, pointerType, isPrimary, button }: PointerEvent) {
    const isTouch = pointerType === 'touch';
    if (!onEdit || button !== 0 || !isPrimary || (isTouch && !selected)) return;
    const { left, right } = currentTarget.getBoundingClientRect();
    const edgeWidth = width > 3 * EDGE_PIXELS ? Math.min(isTouch ? TOUCH_EDGE_PIXELS : EDGE_PIXELS, width / 3) : 0;
    currentTarget.setPointerCapture(pointerId);
    setDrag({
      handle: clientX - left < edgeWidth ? 'start' : right - clientX < edgeWidth ? 'end' : 'body',
      from: clientX,
      by: 0,
    });
  }

  async function onPointerUp({ clientX }: PointerEvent) {
    if (!drag || drag.dropped) return;
    // `drag.by` can be stale, since a quick drag ends before its last move has rendered.
    const offset = clientX - drag.from;
    // The clip stays where it was dropped until the server has rehearsed the edit.
    setDrag({ ...drag, by: offset, dropped: item });
    // How far the end can be pulled out depends on the source's length, which may still be loading.
    const { data } = source.isLoading && offset > 0 ? await source.refetch({ cancelRefetch: false }) : source;
    const change = edge ? growthFor(offset, data?.seconds) : offset;
    if (Math.abs(change) > THRESHOLD_PIXELS)
      await onEdit?.(edge ? resize(item, edge, change / scale) : moveByDrag(track, item, change / scale));
    // Clears only this drag, as another may have begun meanwhile.
    setDrag((now) => (now?.dropped ? undefined : now));
  }

  return {
    grown,
    shift: handle === 'body' ? by : handle === 'start' ? -grown : 0,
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
