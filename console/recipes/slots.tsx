import { useId } from 'react';
import { useRead } from '../data/read.ts';
import type { Recipe } from '../data/types.ts';
import { Field } from '../ui/fields.tsx';
import type { Values } from '../ui/form.tsx';
import { label } from '../ui/format.ts';

/** What a form chose to run. A slot left empty takes its default, or its row's value. */
export const choiceIn = async (values: Values, { name: recipe, version, slots }: Recipe) => ({
  recipe,
  version,
  rows: await values.fileText('rows'),
  slots: Object.fromEntries(
    slots.map(({ name }) => [name, values.text(`slot ${name}`)] as const).filter(([, value]) => value),
  ),
});

export const RowsField = ({ help, required }: { help: string; required?: boolean }) => (
  <Field label="Rows (CSV)" name="rows" type="file" accept=".csv,.tsv,.txt" help={help} required={required} />
);

export function SlotFields({ recipe: { slots } }: { recipe: Recipe }) {
  const library = useId();
  const assets = useRead('listAssets', { limit: 200 }, { enabled: slots.some(({ type }) => type === 'media') }).data;
  return (
    <>
      {slots.map(({ name, type, description, default: usual }) => (
        <Field
          key={name}
          label={label(name)}
          name={`slot ${name}`}
          help={description}
          placeholder={String(usual ?? (type === 'media' ? 'A file in the library' : ''))}
          {...(type === 'number' && { type, step: 'any' })}
          list={type === 'media' ? library : undefined}
        />
      ))}
      <datalist id={library}>
        {assets?.map(({ id, name }) => (
          <option key={id} value={name} />
        ))}
      </datalist>
    </>
  );
}
