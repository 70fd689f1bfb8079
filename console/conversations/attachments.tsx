import { Check, Paperclip, Plus, X } from 'lucide-react';
import type { Asset } from '../data/types.ts';
import { AssetPicker } from '../library/asset-picker.tsx';
import { Button, Chip } from '../ui/button.tsx';
import { DialogButton } from '../ui/dialog.tsx';

export type Attachment = Pick<Asset, 'id' | 'name'>;

interface AttachmentsProps {
  attached: Attachment[];
  onChange(attached: Attachment[]): void;
}

const without = (attached: Attachment[], { id }: Attachment) => attached.filter((each) => each.id !== id);

export const AttachedChips = ({ attached, onChange }: AttachmentsProps) =>
  attached.map((asset) => (
    <Chip key={asset.id} aria-label={`Detach ${asset.name}`} onClick={() => onChange(without(attached, asset))}>
      <span className="truncate">{asset.name}</span> <X />
    </Chip>
  ));

export const AttachButton = ({ attached, onChange }: AttachmentsProps) => (
  <DialogButton
    button={{ tone: 'quiet', icon: Paperclip, label: 'Attach files', needs: 'editor' }}
    title="Attach files to the request"
  >
    <AssetPicker except={['transcript']}>
      {(asset) => {
        const isAttached = attached.some(({ id }) => id === asset.id);
        return (
          <Button
            icon={isAttached ? Check : Plus}
            tone={isAttached ? 'primary' : undefined}
            label={`Attach ${asset.name}`}
            aria-pressed={isAttached}
            onClick={() =>
              onChange(isAttached ? without(attached, asset) : [...attached, { id: asset.id, name: asset.name }])
            }
          />
        );
      }}
    </AssetPicker>
  </DialogButton>
);
