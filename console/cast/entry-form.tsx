import type { ReactNode } from 'react';
import { LIMITS } from '../../domain/limits.ts';
import { upload } from '../data/files.ts';
import { Thumbnail } from '../library/thumbnail.tsx';
import { Field, TextArea } from '../ui/fields.tsx';
import type { FormValues } from '../ui/form.tsx';

const MAX_PICTURES = LIMITS.referencePictures;

/** What a character and a place have in common. */
export interface Entry {
  name: string;
  look: string;
  pictures: string[];
}

/** Undefined if the person neither added a picture nor unticked one. */
async function picturesAfter(values: FormValues, stored: () => Promise<string[]>) {
  const files = values.files('added');
  if (files.length === 0 && !values.changed({ pictures: true }).pictures) return undefined;
  const pictures = values.ticksOver('pictures', await stored());
  const total = pictures.length + files.length;
  if (total > MAX_PICTURES) throw new Error(`That makes ${total} pictures, and at most ${MAX_PICTURES} are kept.`);
  for (const file of files) pictures.push((await upload(file, file.name)).id);
  return [...new Set(pictures)];
}

/** What a form adds or changes. `list` reads the entries afresh, so a picture that someone has added meanwhile stays. */
export async function entryChanges(values: FormValues, entry: Entry | undefined, list: () => Promise<Entry[]>) {
  const stored = async () => (entry && (await list()).find(({ name }) => name === entry.name)?.pictures) ?? [];
  return {
    name: entry?.name ?? values.text('name'),
    onlyIfNew: !entry,
    ...values.changed({ look: values.text('look') }),
    pictures: await picturesAfter(values, stored),
  };
}

interface EntryFieldsProps {
  entry?: Entry;
  example: Omit<Entry, 'pictures'>;
  children: ReactNode;
}

export const EntryFields = ({ entry, example, children }: EntryFieldsProps) => (
  <>
    {!entry && (
      <Field
        label="Name"
        name="name"
        required
        maxLength={60}
        placeholder={example.name}
        help="As your scripts and requests write it."
      />
    )}
    <TextArea
      label="Look"
      name="look"
      rows={2}
      maxLength={1000}
      defaultValue={entry?.look}
      placeholder={example.look}
    />
    {children}
    {Boolean(entry?.pictures.length) && (
      <fieldset className="kept-pictures">
        <legend>Pictures to keep</legend>
        {entry?.pictures.map((picture, index) => (
          <label key={picture}>
            <Thumbnail asset={picture} kind="image" />
            <input type="checkbox" name="pictures" value={picture} aria-label={`Picture ${index + 1}`} defaultChecked />
          </label>
        ))}
      </fieldset>
    )}
    <Field
      label="Add pictures"
      name="added"
      type="file"
      accept="image/*,.heic"
      multiple
      help={`Up to ${MAX_PICTURES}. With none, a paid film buys one from the look.`}
    />
  </>
);
