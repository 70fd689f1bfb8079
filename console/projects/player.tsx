import { Pause, Play } from 'lucide-react';
import { useEffect, useEffectEvent, useState } from 'react';
import { useApi } from '../data/queries.ts';
import { errorMessage } from '../data/query-client.ts';
import type { Timeline } from '../data/types.ts';
import { useThumbnail } from '../library/thumbnail.tsx';
import { Button } from '../ui/button.tsx';
import { timecode } from '../ui/format.ts';
import { Notice } from '../ui/notice.tsx';
import { useShortcuts } from '../ui/shortcuts.ts';
import { usePlayhead, useTransport } from './editor-state.tsx';
import { endOf } from './edits.ts';
import type { Draft } from './use-draft.ts';

/** The source frame under the playhead, which stands in until there is a render. */
function SourceFrame({ timeline }: { timeline: Timeline }) {
  const at = Math.min(usePlayhead(), timeline.seconds - 0.01);
  const clip = timeline.tracks[0]?.items.find((item) => item.start <= at && at < endOf(item));
  const source = clip?.source;
  const seconds = clip && source ? Math.round((source.start + (at - clip.start) * source.speed) * 4) / 4 : 0;
  const image = useThumbnail(source ? { asset: source.asset, seconds, height: 540 } : undefined, 'player');
  return image ? <img src={image} alt="The source frame at the playhead" /> : null;
}

/** Plays a real render, made on the first play, so that the preview matches the export. */
export function Player({ timeline, draft: { project, revision, steps } }: { timeline: Timeline; draft: Draft }) {
  const unsaved = steps.length > 0;
  const [playhead, { video, seek, follow }] = [usePlayhead(), useTransport()];
  const [playing, setPlaying] = useState(false);
  const render = useApi('playProject', { project, revision }, { immutable: true, enabled: false });
  const [broken, setBroken] = useState(false);
  const url = unsaved || broken ? undefined : render.data?.url;

  async function toggle() {
    if (unsaved) return;
    if (playing) return video.current?.pause();
    if (playhead >= timeline.seconds - 0.05) seek(0);
    if (video.current) return video.current.play().catch(() => {});
    const { isSuccess } = await render.refetch({ cancelRefetch: false });
    if (isSuccess) setBroken(false);
    setPlaying(isSuccess);
  }
  useShortcuts({ ' ': toggle });

  const cue = useEffectEvent(() => seek(playhead));
  useEffect(() => {
    if (url) cue();
  }, [url]);
  useEffect(() => {
    if (!playing || !url) return;
    video.current?.play().catch(() => setPlaying(false));
    let frame = requestAnimationFrame(function eachFrame() {
      follow(Math.min(video.current?.currentTime ?? 0, timeline.seconds));
      frame = requestAnimationFrame(eachFrame);
    });
    return () => cancelAnimationFrame(frame);
  }, [playing, url, video, follow, timeline.seconds]);

  const aspectRatio = timeline.width / timeline.height;
  const hint = unsaved ? 'Save to play your edits' : 'Play to see text and effects';
  return (
    <section className="player flex-column" aria-label="Player">
      <div className="stage centered">
        <div className="canvas" style={{ aspectRatio, width: `min(100cqw, ${100 * aspectRatio}cqh)` }}>
          {url ? (
            // biome-ignore lint/a11y/useMediaCaption: a project's captions are drawn into its picture
            <video
              ref={video}
              src={url}
              playsInline
              onPlay={() => setPlaying(true)}
              onPause={() => setPlaying(false)}
              onError={() => {
                setBroken(true);
                setPlaying(false);
              }}
            />
          ) : (
            <SourceFrame timeline={timeline} />
          )}
        </div>
      </div>
      {render.error && <Notice tone="bad">{errorMessage(render.error)}</Notice>}
      {broken && <Notice tone="warn">The video stopped loading. Press play to try again.</Notice>}
      <div className="transport flex-row">
        <Button
          icon={playing ? Pause : Play}
          label={playing ? 'Pause' : 'Play'}
          busy={render.isFetching}
          disabled={unsaved}
          onClick={toggle}
        />
        <span className="clock">
          {timecode(playhead)} <span className="muted">/ {timecode(timeline.seconds)}</span>
        </span>
        <small className="truncate" role="status">
          {render.isFetching ? 'Rendering…' : !url && hint}
        </small>
        <small className="desktop-only">{`${timeline.width}×${timeline.height} · ${Number(timeline.fps.toFixed(2))} fps`}</small>
      </div>
    </section>
  );
}
