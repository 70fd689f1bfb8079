import { Upload } from 'lucide-react';
import type { ReactNode } from 'react';
import { uploadAll } from '../data/files.ts';
import { IDLE_MS, usePages } from '../data/read.ts';
import type { Asset } from '../data/types.ts';
import { Button, FileAction } from '../ui/button.tsx';
import { Loaded } from '../ui/states.tsx';
import { describeAsset, NoMedia } from './asset-text.tsx';
import { Thumbnail } from './thumbnail.tsx';

/** The library as a short list to pick from. `children` gives each file's button. */
export function Shelf({ children }: { children(asset: Asset): ReactNode }) {
  const { query, more } = usePages('listAssets', {}, 'id', IDLE_MS);
  return (
    <div className="stack">
      <FileAction icon={Upload} act={uploadAll}>
        Upload to the library
      </FileAction>
      <Loaded query={query} empty={<NoMedia />}>
        {(assets) => (
          <ul className="list" aria-label="Library">
            {assets.map((asset) => (
              <li key={asset.id}>
                <Thumbnail asset={asset.id} kind={asset.kind} />
                <div>
                  <p className="cut">{asset.name}</p>
                  <small>{describeAsset(asset)}</small>
                </div>
                {asset.kind !== 'font' && asset.kind !== 'transcript' && children(asset)}
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      {more && <Button onClick={more}>Show more</Button>}
    </div>
  );
}
