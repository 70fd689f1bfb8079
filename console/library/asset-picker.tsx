import type { ReactNode } from 'react';
import { uploadAll } from '../data/files.ts';
import type { Asset } from '../data/types.ts';
import { Button, UploadButton } from '../ui/button.tsx';
import { QueryView } from '../ui/states.tsx';
import { describeAsset } from './asset-text.tsx';
import { Thumbnail } from './thumbnail.tsx';
import { useLibrary } from './use-library.tsx';

const NOT_MEDIA = ['font', 'transcript', 'script'];

interface AssetPickerProps {
  /** The kinds of file that cannot be picked. */
  except?: string[];
  children(asset: Asset): ReactNode;
}

/** The library as a short list to pick from. `children` gives each file's button. */
export function AssetPicker({ children, except = NOT_MEDIA }: AssetPickerProps) {
  const { query, loadMore, searchBox, empty } = useLibrary();
  return (
    <div className="stack">
      <UploadButton action={uploadAll}>Upload to the library</UploadButton>
      {searchBox}
      <QueryView query={query} empty={empty}>
        {(assets) => (
          <ul className="list" aria-label="Library">
            {assets.map((asset) => (
              <li key={asset.id}>
                <Thumbnail asset={asset.id} kind={asset.kind} />
                <div>
                  <p className="truncate">{asset.name}</p>
                  <small>{describeAsset(asset)}</small>
                </div>
                {!except.includes(asset.kind) && children(asset)}
              </li>
            ))}
          </ul>
        )}
      </QueryView>
      {loadMore && <Button onClick={loadMore}>Show more</Button>}
    </div>
  );
}
