import { Play, Square } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useApi } from '../data/queries.ts';
import { Button } from '../ui/button.tsx';
import { toastError } from '../ui/toasts.tsx';

/** Only one short sound is heard at a time. */
let sounding: HTMLAudioElement | undefined;

interface PlayButtonProps {
  asset: string;
  name: string;
  autoPlay?: boolean;
  children?: ReactNode;
}

/** Plays a short sound from its start, where a whole player would be too much. */
export function PlayButton({ asset, name, autoPlay, children }: PlayButtonProps) {
  const { data, error } = useApi('getAsset', { asset });
  const audio = useRef<HTMLAudioElement>(null);
  const [playing, setPlaying] = useState(false);
  const isReady = Boolean(data);
  useEffect(() => {
    // A browser may refuse to play unasked, and the button is still there.
    if (autoPlay && isReady) audio.current?.play().catch(() => {});
  }, [autoPlay, isReady]);
  function toggle() {
    if (error) return toastError(error);
    if (playing) return audio.current?.pause();
    audio.current?.load();
    audio.current?.play().catch((failure) => failure.name === 'AbortError' || toastError(failure));
  }
  return (
    <>
      <Button icon={playing ? Square : Play} label={`${playing ? 'Stop' : 'Play'} ${name}`} onClick={toggle}>
        {children && (playing ? 'Stop' : children)}
      </Button>
      {/* biome-ignore lint/a11y/useMediaCaption: its words are on the page beside it. */}
      <audio
        ref={audio}
        src={data?.url}
        preload="none"
        onPlay={({ currentTarget }) => {
          if (sounding !== currentTarget) sounding?.pause();
          sounding = currentTarget;
          setPlaying(true);
        }}
        onPause={() => setPlaying(false)}
        onEmptied={() => setPlaying(false)}
      />
    </>
  );
}
