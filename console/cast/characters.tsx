import { Plus, UserRound, UsersRound } from 'lucide-react';
import { useId, useState } from 'react';
import { write } from '../data/mutations.ts';
import { prefetch, type RowOf, useApi } from '../data/queries.ts';
import { FormButton } from '../ui/dialog.tsx';
import { Field } from '../ui/fields.tsx';
import type { FormValues } from '../ui/form.tsx';
import { Section } from '../ui/page.tsx';
import { EmptyState, QueryView } from '../ui/states.tsx';
import { EntryCard } from './entry-card.tsx';
import { EntryFields, entryChanges } from './entry-form.tsx';
import { HearVoice, wordsForVoice } from './hear-voice.tsx';

type Character = RowOf<'listCharacters'>;

function VoiceField({ stored }: { stored?: string | null }) {
  const [voice, setVoice] = useState(stored ?? '');
  const { data } = useApi('listFilmVoices', {});
  const list = useId();
  return (
    <div className="voice-field">
      <Field
        label="Voice"
        name="voice"
        list={list}
        maxLength={200}
        value={voice}
        onChange={({ target }) => setVoice(target.value)}
        placeholder="older British woman"
        help="Pick one, or describe it. With none, it is guessed from the name and the look."
      />
      <datalist id={list}>
        {data?.voices.map((each) => (
          <option key={each.id} value={wordsForVoice(each)} />
        ))}
      </datalist>
      {voice.trim() && <HearVoice name="this voice" voice={voice.trim()} />}
    </div>
  );
}

const formFor = (character?: Character) => ({
  action: async (values: FormValues) =>
    write('putCharacter', {
      ...(await entryChanges(values, character, () => prefetch('listCharacters', {}))),
      ...values.changed({ voice: values.optional('voice') ?? null }),
    }),
  children: (
    <EntryFields entry={character} example={{ name: 'Maya', look: '30s, short dark hair, red scarf' }}>
      <VoiceField stored={character?.voice} />
    </EntryFields>
  ),
});

function CharacterCard({ character }: { character: Character }) {
  const { name, look, voice } = character;
  return (
    <EntryCard
      entry={character}
      icon={UserRound}
      form={formFor(character)}
      remove={() => write('deleteCharacter', { name })}
    >
      <div className="entry-sound space-between wrap">
        <small>{voice ?? 'The voice is guessed'}</small>
        <HearVoice name={name} voice={voice ?? name} dependsOn={voice ? undefined : look} />
      </div>
    </EntryCard>
  );
}

export const Characters = () => (
  <Section
    title="Characters"
    about="A film that names one uses their look, pictures and voice."
    actions={
      <FormButton
        button={{ tone: 'primary', icon: Plus, children: 'Add a character' }}
        title="Add a character"
        submit="Add"
        needs="editor"
        {...formFor()}
      />
    }
  >
    <QueryView
      query={useApi('listCharacters', {}, { live: true })}
      empty={
        <EmptyState icon={UsersRound} title="No characters yet">
          Add someone once, and they look and sound the same in every film.
        </EmptyState>
      }
    >
      {(characters) => (
        <ul className="entries" aria-label="Characters">
          {characters.map((character) => (
            <CharacterCard key={character.name} character={character} />
          ))}
        </ul>
      )}
    </QueryView>
  </Section>
);
