import { MessageSquare, Plus } from 'lucide-react';
import { call } from '../../client/http.ts';
import { useApi } from '../data/queries.ts';
import { FormButton } from '../ui/dialog.tsx';
import { Field } from '../ui/fields.tsx';
import { humanize, relative } from '../ui/format.ts';
import { Section } from '../ui/page.tsx';
import { RemoveButton, SettingsList } from './settings-list.tsx';

export function Feedback() {
  const addButton = (
    <FormButton
      button={{ icon: Plus, children: 'Add' }}
      needs="editor"
      title="Tell the agent"
      submit="Remember"
      action={(values) => call('giveFeedback', { text: values.text('text') })}
    >
      <Field label="In a sentence" name="text" maxLength={300} required />
    </FormButton>
  );
  return (
    <Section
      title="Feedback memory"
      about="What people said was off. A model planner reads the latest 20."
      actions={addButton}
    >
      <SettingsList
        query={useApi('listFeedback', { limit: 200 })}
        icon={MessageSquare}
        emptyTitle="Nothing is remembered yet"
      >
        {({ id, aspect, text, about, by, at }) => ({
          key: id,
          title: [aspect && humanize(aspect), text].filter(Boolean).join(': '),
          detail: [by, relative(at), about].filter(Boolean).join(' · '),
          controls: (
            <RemoveButton
              verb="Forget"
              what="this feedback"
              needs="editor"
              action={() => call('deleteFeedback', { feedback: id })}
            >
              Later plans will not see it.
            </RemoveButton>
          ),
        })}
      </SettingsList>
    </Section>
  );
}
