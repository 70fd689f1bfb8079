import { MessageSquare, Plus } from 'lucide-react';
import { write } from '../data/mutations.ts';
import { useApi } from '../data/queries.ts';
import { FormButton } from '../ui/dialog.tsx';
import { Field } from '../ui/fields.tsx';
import { humanize, joinFacts, relative } from '../ui/format.ts';
import { SettingsList } from './settings-list.tsx';

export function Feedback() {
  const addButton = (
    <FormButton
      button={{ icon: Plus, children: 'Add' }}
      needs="editor"
      title="Tell the agent"
      submit="Remember"
      action={(values) => write('giveFeedback', { text: values.text('text') })}
    >
      <Field label="In a sentence" name="text" maxLength={300} required />
    </FormButton>
  );
  return (
    <SettingsList
      title="Feedback memory"
      about="What people said was off. A model planner reads the latest 20."
      actions={addButton}
      query={useApi('listFeedback', { limit: 200 })}
      icon={MessageSquare}
      emptyTitle="Nothing is remembered yet"
      removal={{ verb: 'Forget', needs: 'editor', effect: 'Later plans will not see it.' }}
    >
      {({ id, aspect, text, about, by, at }) => ({
        key: id,
        title: [aspect && humanize(aspect), text].filter(Boolean).join(': '),
        detail: joinFacts(by, relative(at), about),
        remove: { what: 'this feedback', action: () => write('deleteFeedback', { feedback: id }) },
      })}
    </SettingsList>
  );
}
