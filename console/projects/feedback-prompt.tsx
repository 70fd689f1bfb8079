import { FEEDBACK_ASPECTS } from '../../domain/conversations/feedback.ts';
import { write } from '../data/mutations.ts';
import { ActionButton, Button } from '../ui/button.tsx';
import { FormButton } from '../ui/dialog.tsx';
import { Field } from '../ui/fields.tsx';
import { humanize } from '../ui/format.ts';
import { Notice } from '../ui/notice.tsx';
import { toast } from '../ui/toasts.tsx';

export function FeedbackPrompt({ run, onDone }: { run: string; onDone(): void }) {
  async function give(feedback: { aspect: (typeof FEEDBACK_ASPECTS)[number] } | { text: string }) {
    await write('giveFeedback', { run, ...feedback });
    toast('Kept for later plans. Settings lists what the agent remembers.');
    onDone();
  }
  const answers = (
    <>
      {FEEDBACK_ASPECTS.map((aspect) => (
        <ActionButton key={aspect} action={() => give({ aspect })}>
          {humanize(aspect)}
        </ActionButton>
      ))}
      <FormButton
        button={{ children: 'Other…' }}
        title="What was off?"
        submit="Remember"
        action={(values) => give({ text: values.text('text') })}
      >
        <Field label="In a sentence" name="text" maxLength={300} required />
      </FormButton>
      <Button tone="quiet" onClick={onDone}>
        Skip
      </Button>
    </>
  );
  return (
    <Notice tone="info" actions={answers}>
      You reworked the agent’s edit. What was off?
    </Notice>
  );
}
