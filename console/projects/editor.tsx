import { ZoomIn, ZoomOut } from 'lucide-react';
import { useState } from 'react';
import { count } from '../../domain/words.ts';
import type { Timeline } from '../data/types.ts';
import { Button } from '../ui/button.tsx';
import { useShortcuts } from '../ui/shortcuts.ts';
import { Loaded } from '../ui/states.tsx';
import type { Draft } from './draft.ts';
import { DraftBar } from './draft-bar.tsx';
import { EditTools } from './edit-tools.tsx';
import { EmptyTimeline } from './empty-timeline.tsx';
import { Player } from './player.tsx';
import { Tracks } from './tracks.tsx';

/** Zoomed right in, about this many seconds fill the view. */
const CLOSEST_SECONDS = 4;

function Cut({ timeline, draft }: { timeline: Timeline; draft: Draft }) {
  const { project, revision, steps } = draft;
  const [zoom, setZoom] = useState(1);
  const closer = zoom < timeline.seconds / CLOSEST_SECONDS ? () => setZoom(zoom * 2) : undefined;
  const further = zoom > 1 ? () => setZoom(zoom / 2) : undefined;
  useShortcuts({ '=': closer, '+': closer, '-': further });

  if (timeline.seconds === 0) return <EmptyTimeline project={project} />;
  const unsaved = steps.length > 0;
  return (
    <>
      <Player key={`${revision} ${unsaved}`} {...{ project, revision, timeline, unsaved }} />
      <section className="timeline" aria-label="Timeline">
        <div className="timeline-tools">
          <EditTools timeline={timeline} draft={draft} />
          <small className="cut">
            {count(
              timeline.tracks.reduce((total, { items }) => total + items.length, 0),
              'item',
            )}
          </small>
          <Button tone="quiet" icon={ZoomOut} hint="Zoom out (-)" disabled={!further} onClick={further} />
          <Button tone="quiet" icon={ZoomIn} hint="Zoom in (+)" disabled={!closer} onClick={closer} />
        </div>
        <Tracks timeline={timeline} zoom={zoom} onEdit={draft.edit} />
      </section>
    </>
  );
}

export const Editor = ({ draft }: { draft: Draft }) => (
  <div className="editor">
    <Loaded query={draft.query}>{(timeline) => <Cut timeline={timeline} draft={draft} />}</Loaded>
    <DraftBar draft={draft} />
  </div>
);
