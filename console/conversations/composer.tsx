import { useMutation } from '@tanstack/react-query';
import { ArrowUp, Crosshair } from 'lucide-react';
import { type RefObject, useRef } from 'react';
import { hasEnded } from '../../domain/runs/run.ts';
import { count } from '../../domain/words.ts';
import { requireAccepted, write } from '../data/mutations.ts';
import { useApi } from '../data/queries.ts';
import { errorMessage, refreshQueries } from '../data/query-client.ts';
import { useHasRole } from '../data/session.ts';
import { useSessionStorage } from '../data/session-storage.ts';
import { usePlayhead, useSelection } from '../projects/editor-state.tsx';
import type { Draft } from '../projects/use-draft.ts';
import { Button, Chip } from '../ui/button.tsx';
import { timecode } from '../ui/format.ts';
import { Notice } from '../ui/notice.tsx';
import { useShortcuts } from '../ui/shortcuts.ts';
import { toast } from '../ui/toasts.tsx';
import { AttachButton, AttachedChips, type Attachment } from './attachments.tsx';
import type { Turn } from './conversation.ts';
import { Microphone } from './microphone.tsx';
import { type RequestOptions, RequestOptionsButton } from './request-options.tsx';
import { Suggestions } from './suggestions.tsx';

type Sending = 'Send' | 'Queue' | 'Steer' | 'Answer';

const PLACEHOLDERS: Record<Sending, string> = {
  Send: 'Ask for an edit, a film or an answer',
  Queue: 'Queue a request behind this one',
  Steer: 'Steer this run, or queue a request behind it',
  Answer: 'Answer the question, or queue a request behind it',
};

/** What Enter does with the text, given the turns that are open, and what else it may be sent as. */
function useWaysToSend(turns: Turn[]) {
  const openTurns = turns.filter(({ status }) => !hasEnded(status));
  const startedTurn = openTurns.find(({ status }) => status === 'running' || status === 'paused');
  const askingTurn = openTurns.find(({ status }) => status === 'asking');
  const run = (askingTurn ?? startedTurn)?.run ?? '';
  const question = useApi('getRun', { run }, { enabled: Boolean(run) }).data?.question;
  // An open question needs its answer before the run can be steered. One that amounts to an approval takes no words.
  const steerable = Boolean(startedTurn) && !question;
  const usual: Sending = question && !question.strict ? 'Answer' : openTurns.length > 0 ? 'Queue' : 'Send';
  const other: Sending | undefined = usual === 'Answer' ? 'Queue' : steerable ? 'Steer' : undefined;
  return { run, question, askingTurn, startedTurn, steerable, usual, other };
}

interface ComposerProps {
  draft: Draft;
  conversation?: string;
  /** A new conversation that has been asked for and is not open yet. A request belongs to it. */
  starting: RefObject<Promise<{ id: string }> | undefined>;
  turns: Turn[];
}

export function Composer({ draft, conversation, starting, turns }: ComposerProps) {
  const { project, head, steps } = draft;
  const empty = draft.query.data?.seconds === 0;
  const [text, setText] = useSessionStorage(`request ${project}`, '');
  const [options, setOptions] = useSessionStorage<RequestOptions>('request options', {});
  const [refs, setRefs] = useSessionStorage<Attachment[]>(`attachments ${project}`, []);
  const [sendsFocus, setSendsFocus] = useSessionStorage(`focus ${project}`, true);
  const [{ selection }, playhead] = [useSelection(), usePlayhead()];
  const textarea = useRef<HTMLTextAreaElement>(null);
  useShortcuts({ '/': () => textarea.current?.focus() });

  const { run, question, askingTurn, startedTurn, steerable, usual, other } = useWaysToSend(turns);
  // A spoken request always waits for approval, so it takes no posture.
  const { posture: _posture, ...planning } = options;
  const context = {
    project,
    conversation,
    refs: refs.map(({ id }) => id),
    ...(sendsFocus && !empty && { select: selection, playhead }),
  };

  function changeText(next: string) {
    setText(next);
    if (error) reset();
  }
  function suggest(request: string) {
    changeText(request);
    textarea.current?.focus();
  }
  async function submit(how: Sending) {
    if (how === 'Steer') toast(await requireAccepted(write('steerRun', { run, text })));
    else if (how === 'Answer')
      await requireAccepted(write('answerQuestion', { run, questionId: question?.id ?? '', text }));
    else {
      const into = (await starting.current)?.id ?? conversation;
      // Always queued, since the page may not show the last turn yet. With no turn open, it starts at once.
      const input = { ...context, ...options, conversation: into, request: text, queue: true };
      await write('startRun', input, { identity: [project, text, options, context.refs] });
      setRefs([]);
    }
    setText((typed) => (typed === text ? '' : typed));
  }
  // Unlike `useAction`, this does not wait for the refresh, so the next request can be sent at once.
  const { mutate, isPending, variables, error, reset } = useMutation({
    mutationFn: submit,
    onSettled: () => void refreshQueries(),
  });
  const canSend = useHasRole('editor') && Boolean(text.trim());
  const send = (how: Sending) => canSend && !isPending && mutate(how);
  const button = (how: Sending) => ({
    children: how,
    disabled: !canSend,
    busy: isPending && variables === how,
    'aria-disabled': isPending,
    onClick: () => send(how),
  });

  return (
    <div className="composer flex-column">
      {!text && turns.every(({ status }) => hasEnded(status)) && (
        <Suggestions project={project} version={[head, turns.length]} onChoose={suggest} />
      )}
      {steps.length > 0 && text && (
        <Notice tone="warn">The agent plans on the saved timeline, without your unsaved edits.</Notice>
      )}
      {error && (variables !== 'Steer' || startedTurn) && <Notice tone="bad">{errorMessage(error)}</Notice>}
      <div className="composer-box">
        <div className="row">
          {!empty && (
            <Chip
              className="chip focus"
              aria-pressed={sendsFocus}
              title="Send the selection and the playhead with the request"
              onClick={() => setSendsFocus(!sendsFocus)}
            >
              <Crosshair /> {selection.length > 0 && `${count(selection.length, 'item')} · `}
              {timecode(playhead)}
            </Chip>
          )}
          <AttachedChips attached={refs} onChange={setRefs} />
        </div>
        <textarea
          ref={textarea}
          aria-label="Request"
          rows={2}
          placeholder={PLACEHOLDERS[steerable ? 'Steer' : usual]}
          value={text}
          onChange={({ target }) => changeText(target.value)}
          onKeyDown={(event) => {
            if (event.key === 'Escape') event.currentTarget.blur();
            if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            send(usual);
          }}
        />
        <div className="composer-tools flex-row">
          <AttachButton attached={refs} onChange={setRefs} />
          <RequestOptionsButton options={options} onChange={setOptions} />
          <span className="spacer" />
          <Microphone context={{ ...context, ...planning, run: askingTurn?.run }} />
          {other && <Button {...button(other)} />}
          <Button tone="primary" icon={ArrowUp} needs="editor" {...button(usual)} />
        </div>
      </div>
    </div>
  );
}
