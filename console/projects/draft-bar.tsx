import { navigate } from 'wouter/use-browser-location';
import { count } from '../../domain/words.ts';
import { projectPath } from '../data/paths.ts';
import { ActionButton, Button } from '../ui/button.tsx';
import { Notice } from '../ui/notice.tsx';
import { FeedbackPrompt } from './feedback-prompt.tsx';
import type { Preview } from './unsaved-edits.ts';
import type { Draft } from './use-draft.ts';

const MOST_LISTED = 3;

const Discard = ({ draft }: { draft: Draft }) => (
  <Button disabled={draft.busy} onClick={draft.discard}>
    Discard
  </Button>
);

function Conflicts({ draft, preview: { applied, conflicts } }: { draft: Draft; preview: Preview }) {
  const { steps, head, revision } = draft;
  const behind = head !== revision;
  const lost = steps.filter(({ id }) => conflicts.includes(id));
  async function saveAsCopy() {
    const { name } = await draft.copy();
    draft.discard();
    navigate(projectPath(name));
  }
  const choices = (
    <>
      <Discard draft={draft} />
      {applied.length > 0 && (
        <ActionButton action={draft.rebase}>
          Keep the other {applied.length > 1 ? `${applied.length} edits` : 'edit'}
        </ActionButton>
      )}
      {behind && <ActionButton action={saveAsCopy}>Save mine as a copy</ActionButton>}
    </>
  );
  return (
    <Notice tone="warn" actions={choices}>
      {behind
        ? `Revision ${head} was saved meanwhile, and conflicts with ${count(lost.length, 'unsaved edit')}:`
        : `${count(lost.length, 'unsaved edit')} can no longer be made, as happens when a file is erased:`}
      <ul aria-label="Conflicts">
        {lost.slice(0, MOST_LISTED).map(({ id, change }) => (
          <li key={id}>{change}</li>
        ))}
        {lost.length > MOST_LISTED && <li>and {lost.length - MOST_LISTED} more</li>}
      </ul>
    </Notice>
  );
}

export function DraftBar({ draft }: { draft: Draft }) {
  const { steps, head, revision, reworked, onHead } = draft;
  if (steps.length === 0) return reworked && <FeedbackPrompt run={reworked} onDone={draft.dismissFeedback} />;
  if (onHead.data?.conflicts.length) return <Conflicts draft={draft} preview={onHead.data} />;
  const edits = count(steps.length, 'unsaved edit');
  const movable = head !== revision && Boolean(onHead.data?.applied.length);
  const choices = (
    <>
      <Discard draft={draft} />
      <ActionButton tone="primary" busy={draft.busy || onHead.isLoading} action={movable ? draft.rebase : draft.save}>
        {movable ? `Move onto revision ${head}` : 'Save'}
      </ActionButton>
    </>
  );
  return (
    <Notice tone={movable ? 'warn' : 'info'} actions={choices}>
      {movable
        ? `Revision ${head} was saved meanwhile. You are looking at revision ${revision} with your ${edits}.`
        : edits}
    </Notice>
  );
}
