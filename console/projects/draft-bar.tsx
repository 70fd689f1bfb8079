import { count } from '../../domain/words.ts';
import { Action, Button } from '../ui/button.tsx';
import { Notice } from '../ui/notice.tsx';
import type { Draft } from './draft.ts';
import { AskWhatWasOff } from './feedback-prompt.tsx';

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
