import { count } from '../../domain/words.ts';
import { ActionButton, Button } from '../ui/button.tsx';
import { Notice } from '../ui/notice.tsx';
import { FeedbackPrompt } from './feedback-prompt.tsx';
import type { Draft } from './use-draft.ts';

export function DraftBar({ draft }: { draft: Draft }) {
  const { steps, head, revision, reworked } = draft;
  if (steps.length === 0) return reworked && <FeedbackPrompt run={reworked} onDone={draft.dismissFeedback} />;
  const edits = count(steps.length, 'unsaved edit');
  const behind = head > revision;
  const choices = (
    <>
      <Button disabled={draft.busy} onClick={draft.discard}>
        Discard
      </Button>
      <ActionButton tone="primary" busy={draft.busy} action={behind ? draft.rebase : draft.save}>
        {behind ? `Move onto revision ${head}` : 'Save'}
      </ActionButton>
    </>
  );
  return (
    <Notice tone={behind ? 'warn' : 'info'} actions={choices}>
      {behind
        ? `Revision ${head} was saved meanwhile. You are looking at revision ${revision} with your ${edits}.`
        : edits}
    </Notice>
  );
}
