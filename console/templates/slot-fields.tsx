import { Images, X } from 'lucide-react';
import { useState } from 'react';
import { useApi } from '../data/queries.ts';
import type { Template } from '../data/types.ts';
import { AssetPicker } from '../library/asset-picker.tsx';
import { hasPicture, Thumbnail } from '../library/thumbnail.tsx';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Field, TextArea } from '../ui/fields.tsx';
import { humanize, joinFacts } from '../ui/format.ts';

export type Slots = Record<string, string>;

interface SlotProps {
  slot: Template['slots'][number];
  value: string;
  onChange(value: string): void;
}

const labelOf = ({ name }: SlotProps['slot']) =>
  /^(cta|url)$/.test(name) ? name.toUpperCase() : humanize(name.replaceAll('-', ' '));

function helpFor({ name, required, default: usual, description }: SlotProps['slot']) {
  const fromBrand = (name === 'logo' || name === 'brand') && 'The brand’s, if left empty';
  return joinFacts(description, required ? 'Needed' : usual ? `“${usual}”, if left empty` : fromBrand);
}

function MediaSlot({ slot, value, onChange }: SlotProps) {
  const [choosing, setChoosing] = useState(false);
  const asset = useApi('getAsset', { asset: value }, { enabled: value !== '' }).data;
  const what = labelOf(slot).toLowerCase();
  function choose(id: string) {
    onChange(id);
    setChoosing(false);
  }
  return (
    <fieldset className="field flex-column media-slot">
      <legend>{labelOf(slot)}</legend>
      <div className="row nowrap">
        {asset && <Thumbnail asset={asset.id} kind={asset.kind} />}
        {asset && <span className="truncate">{asset.name}</span>}
        <Button icon={Images} label={`Choose the ${what}`} aria-haspopup="dialog" onClick={() => setChoosing(true)}>
          Choose
        </Button>
        {value && <Button tone="quiet" icon={X} label={`Leave out the ${what}`} onClick={() => onChange('')} />}
      </div>
      {helpFor(slot) && <small>{helpFor(slot)}</small>}
      {choosing && (
        <Dialog title={`Choose the ${what}`} onClose={() => setChoosing(false)}>
          <AssetPicker>
            {({ id, name, kind }) =>
              hasPicture(kind) && (
                <Button label={`Use ${name}`} onClick={() => choose(id)}>
                  Use
                </Button>
              )
            }
          </AssetPicker>
        </Dialog>
      )}
    </fieldset>
  );
}

function TextSlot({ slot, value, onChange }: SlotProps) {
  const field = { label: labelOf(slot), help: helpFor(slot), placeholder: slot.sample ?? slot.default, value };
  return slot.type === 'text' ? (
    <TextArea {...field} rows={1} dir="auto" onChange={({ target }) => onChange(target.value)} />
  ) : (
    <Field {...field} onChange={({ target }) => onChange(target.value)} />
  );
}

export const SlotFields = ({
  template,
  slots,
  onChange,
}: {
  template: Template;
  slots: Slots;
  onChange(slots: Slots): void;
}) =>
  template.slots.map((slot) => {
    const Control = slot.type === 'media' ? MediaSlot : TextSlot;
    const change = (value: string) => onChange({ ...slots, [slot.name]: value });
    return <Control key={slot.name} slot={slot} value={slots[slot.name] ?? ''} onChange={change} />;
  });
