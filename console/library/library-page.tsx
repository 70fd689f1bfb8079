import { useState } from 'react';
import { Link } from 'wouter';
import { uploadAll } from '../data/files.ts';
import { runPath } from '../data/paths.ts';
import { usePagedApi } from '../data/queries.ts';
import type { Asset } from '../data/types.ts';
import { UploadButton } from '../ui/button.tsx';
import { DescriptionList } from '../ui/description-list.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Grid } from '../ui/grid.tsx';
import { Page } from '../ui/page.tsx';
import { QueryView } from '../ui/states.tsx';
import { describeAsset, EmptyLibrary } from './asset-text.tsx';
import { DownloadLink, Preview } from './preview.tsx';
import { Thumbnail } from './thumbnail.tsx';

function Details({ asset }: { asset: Asset }) {
  const { origin } = asset;
  return (
    <div className="stack">
      <Preview asset={asset} />
      <DescriptionList
        items={{
          Kind: describeAsset(asset),
          Model: origin?.model,
          Prompt: origin?.prompt,
          Credits: origin?.credits,
          Run: origin && <Link href={runPath(origin.run)}>{origin.run}</Link>,
        }}
      />
      <div className="form-actions">
        <DownloadLink {...asset} />
      </div>
    </div>
  );
}

export function LibraryPage() {
  const { query, loadMore } = usePagedApi('listAssets', {}, 'id');
  const [open, setOpen] = useState<Asset>();
  const uploadButton = (
    <UploadButton tone="primary" action={uploadAll}>
      Upload
    </UploadButton>
  );
  return (
    <Page title="Library" layout="padded" actions={uploadButton}>
      <QueryView query={query} empty={<EmptyLibrary />}>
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
          <Details asset={open} />
        </Dialog>
      )}
    </Page>
  );
}
