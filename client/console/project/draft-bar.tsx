import { count } from '../../../domain/words.ts';
import { call } from '../../http/client.ts';
import { Action, Button } from '../ui/button.tsx';
import { FormButton } from '../ui/dialog.tsx';
import { Field } from '../ui/form.tsx';
import { label } from '../ui/format.ts';
import { Notice } from '../ui/states.tsx';
import { toast } from '../ui/toasts.tsx';
import type { Draft } from './draft.ts';

const ASPECTS = ['timing', 'audio', 'pacing', 'content', 'preference'] as const;

function AskWhatWasOff({ run, onDone }: { run: string; onDone(): void }) {
  async function give(feedback: { aspect: (typeof ASPECTS)[number] } | { text: string }) {
    await call('giveFeedback', { run, ...feedback });
    toast('Kept for later plans. Settings lists what the agent remembers.');
    onDone();
  }
  const answers = (
    <>
      {ASPECTS.map((aspect) => (
        <Action key={aspect} act={() => give({ aspect })}>
          {label(aspect)}
        </Action>
      ))}
      <FormButton
        button={{ children: 'Other…' }}
        title="What was off?"
        submit="Remember"
        act={(values) => give({ text: values.text('text') })}
      >
        <Field label="In a sentence" name="text" maxLength={300} required />
      </FormButton>
      <Button tone="quiet" onClick={onDone}>
        Skip
      </Button>
    </>
  );
  return (
    <Notice tone="info" action={answers}>
      You reworked the agent’s edit. What was off?
    </Notice>
  );
}

export function DraftBar({ draft }: { draft: Draft }) {
  const { steps, head, revision, reworked } = draft;
  if (steps.length === 0) return reworked && <AskWhatWasOff run={reworked} onDone={draft.forgetReworked} />;
  const edits = count(steps.length, 'unsaved edit');
  const behind = head > revision;
  const choices = (
    <>
      <Button disabled={draft.busy} onClick={draft.discard}>
        Discard
      </Button>
      <Action tone="primary" busy={draft.busy} act={behind ? draft.rebase : draft.save}>
        {behind ? `Move onto revision ${head}` : 'Save'}
      </Action>
    </>
  );
  return (
    <Notice tone={behind ? 'warn' : 'info'} action={choices}>
      {behind
        ? `Revision ${head} was saved meanwhile. You are looking at revision ${revision} with your ${edits}.`
        : edits}
    </Notice>
  );
}
