import { type RefObject, useEffect, useLayoutEffect, useState } from 'react';
import { useHasRole } from '../data/session.ts';
import type { Timeline } from '../data/types.ts';
import { timecode } from '../ui/format.ts';
import { useWidth } from '../ui/measure.ts';
import { Clip } from './clip.tsx';
import { usePlayhead, useSeek, useSelection } from './editor-state.tsx';
import { rulerTicks, visibleGroups } from './track-layout.ts';
import type { Lane } from './use-clip-drag.ts';

const MARGIN_PIXELS = 12;
/** Left free after the end, so that the last clip can be pulled out. */
const SPARE_PIXELS = 28;
/** The rendered range moves in steps of this size, so that most scroll events cause no render. */
const SCROLL_STEP_PIXELS = 300;

interface ScrubberProps {
  timeline: Timeline;
  scale: number;
  scroller: RefObject<HTMLElement | null>;
}

function Scrubber({ timeline: { seconds, fps }, scale, scroller }: ScrubberProps) {
  const [playhead, seek] = [usePlayhead(), useSeek()];
  useEffect(() => {
    if (playhead > seconds) seek(seconds);
  }, [playhead, seconds, seek]);
  const x = playhead * scale;
  useEffect(() => {
    const view = scroller.current;
    if (view && (x < view.scrollLeft || x > view.scrollLeft + view.clientWidth - MARGIN_PIXELS))
      view.scrollLeft = x - view.clientWidth / 4;
  }, [x, scroller]);
  return (
    <>
      <input
        type="range"
        className="scrubber"
        aria-label="Playhead"
        aria-valuetext={timecode(playhead)}
        {...{ min: 0, max: seconds, step: 1 / fps, value: playhead }}
        onChange={({ target }) => seek(target.valueAsNumber)}
      />
      <i className="playhead" style={{ translate: x }} />
    </>
  );
}

interface TracksProps {
  timeline: Timeline;
  /** At 1, the whole timeline fits in view. */
  zoom: number;
  onEdit: Lane['onEdit'];
}

export function Tracks({ timeline, zoom, onEdit }: TracksProps) {
  const [scroller, width] = useWidth<HTMLDivElement>();
  const [scrollStep, setScrollStep] = useState(0);
  const { selection, select } = useSelection();
  const canEdit = useHasRole('editor');
  const scale = (Math.max(1, width - 2 * MARGIN_PIXELS - SPARE_PIXELS) * zoom) / timeline.seconds;
  const from = ((scrollStep - 1) * SCROLL_STEP_PIXELS) / scale;
  const to = Math.min(timeline.seconds, ((scrollStep + 2) * SCROLL_STEP_PIXELS + width) / scale);
  const syncScroll = () => setScrollStep(Math.floor((scroller.current?.scrollLeft ?? 0) / SCROLL_STEP_PIXELS));
  useLayoutEffect(syncScroll);

  const selected = new Set(selection);
  function choose(ids: string[], adding: boolean) {
    if (!adding) return select(ids);
    const others = selection.filter((id) => !ids.includes(id));
    select(ids.every((id) => selected.has(id)) ? others : [...new Set([...selection, ...ids])]);
  }

  return (
    <div className="tracks" ref={scroller} onScroll={syncScroll}>
      <div className="tracks-inner" style={{ width: timeline.seconds * scale, marginInline: MARGIN_PIXELS }}>
        <div className="ruler" aria-hidden>
          {rulerTicks(Math.min(from, to), to, scale).map((at) => (
            <span key={at} style={{ left: at * scale }}>
              {timecode(at).replace(/\.0$/, '')}
            </span>
          ))}
          {timeline.markers.map(
            ({ label, at }) =>
              at >= from && at <= to && <b key={`${at} ${label}`} title={label} style={{ left: at * scale }} />,
          )}
        </div>
        <Scrubber timeline={timeline} scale={scale} scroller={scroller} />
        {timeline.tracks
          .filter(({ items }) => items.length > 0)
          .map((track) => (
            <fieldset key={track.id} className="track" data-kind={track.kind} aria-label={`Track ${track.name}`}>
              {visibleGroups(track.items, from, to, scale).map((group) => (
                <Clip
                  key={group.first.id}
                  group={group}
                  lane={{ track, scale, fps: timeline.fps, onEdit: canEdit ? onEdit : undefined }}
                  selected={group.items.some(({ id }) => selected.has(id))}
                  onSelect={choose}
                />
              ))}
            </fieldset>
          ))}
      </div>
    </div>
  );
}
