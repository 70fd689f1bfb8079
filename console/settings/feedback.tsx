import { MessageSquare, Plus } from 'lucide-react';
import { call } from '../../client/http.ts';
import { useRead } from '../data/read.ts';
import { FormButton } from '../ui/dialog.tsx';
import { Field } from '../ui/fields.tsx';
import { label, relative } from '../ui/format.ts';
import { Section } from '../ui/page.tsx';
import { Listing, Remove } from './listing.tsx';

export function Feedback() {
  const teller = (
    <FormButton
      button={{ icon: Plus, children: 'Add' }}
      needs="editor"
      title="Tell the agent"
      submit="Remember"
      act={(values) => call('giveFeedback', { text: values.text('text') })}
    >
      <Field label="In a sentence" name="text" maxLength={300} required />
    </FormButton>
  );
  return (
    <Section
      title="Feedback memory"
      about="What people said was off. A model planner reads the latest 20."
      action={teller}
    >
      <Listing query={useRead('listFeedback', { limit: 200 })} icon={MessageSquare} none="Nothing is remembered yet">
        {({ id, aspect, text, about, by, at }) => ({
          key: id,
          title: [aspect && label(aspect), text].filter(Boolean).join(': '),
          detail: [by, relative(at), about].filter(Boolean).join(' · '),
          controls: (
            <Remove
              verb="Forget"
              what="this feedback"
              needs="editor"
              act={() => call('deleteFeedback', { feedback: id })}
            >
              Later plans will not see it.
            </Remove>
          ),
        })}
      </Listing>
    </Section>
  );
}
