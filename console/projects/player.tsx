import { Pause, Play } from 'lucide-react';
import { useEffect, useEffectEvent, useState } from 'react';
import { errorMessage } from '../data/query-client.ts';
import type { Timeline } from '../data/types.ts';
import { useThumbnail } from '../library/thumbnail.tsx';
import { Button } from '../ui/button.tsx';
import { timecode } from '../ui/format.ts';
import { Notice } from '../ui/notice.tsx';
import { useShortcuts } from '../ui/shortcuts.ts';
import { usePlayhead, useTransport } from './editor-state.tsx';
import { endOf } from './edits.ts';
import { streamPreview } from './preview-stream.ts';
import type { Draft } from './use-draft.ts';

/** The source frame under the playhead, which stands in until the video has a picture. */
function SourceFrame({ timeline }: { timeline: Timeline }) {
  const at = Math.min(usePlayhead(), timeline.seconds - 0.01);
  const clip = timeline.tracks[0]?.items.find((item) => item.start <= at && at < endOf(item));
  const source = clip?.source;
  const seconds = clip && source ? Math.round((source.start + (at - clip.start) * source.speed) * 4) / 4 : 0;
  const image = useThumbnail(source ? { asset: source.asset, seconds, height: 540 } : undefined, 'player');
  return image ? <img src={image} alt="The source frame at the playhead" /> : null;
}

/** Plays pieces that the renderer makes as they are needed, so that the preview matches the export. */
export function Player({ timeline, draft: { project, revision, steps } }: { timeline: Timeline; draft: Draft }) {
  const unsaved = steps.length > 0;
  const [playhead, { video, seek, follow }] = [usePlayhead(), useTransport()];
  const [playing, setPlaying] = useState(false);
  const [waiting, setWaiting] = useState(true);
  const [hasPicture, setHasPicture] = useState(false);
  const [levelled, setLevelled] = useState(true);
  const [failure, setFailure] = useState<Error>();
  // Nothing is rendered for a project that is only opened.
  const [wanted, setWanted] = useState(false);
  if (!wanted && playhead > 0) setWanted(true);
  const { seconds } = timeline;
  const streaming = wanted && !unsaved && !failure && seconds > 0;

  function toggle() {
    if (unsaved) return;
    if (playing) return video.current?.pause();
    if (playhead >= seconds - 0.05) seek(0);
    setWanted(true);
    setFailure(undefined);
    setPlaying(true);
  }
  useShortcuts({ ' ': toggle });

  const cue = useEffectEvent(() => seek(playhead));
  useEffect(() => {
    if (!streaming || !video.current) return;
    const stop = new AbortController();
    const options = { project, revision, seconds, signal: stop.signal, onSound: setLevelled };
    streamPreview(video.current, options).catch((error) => {
      if (stop.signal.aborted) return;
      setFailure(error);
      setHasPicture(false);
      setPlaying(false);
    });
    cue();
    return () => stop.abort();
  }, [streaming, video, project, revision, seconds]);
  useEffect(() => {
    if (!playing || !streaming) return;
    video.current?.play().catch(() => setPlaying(false));
    let frame = requestAnimationFrame(function eachFrame() {
      follow(Math.min(video.current?.currentTime ?? 0, seconds));
      frame = requestAnimationFrame(eachFrame);
    });
    return () => cancelAnimationFrame(frame);
  }, [playing, streaming, video, follow, seconds]);

  const aspectRatio = timeline.width / timeline.height;
  const hint = unsaved ? 'Save to play your edits' : 'Play to see text and effects';
  const status = waiting ? 'Rendering…' : !levelled && 'Sound levels are still being measured';
  return (
    <section className="player flex-column" aria-label="Player">
      <div className="stage centered">
        <div className="canvas" style={{ aspectRatio, width: `min(100cqw, ${100 * aspectRatio}cqh)` }}>
          {!hasPicture && <SourceFrame timeline={timeline} />}
          {streaming && (
            // biome-ignore lint/a11y/useMediaCaption: a project's captions are drawn into its picture
            <video
              ref={video}
              playsInline
              onPlay={() => setPlaying(true)}
              onPause={() => setPlaying(false)}
              onLoadedData={() => setHasPicture(true)}
              onSeeking={() => setWaiting(true)}
              onWaiting={() => setWaiting(true)}
              onSeeked={() => setWaiting(false)}
              onCanPlay={() => setWaiting(false)}
            />
          )}
        </div>
      </div>
      {failure && <Notice tone="bad">{errorMessage(failure)} Press play to try again.</Notice>}
      <div className="transport flex-row">
        <Button icon={playing ? Pause : Play} label={playing ? 'Pause' : 'Play'} disabled={unsaved} onClick={toggle} />
        <span className="clock">
          {timecode(playhead)} <span className="muted">/ {timecode(timeline.seconds)}</span>
        </span>
        <small className="truncate" role="status">
          {streaming ? status : hint}
        </small>
        <small className="desktop-only">{`${timeline.width}×${timeline.height} · ${Number(timeline.fps.toFixed(2))} fps`}</small>
      </div>
    </section>
  );
}
