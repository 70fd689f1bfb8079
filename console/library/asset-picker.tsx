import type { ReactNode } from 'react';
import { uploadAll } from '../data/files.ts';
import { usePagedApi } from '../data/queries.ts';
import type { Asset } from '../data/types.ts';
import { Button, UploadButton } from '../ui/button.tsx';
import { QueryView } from '../ui/states.tsx';
import { describeAsset, EmptyLibrary } from './asset-text.tsx';
import { Thumbnail } from './thumbnail.tsx';

/** The library as a short list to pick from. `children` gives each file's button. */
export function AssetPicker({ children }: { children(asset: Asset): ReactNode }) {
  const { query, loadMore } = usePagedApi('listAssets', {}, 'id');
  return (
    <div className="stack">
      <UploadButton action={uploadAll}>Upload to the library</UploadButton>
      <QueryView query={query} empty={<EmptyLibrary />}>
        {(assets) => (
          <ul className="list" aria-label="Library">
            {assets.map((asset) => (
              <li key={asset.id}>
                <Thumbnail asset={asset.id} kind={asset.kind} />
                <div>
                  <p className="truncate">{asset.name}</p>
                  <small>{describeAsset(asset)}</small>
                </div>
                {!['font', 'transcript', 'script'].includes(asset.kind) && children(asset)}
              </li>
            ))}
          </ul>
        )}
      </QueryView>
      {loadMore && <Button onClick={loadMore}>Show more</Button>}
    </div>
  );
}
