import { type PointerEvent, useState } from 'react';
import type { Track } from '../data/types.ts';
import { hasPicture, useThumbnail } from '../library/thumbnail.tsx';
import { timecode } from '../ui/format.ts';
import { dragged, type Edit, trim } from './edits.ts';
import type { Span } from './spans.ts';

const [EDGE_PIXELS, SLACK_PIXELS, PICTURE_PIXELS] = [8, 4, 36];

interface ClipProps {
  track: Track;
  span: Span;
  scale: number;
  selected: boolean;
  onSelect(ids: string[], adding: boolean): void;
  /** Absent for those who may not edit. */
  onEdit?(edit: Edit | undefined): void;
}

interface Drag {
  grip: 'start' | 'end' | 'body';
  from: number;
  by: number;
}

/** Drag its body to move it, or an edge inward to trim it. */
export function Clip({ track, span, scale, selected, onSelect, onEdit }: ClipProps) {
  const { first: item, items, end } = span;
  const width = (end - item.start) * scale;
  const [drag, setDrag] = useState<Drag>();
  const source = width > PICTURE_PIXELS && hasPicture(item.kind) ? item.source : null;
  const image = useThumbnail(
    source ? { asset: source.asset, seconds: Math.round(source.start + item.seconds / 2), height: 96 } : undefined,
  );

  function grab({ currentTarget, clientX, pointerId, pointerType, button }: PointerEvent) {
    if (!onEdit || items.length > 1 || pointerType === 'touch' || button !== 0) return;
    const { left, right } = currentTarget.getBoundingClientRect();
    const edge = width > 3 * EDGE_PIXELS ? EDGE_PIXELS : 0;
    currentTarget.setPointerCapture(pointerId);
    setDrag({ grip: clientX - left < edge ? 'start' : right - clientX < edge ? 'end' : 'body', from: clientX, by: 0 });
  }

  const { grip, by = 0 } = drag ?? {};
  const cut = grip === 'body' ? 0 : Math.min(Math.max(0, grip === 'start' ? by : -by), width - SLACK_PIXELS);
  const shift = grip === 'body' ? by : grip === 'start' ? cut : 0;

  function release() {
    setDrag(undefined);
    if (grip === 'body' && Math.abs(by) > SLACK_PIXELS) onEdit?.(dragged(track, item, by / scale));
    else if (grip && grip !== 'body' && cut > SLACK_PIXELS) onEdit?.(trim(item, grip, cut / scale));
  }

  const name = items.length > 1 ? `${items.length} items` : item.name;
  return (
    <button
      type="button"
      className="clip"
      data-kind={item.kind}
      data-dragged={by !== 0}
      aria-pressed={selected}
      aria-label={`${name}, ${timecode(item.start)} to ${timecode(end)}`}
      title={name}
      style={{
        left: item.start * scale + shift,
        width: Math.max(1, width - Math.max(0, cut) - 1),
        backgroundImage: image && `url(${image})`,
      }}
      onClick={({ shiftKey, metaKey, ctrlKey }) =>
        onSelect(
          items.map(({ id }) => id),
          shiftKey || metaKey || ctrlKey,
        )
      }
      onPointerDown={grab}
      onPointerMove={({ clientX }) => drag && setDrag({ ...drag, by: clientX - drag.from })}
      onPointerUp={release}
      onPointerCancel={() => setDrag(undefined)}
    >
      {width > PICTURE_PIXELS && <span className="cut">{name}</span>}
    </button>
  );
}
