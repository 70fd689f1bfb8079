import { useId } from 'react';
import { rowsOf } from '../data/files.ts';
import { useApi } from '../data/queries.ts';
import type { Recipe } from '../data/types.ts';
import { Field } from '../ui/fields.tsx';
import type { FormValues } from '../ui/form.tsx';
import { humanize } from '../ui/format.ts';

/** The recipe, slots and rows in a form. Empty slots are omitted, so they take their default or their row's value. */
export const recipeInput = async (values: FormValues, { name: recipe, version, slots }: Recipe) => ({
  recipe,
  version,
  rows: await rowsOf(values.file('rows'), recipe, version),
  feed: values.optional('feed'),
  slots: Object.fromEntries(
    slots.map(({ name }) => [name, values.text(`slot ${name}`)] as const).filter(([, value]) => value),
  ),
});

export const RowsField = ({ help, required }: { help: string; required?: boolean }) => (
  <Field
    label="Rows (CSV or XLSX)"
    name="rows"
    type="file"
    accept=".csv,.xlsx,.tsv,.txt,.json"
    help={help}
    required={required}
  />
);

export const FeedField = () => (
  <Field label="Or a feed’s URL" name="feed" type="url" help="A Google Sheet, or a table in CSV, XLSX or JSON." />
);

export function SlotFields({ recipe: { slots } }: { recipe: Recipe }) {
  const listId = useId();
  const assets = useApi('listAssets', { limit: 200 }, { enabled: slots.some(({ type }) => type === 'media') }).data;
  return (
    <>
      {slots.map(({ name, type, description, default: defaultValue }) => (
        <Field
          key={name}
          label={humanize(name)}
          name={`slot ${name}`}
          help={description}
          placeholder={String(defaultValue ?? (type === 'media' ? 'A file in the library' : ''))}
          {...(type === 'number' && { type, step: 'any' })}
          list={type === 'media' ? listId : undefined}
        />
      ))}
      <datalist id={listId}>
        {assets?.map(({ id, name }) => (
          <option key={id} value={name} />
        ))}
      </datalist>
    </>
  );
}
