import { AudioLines } from 'lucide-react';
import { useState } from 'react';
import { write } from '../data/mutations.ts';
import { useApi } from '../data/queries.ts';
import { ActionButton } from '../ui/button.tsx';
import { Field, Picker } from '../ui/fields.tsx';
import { humanize } from '../ui/format.ts';
import { Notice } from '../ui/notice.tsx';
import { Section } from '../ui/page.tsx';
import { EmptyState, QueryView } from '../ui/states.tsx';
import { Tag } from '../ui/status.tsx';
import { HearVoice, wordsForVoice } from './hear-voice.tsx';

const setNarrator = (narrator: string | null) => write('setBrand', { narrator });

export function Voices() {
  const [model, setModel] = useState<string>();
  const [text, setText] = useState('');
  const query = useApi('listFilmVoices', { model }, { keepPrevious: true });
  const models = useApi('listModels', {}).data?.filter(({ skill, unavailable }) => skill === 'voice' && !unavailable);
  const narrator = useApi('getBrand', {}).data?.narrator;
  const narrates = (name: string) => narrator?.split(',')[0]?.trim().toLowerCase() === name.toLowerCase();
  const picker = models && models.length > 1 && (
    <Picker
      label="Voice model"
      options={Object.fromEntries(models.map(({ id }) => [id, id]))}
      value={model ?? query.data?.model}
      onChange={setModel}
    />
  );
  return (
    <Section
      title="Voices"
      about="Hearing one buys a short line, once you approve its price. Playing it again is free."
      actions={picker}
    >
      <QueryView query={query}>
        {({ model: shown, voices }) => (
          <div className="stack">
            {narrator && (
              <Notice
                tone="info"
                actions={
                  <ActionButton needs="admin" action={() => setNarrator(null)}>
                    Clear
                  </ActionButton>
                }
              >
                The narrator’s voice is <strong>{narrator}</strong>, unless a request or a script says otherwise.
              </Notice>
            )}
            <Field
              label="Words to hear"
              maxLength={300}
              placeholder="Optional: a line from your script"
              value={text}
              onChange={({ target }) => setText(target.value)}
            />
            {voices.length === 0 && (
              <EmptyState icon={AudioLines} title="This model lists no voices">
                It speaks in its own, or in one that you name for a character.
              </EmptyState>
            )}
            <ul className="voices" aria-label="Voices">
              {voices.map((voice) => (
                <li key={voice.id} className="card stack">
                  <div>
                    <h3>
                      {voice.name} {narrates(voice.name) && <Tag tone="good" text="Narrator" />}
                    </h3>
                    <small>{humanize(voice.sounds)}</small>
                  </div>
                  <div className="space-between wrap">
                    <HearVoice
                      name={voice.name}
                      voice={wordsForVoice(voice)}
                      model={shown}
                      text={text.trim() || undefined}
                    />
                    {!narrates(voice.name) && (
                      <ActionButton tone="quiet" needs="admin" action={() => setNarrator(wordsForVoice(voice))}>
                        Make narrator<span className="sr-only">: {voice.name}</span>
                      </ActionButton>
                    )}
                  </div>
                </li>
              ))}
            </ul>
          </div>
        )}
      </QueryView>
    </Section>
  );
}
