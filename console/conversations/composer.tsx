import { useMutation } from '@tanstack/react-query';
import { ArrowUp, Crosshair } from 'lucide-react';
import { useRef, useState } from 'react';
import { hasEnded } from '../../domain/runs/run.ts';
import { count } from '../../domain/words.ts';
import { requireAccepted, write } from '../data/mutations.ts';
import { useApi } from '../data/queries.ts';
import { errorMessage, refreshQueries } from '../data/query-client.ts';
import { useHasRole } from '../data/session.ts';
import { useSessionStorage } from '../data/session-storage.ts';
import type { Asset } from '../data/types.ts';
import { usePlayhead, useSelection } from '../projects/editor-state.tsx';
import type { Draft } from '../projects/use-draft.ts';
import { Button, Chip } from '../ui/button.tsx';
import { timecode } from '../ui/format.ts';
import { Notice } from '../ui/notice.tsx';
import { useShortcuts } from '../ui/shortcuts.ts';
import { toast } from '../ui/toasts.tsx';
import { AttachButton, AttachedChips } from './attachments.tsx';
import type { Turn } from './conversation.ts';
import { Microphone } from './microphone.tsx';
import { type RequestOptions, RequestOptionsButton } from './request-options.tsx';
import { Suggestions } from './suggestions.tsx';

export function Composer({ draft, conversation, turns }: { draft: Draft; conversation?: string; turns: Turn[] }) {
  const { project, head, steps } = draft;
  const empty = draft.query.data?.seconds === 0;
  const [text, setText] = useSessionStorage(`request ${project}`, '');
  const [options, setOptions] = useSessionStorage<RequestOptions>('request options', {});
  const [refs, setRefs] = useState<Asset[]>([]);
  const [sendsFocus, setSendsFocus] = useState(true);
  const [{ selection }, playhead] = [useSelection(), usePlayhead()];
  const textarea = useRef<HTMLTextAreaElement>(null);
  useShortcuts({ '/': () => textarea.current?.focus() });

  const openTurns = turns.filter(({ status }) => !hasEnded(status));
  const startedTurn = openTurns.find(({ status }) => status === 'running' || status === 'paused');
  // An open question needs its answer before the run can be steered.
  const question = useApi('getRun', { run: startedTurn?.run ?? '' }, { enabled: Boolean(startedTurn) }).data?.question;
  const steerableTurn = question ? undefined : startedTurn;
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
  async function submit(steeredTurn: Turn | undefined) {
    if (steeredTurn) toast(await requireAccepted(write('steerRun', { run: steeredTurn.run, text })));
    // Always queued, since the page may not show the last turn yet. With no turn open, it starts at once.
    else
      await write(
        'startRun',
        { ...context, ...options, request: text, queue: true },
        { identity: [project, text, options, context.refs] },
      );
    setText((typed) => (typed === text ? '' : typed));
    setRefs([]);
  }
  // Unlike `useAction`, this does not wait for the refresh, so the next request can be sent at once.
  const { mutate, isPending, variables, error, reset } = useMutation({
    mutationFn: submit,
    onSettled: () => void refreshQueries(),
  });
  const canSend = useHasRole('editor') && Boolean(text.trim());
  const send = (steeredTurn?: Turn) => canSend && !isPending && mutate(steeredTurn);

  return (
    <div className="composer flex-column">
      {!text && openTurns.length === 0 && (
        <Suggestions project={project} version={[head, turns.length]} onChoose={suggest} />
      )}
      {steps.length > 0 && text && (
        <Notice tone="warn">The agent plans on the saved timeline, without your unsaved edits.</Notice>
      )}
      {error && (!variables || startedTurn) && <Notice tone="bad">{errorMessage(error)}</Notice>}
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
          placeholder={
            steerableTurn
              ? 'Steer this run, or queue a request behind it'
              : openTurns.length > 0
                ? 'Queue a request behind this one'
                : 'Ask for an edit, a film or an answer'
          }
          value={text}
          onChange={({ target }) => changeText(target.value)}
          onKeyDown={(event) => {
            if (event.key === 'Escape') event.currentTarget.blur();
            if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            send();
          }}
        />
        <div className="composer-tools flex-row">
          <AttachButton attached={refs} onChange={setRefs} />
          <RequestOptionsButton options={options} onChange={setOptions} />
          <span className="spacer" />
          <Microphone
            context={{ ...context, ...planning, run: openTurns.find(({ status }) => status === 'asking')?.run }}
          />
          {steerableTurn && (
            <Button
              disabled={!canSend}
              busy={isPending && Boolean(variables)}
              aria-disabled={isPending}
              onClick={() => send(steerableTurn)}
            >
              Steer
            </Button>
          )}
          <Button
            tone="primary"
            icon={ArrowUp}
            needs="editor"
            disabled={!canSend}
            busy={isPending && !variables}
            aria-disabled={isPending}
            onClick={() => send()}
          >
            {openTurns.length > 0 ? 'Queue' : 'Send'}
          </Button>
        </div>
      </div>
    </div>
  );
}
