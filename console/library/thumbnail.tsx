import { useQuery } from '@tanstack/react-query';
import { AudioLines, Captions, File, Film, Image, Type } from 'lucide-react';
import { call } from '../../client/http.ts';

// A browser has six connections to a server. Pictures take two, so that they never hold up an approval.
const turns: Record<'player' | 'others', Promise<unknown>> = { player: Promise.resolve(), others: Promise.resolve() };

interface Moment {
  asset: string;
  seconds?: number;
  height?: number;
}

/** The player's frame waits for no other picture, and stays up until the next has come. */
export function useThumbnail(moment: Moment | undefined, lane: keyof typeof turns = 'others'): string | undefined {
  return useQuery({
    queryKey: ['getThumbnail', moment],
    enabled: Boolean(moment),
    staleTime: Infinity,
    meta: { fixed: true },
    placeholderData: (last: string | undefined) => (lane === 'player' && moment ? last : undefined),
    queryFn({ signal }) {
      // One that was scrolled past before its turn is aborted, and never asked for.
      const image = turns[lane].then(async () => (await call('getThumbnail', moment as Moment, { signal })).image);
      turns[lane] = image.catch(() => {});
      return image;
    },
  }).data;
}

const ICONS = { video: Film, image: Image, audio: AudioLines, transcript: Captions, font: Type };

export const hasPicture = (kind: string) => kind === 'video' || kind === 'image';

export function Thumbnail({ asset, kind = 'video' }: { asset?: string | null; kind?: string }) {
  const image = useThumbnail(asset && hasPicture(kind) ? { asset, seconds: 1, height: 240 } : undefined);
  const Icon = ICONS[kind as keyof typeof ICONS] ?? File;
  return <span className="thumbnail">{image ? <img src={image} alt="" /> : <Icon />}</span>;
}
