import { useMutation } from '@tanstack/react-query';
import { ArrowUp, Crosshair } from 'lucide-react';
import { useRef, useState } from 'react';
import { call } from '../../client/http.ts';
import { hasEnded } from '../../domain/runs/run.ts';
import { count } from '../../domain/words.ts';
import { accepted, newKey } from '../data/act.ts';
import { explain, refresh } from '../data/cache.ts';
import { useKept } from '../data/kept.ts';
import { useRead } from '../data/read.ts';
import { useMay } from '../data/session.ts';
import type { Asset } from '../data/types.ts';
import { usePlayhead, useSelection } from '../projects/focus.tsx';
import { Button } from '../ui/button.tsx';
import { timecode } from '../ui/format.ts';
import { Notice } from '../ui/notice.tsx';
import { useShortcuts } from '../ui/shortcuts.ts';
import { toast } from '../ui/toasts.tsx';
import { AttachButton, AttachedChips } from './attachments.tsx';
import type { Turn } from './conversation.ts';
import { Microphone } from './microphone.tsx';
import { type RequestOptions, RequestOptionsButton } from './request-options.tsx';
import { Suggestions } from './suggestions.tsx';

interface ComposerProps {
  project: string;
  revision: number;
  conversation?: string;
  turns: Turn[];
  empty: boolean;
  unsaved: boolean;
}

export function Composer({ project, revision, conversation, turns, empty, unsaved }: ComposerProps) {
  const [text, setText] = useKept(`request ${project}`, '');
  const [options, setOptions] = useKept<RequestOptions>('request options', {});
  const [refs, setRefs] = useState<Asset[]>([]);
  const [focused, setFocused] = useState(true);
  const [{ selection }, playhead] = [useSelection(), usePlayhead()];
  const box = useRef<HTMLTextAreaElement>(null);
  // Sending the same words again after a lost reply finds the run that they started.
  const key = useRef(newKey());
  useShortcuts({ '/': () => box.current?.focus() });

  const open = turns.filter(({ status }) => !hasEnded(status));
  const begun = open.find(({ status }) => status === 'running' || status === 'paused');
  // An open question needs its answer before the run can be steered.
  const asking = useRead('getRun', { run: begun?.run ?? '' }, { enabled: Boolean(begun) }).data?.question;
  const running = asking ? undefined : begun;
  // A spoken request always stops at its card, whatever the posture.
  const { posture: _posture, ...planning } = options;
  const context = {
    project,
    conversation,
    refs: refs.map(({ id }) => id),
    ...(focused && !empty && { select: selection, playhead }),
  };

  function type(next: string) {
    key.current = newKey();
    setText(next);
    if (error) reset();
  }
  async function submit(steering: Turn | undefined) {
    if (steering) toast(await accepted(call('steerRun', { run: steering.run, text })));
    // Always queued, since the page may not show the last turn yet. With no turn open, it starts at once.
    else await call('startRun', { ...context, ...options, request: text, queue: true, key: key.current });
    key.current = newKey();
    setText((typed) => (typed === text ? '' : typed));
    setRefs([]);
  }
  // It does not wait for the refresh: once the box is empty, the next request must be taken.
  const { mutate, isPending, variables, error, reset } = useMutation({
    mutationFn: submit,
    onSettled: () => void refresh(),
  });
  const ready = useMay('editor') && Boolean(text.trim());
  const send = (steering?: Turn) => ready && !isPending && mutate(steering);

  return (
    <div className="composer">
      {!text && open.length === 0 && (
        <Suggestions
          project={project}
          version={[revision, turns.length]}
          onChoose={(request) => {
            type(request);
            box.current?.focus();
          }}
        />
      )}
      {unsaved && text && (
        <Notice tone="warn">The agent plans on the saved timeline, without your unsaved edits.</Notice>
      )}
      {error && (!variables || begun) && <Notice tone="bad">{explain(error)}</Notice>}
      <div className="composer-box">
        <div className="row">
          {!empty && (
            <button
              type="button"
              className="chip focus"
              aria-pressed={focused}
              title="Send the selection and the playhead with the request"
              onClick={() => setFocused(!focused)}
            >
              <Crosshair /> {selection.length > 0 && `${count(selection.length, 'item')} · `}
              {timecode(playhead)}
            </button>
          )}
          <AttachedChips attached={refs} onChange={setRefs} />
        </div>
        <textarea
          ref={box}
          aria-label="Request"
          rows={2}
          placeholder={
            running
              ? 'Steer this run, or queue a request behind it'
              : open.length > 0
                ? 'Queue a request behind this one'
                : 'Ask for an edit, a film or an answer'
          }
          value={text}
          onChange={({ target }) => type(target.value)}
          onKeyDown={(event) => {
            if (event.key === 'Escape') event.currentTarget.blur();
            if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            send();
          }}
        />
        <div className="composer-tools">
          <AttachButton attached={refs} onChange={setRefs} />
          <RequestOptionsButton options={options} onChange={setOptions} />
          <span className="push" />
          <Microphone context={{ ...context, ...planning, run: open.find(({ status }) => status === 'asking')?.run }} />
          {running && (
            <Button
              disabled={!ready}
              busy={isPending && Boolean(variables)}
              aria-disabled={isPending}
              onClick={() => send(running)}
            >
              Steer
            </Button>
          )}
          <Button
            tone="primary"
            icon={ArrowUp}
            needs="editor"
            disabled={!ready}
            busy={isPending && !variables}
            aria-disabled={isPending}
            onClick={() => send()}
          >
            {open.length > 0 ? 'Queue' : 'Send'}
          </Button>
        </div>
      </div>
    </div>
  );
}
