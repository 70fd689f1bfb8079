import { useState } from 'react';
import { uploadAll } from '../data/files.ts';
import type { Asset } from '../data/types.ts';
import { UploadButton } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Grid } from '../ui/grid.tsx';
import { Page } from '../ui/page.tsx';
import { QueryView } from '../ui/states.tsx';
import { AssetDetails } from './asset-details.tsx';
import { describeAsset } from './asset-text.tsx';
import { Thumbnail } from './thumbnail.tsx';
import { useLibrary } from './use-library.tsx';

export function LibraryPage() {
  const { query, loadMore, searchBox, empty } = useLibrary();
  const [open, setOpen] = useState<Asset>();
  const uploadButton = (
    <UploadButton tone="primary" action={uploadAll}>
      Upload
    </UploadButton>
  );
  return (
    <Page title="Library" layout="padded" actions={uploadButton}>
      {searchBox}
      <QueryView query={query} empty={empty}>
        {(assets) => (
          <Grid name="Media" cells={assets} caption={56} getKey={({ id }) => id} loadMore={loadMore}>
            {(asset) => (
              <button type="button" className="tile flex-column" data-row onClick={() => setOpen(asset)}>
                <Thumbnail asset={asset.id} kind={asset.kind} />
                <span className="tile-text flex-column">
                  <strong className="truncate">{asset.name}</strong>
                  <small>{describeAsset(asset)}</small>
                </span>
              </button>
            )}
          </Grid>
        )}
      </QueryView>
      {open && (
        <Dialog title={open.name} wide onClose={() => setOpen(undefined)}>
          <AssetDetails asset={open} onDone={() => setOpen(undefined)} />
        </Dialog>
      )}
    </Page>
  );
}
