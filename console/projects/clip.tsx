import { hasPicture, useThumbnail } from '../library/thumbnail.tsx';
import { timecode } from '../ui/format.ts';
import type { ClipGroup } from './track-layout.ts';
import { type Lane, useClipDrag } from './use-clip-drag.ts';

const [PICTURE_PIXELS, NAME_PIXELS] = [24, 40];

interface ClipProps {
  lane: Lane;
  group: ClipGroup;
  selected: boolean;
  onSelect(ids: string[], adding: boolean): void;
}

export function Clip({ lane, group: { first: item, items, end }, selected, onSelect }: ClipProps) {
  const width = (end - item.start) * lane.scale;
  const { shift, grown, dragging, handlers } = useClipDrag(item, lane, selected);
  const source = width > PICTURE_PIXELS && hasPicture(item.kind) ? item.source : null;
  const image = useThumbnail(
    source ? { asset: source.asset, seconds: Math.round(source.start + item.seconds / 2), height: 96 } : undefined,
  );
  const name = items.length > 1 ? `${items.length} items` : item.name;
  const ids = items.map(({ id }) => id);
  return (
    <button
      type="button"
      className="clip flex-row"
      data-kind={item.kind}
      data-editable={Boolean(lane.onEdit) && items.length === 1}
      data-dragged={dragging}
      aria-pressed={selected}
      aria-label={`${name}, ${timecode(item.start)} to ${timecode(end)}`}
      title={name}
      style={{
        left: item.start * lane.scale + shift,
        width: Math.max(1, width + grown - 1),
        backgroundImage: image && `url(${image})`,
      }}
      onClick={({ shiftKey, metaKey, ctrlKey }) => onSelect(ids, shiftKey || metaKey || ctrlKey)}
      {...(items.length === 1 && handlers)}
    >
      {width > NAME_PIXELS && <span className="truncate">{name}</span>}
    </button>
  );
}
