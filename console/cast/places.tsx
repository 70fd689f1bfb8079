import { MapPin, Plus } from 'lucide-react';
import { write } from '../data/mutations.ts';
import { prefetch, type RowOf, useApi } from '../data/queries.ts';
import { FormButton } from '../ui/dialog.tsx';
import { Field } from '../ui/fields.tsx';
import type { FormValues } from '../ui/form.tsx';
import { Section } from '../ui/page.tsx';
import { EmptyState, QueryView } from '../ui/states.tsx';
import { EntryCard } from './entry-card.tsx';
import { EntryFields, entryChanges } from './entry-form.tsx';

const formFor = (place?: RowOf<'listPlaces'>) => ({
  action: async (values: FormValues) =>
    write('putPlace', {
      ...(await entryChanges(values, place, () => prefetch('listPlaces', {}))),
      ...values.changed({ ambience: values.optional('ambience') ?? null }),
    }),
  children: (
    <EntryFields entry={place} example={{ name: 'Bakery', look: 'Blue tiles, a brick oven' }}>
      <Field
        label="Ambience"
        name="ambience"
        maxLength={200}
        defaultValue={place?.ambience ?? ''}
        placeholder="A low oven hum"
        help="What is heard there. A draft has no ambience."
      />
    </EntryFields>
  ),
});

export const Places = () => (
  <Section
    title="Places"
    about="A scene that is set in one uses its look, pictures and ambience."
    actions={
      <FormButton
        button={{ tone: 'primary', icon: Plus, children: 'Add a place' }}
        title="Add a place"
        submit="Add"
        needs="editor"
        {...formFor()}
      />
    }
  >
    <QueryView
      query={useApi('listPlaces', {}, { live: true })}
      empty={
        <EmptyState icon={MapPin} title="No places yet">
          Add your shop, street or studio once, and every scene there matches it.
        </EmptyState>
      }
    >
      {(places) => (
        <ul className="entries" aria-label="Places">
          {places.map((place) => (
            <EntryCard
              key={place.name}
              entry={place}
              icon={MapPin}
              form={formFor(place)}
              remove={() => write('deletePlace', { name: place.name })}
            >
              {place.ambience && <small className="entry-sound">Ambience: {place.ambience}</small>}
            </EntryCard>
          ))}
        </ul>
      )}
    </QueryView>
  </Section>
);
