import { sum } from 'd3-array';
import { ZoomIn, ZoomOut } from 'lucide-react';
import { useState } from 'react';
import { count } from '../../domain/words.ts';
import type { Timeline } from '../data/types.ts';
import { Button } from '../ui/button.tsx';
import { useShortcuts } from '../ui/shortcuts.ts';
import { QueryView } from '../ui/states.tsx';
import { DraftBar } from './draft-bar.tsx';
import { EditTools } from './edit-tools.tsx';
import { EmptyTimeline } from './empty-timeline.tsx';
import { Player } from './player.tsx';
import { Tracks } from './tracks.tsx';
import type { Draft } from './use-draft.ts';

/** At full zoom, about this many seconds fill the view. */
const MIN_VISIBLE_SECONDS = 4;

function TimelineEditor({ timeline, draft }: { timeline: Timeline; draft: Draft }) {
  const { revision, steps } = draft;
  const [zoom, setZoom] = useState(1);
  const zoomIn = zoom < timeline.seconds / MIN_VISIBLE_SECONDS ? () => setZoom(zoom * 2) : undefined;
  const zoomOut = zoom > 1 ? () => setZoom(zoom / 2) : undefined;
  useShortcuts({ '=': zoomIn, '+': zoomIn, '-': zoomOut });

  if (timeline.seconds === 0) return <EmptyTimeline draft={draft} />;
  const itemCount = sum(timeline.tracks, ({ items }) => items.length);
  return (
    <>
      <Player key={`${revision} ${steps.length > 0}`} timeline={timeline} draft={draft} />
      <section className="timeline" aria-label="Timeline">
        <div className="timeline-tools flex-row">
          <EditTools timeline={timeline} draft={draft} />
          <small className="truncate">{count(itemCount, 'item')}</small>
          <Button tone="quiet" icon={ZoomOut} label="Zoom out (-)" disabled={!zoomOut} onClick={zoomOut} />
          <Button tone="quiet" icon={ZoomIn} label="Zoom in (+)" disabled={!zoomIn} onClick={zoomIn} />
        </div>
        <Tracks timeline={timeline} zoom={zoom} onEdit={draft.edit} />
      </section>
    </>
  );
}

export const Editor = ({ draft }: { draft: Draft }) => (
  <div className="editor flex-column">
    <QueryView query={draft.query}>{(timeline) => <TimelineEditor timeline={timeline} draft={draft} />}</QueryView>
    <DraftBar draft={draft} />
  </div>
);
