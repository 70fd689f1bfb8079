import { Upload } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import { uploadAll } from '../data/files.ts';
import { runPath } from '../data/paths.ts';
import { IDLE_MS, usePages } from '../data/read.ts';
import type { Asset } from '../data/types.ts';
import { FileAction } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Facts } from '../ui/facts.tsx';
import { Grid } from '../ui/grid.tsx';
import { Page } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { describeAsset, NoMedia } from './asset-text.tsx';
import { DownloadLink, Preview } from './preview.tsx';
import { Thumbnail } from './thumbnail.tsx';

function Details({ asset }: { asset: Asset }) {
  const { origin } = asset;
  return (
    <div className="stack">
      <Preview asset={asset} />
      <Facts
        of={{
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
  const { query, more } = usePages('listAssets', {}, 'id', IDLE_MS);
  const [open, setOpen] = useState<Asset>();
  const uploader = (
    <FileAction tone="primary" icon={Upload} act={uploadAll}>
      Upload
    </FileAction>
  );
  return (
    <Page title="Library" layout="padded" actions={uploader}>
      <Loaded query={query} empty={<NoMedia />}>
        {(assets) => (
          <Grid name="Media" cells={assets} caption={56} keyOf={({ id }) => id} more={more}>
            {(asset) => (
              <button type="button" className="tile" data-row onClick={() => setOpen(asset)}>
                <Thumbnail asset={asset.id} kind={asset.kind} />
                <span className="tile-text">
                  <strong className="cut">{asset.name}</strong>
                  <small>{describeAsset(asset)}</small>
                </span>
              </button>
            )}
          </Grid>
        )}
      </Loaded>
      {open && (
        <Dialog title={open.name} wide onClose={() => setOpen(undefined)}>
          <Details asset={open} />
        </Dialog>
      )}
    </Page>
  );
}
