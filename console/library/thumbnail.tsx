import { useQuery } from '@tanstack/react-query';
import { AudioLines, Captions, File, Film, Image, Type } from 'lucide-react';
import { call } from '../../client/http.ts';

// A browser has six connections to a server. Thumbnails queue on two, so they never delay an approval.
const queues: Record<'player' | 'others', Promise<unknown>> = { player: Promise.resolve(), others: Promise.resolve() };

interface FrameRequest {
  asset: string;
  seconds?: number;
  height?: number;
}

/** The player has a queue of its own, and keeps its last frame while the next one loads. */
export function useThumbnail(
  frame: FrameRequest | undefined,
  queue: keyof typeof queues = 'others',
): string | undefined {
  return useQuery({
    queryKey: ['getThumbnail', frame],
    enabled: Boolean(frame),
    staleTime: Infinity,
    meta: { immutable: true },
    placeholderData: (last: string | undefined) => (queue === 'player' && frame ? last : undefined),
    queryFn({ signal }) {
      // A thumbnail that scrolls out of view while queued is aborted before it is requested.
      const image = queues[queue].then(
        async () => (await call('getThumbnail', frame as FrameRequest, { signal })).image,
      );
      queues[queue] = image.catch(() => {});
      return image;
    },
  }).data;
}

const ICONS = { video: Film, image: Image, audio: AudioLines, transcript: Captions, font: Type };

export const hasPicture = (kind: string) => kind === 'video' || kind === 'image';

type ThumbnailProps = Omit<FrameRequest, 'asset'> & { asset?: string | null; kind?: string };

export function Thumbnail({ asset, kind = 'video', seconds = 1, height = 240 }: ThumbnailProps) {
  const image = useThumbnail(asset && hasPicture(kind) ? { asset, seconds, height } : undefined);
  const Icon = ICONS[kind as keyof typeof ICONS] ?? File;
  return <span className="thumbnail centered">{image ? <img src={image} alt="" /> : <Icon />}</span>;
}
