import { BookOpen, MessageSquare, Plus, Upload } from 'lucide-react';
import { count } from '../../../domain/words.ts';
import { call } from '../../http/client.ts';
import { textOf } from '../data/act.ts';
import { useRead } from '../data/read.ts';
import { FileAction } from '../ui/button.tsx';
import { FormButton } from '../ui/dialog.tsx';
import { Field } from '../ui/form.tsx';
import { label, relative } from '../ui/format.ts';
import { Section } from '../ui/page.tsx';
import { Listing, Remove } from './listing.tsx';

async function addDocuments(files: File[]) {
  const documents = await Promise.all(files.map(async (file) => ({ name: file.name, text: await textOf(file) })));
  const warnings = [];
  for (const document of documents) warnings.push((await call('putDocument', document)).warning ?? '');
  if (warnings.some(Boolean)) throw new Error(`Saved. ${warnings.join(' ')}`);
}

export function Knowledge() {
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
    <>
      <Section
        title="Documents"
        about="Markdown or text. The passages that suit a request are given to the planner."
        action={
          <FileAction icon={Upload} accept=".md,.markdown,.txt" act={addDocuments}>
            Upload
          </FileAction>
        }
      >
        <Listing query={useRead('listDocuments', {})} icon={BookOpen} none="No documents yet">
          {({ name, characters, passages }) => ({
            key: name,
            title: name,
            detail: `${count(passages, 'passage')} · ${count(characters, 'character')}`,
            controls: (
              <Remove verb="Delete" what={name} needs="editor" act={() => call('deleteDocument', { name })}>
                Later plans will not see it.
              </Remove>
            ),
          })}
        </Listing>
      </Section>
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
    </>
  );
}
