import { Download } from 'lucide-react';
import { useState } from 'react';
import { useApi } from '../data/queries.ts';
import type { Asset } from '../data/types.ts';
import { QueryView } from '../ui/states.tsx';
import { useThumbnail } from './thumbnail.tsx';

export function Preview({ asset }: { asset: Asset }) {
  const { id, kind, name } = asset;
  // The signed URL changes every hour, which would restart the player, so it is pinned once playback starts.
  const [pinnedUrl, setPinnedUrl] = useState<string>();
  const poster = useThumbnail(kind === 'video' ? { asset: id, seconds: 1, height: 360 } : undefined);
  const media = {
    src: pinnedUrl ?? asset.url,
    controls: true,
    'aria-label': name,
    onPlay: () => setPinnedUrl((pinned) => pinned ?? asset.url),
  };
  if (kind === 'image') return <img className="preview" src={asset.url} alt={name} loading="lazy" />;
  if (kind === 'audio') return <audio {...media} preload="none" />;
  return kind === 'video' ? <video className="preview" {...media} poster={poster} preload="none" playsInline /> : null;
}

export const AssetPreview = ({ id }: { id: string }) => (
  <QueryView query={useApi('getAsset', { asset: id })}>{(asset) => <Preview key={id} asset={asset} />}</QueryView>
);

export const DownloadLink = ({ url, name }: { url: string; name: string }) => (
  <a className="button" href={url} download={name}>
    <Download />
    Download
  </a>
);
