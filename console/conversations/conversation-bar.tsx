import { Forward, Search, SquarePen } from 'lucide-react';
import type { OutputOf } from '../../client/http.ts';
import { write } from '../data/mutations.ts';
import { ActionButton } from '../ui/button.tsx';
import { DialogButton, FormButton } from '../ui/dialog.tsx';
import { Field, Picker } from '../ui/fields.tsx';
import { number } from '../ui/format.ts';
import { toast } from '../ui/toasts.tsx';
import { type Conversation, openConversation } from './conversation.ts';
import { ConversationSearch } from './search.tsx';

function ContextGauge({ conversation: { id, context } }: { conversation: Conversation }) {
  const { tokens, limit, compactedTurns } = context;
  const percent = Math.min(100, Math.round((100 * tokens) / limit));
  const gauge = (
    <>
      <i className="gauge" style={{ background: `conic-gradient(var(--good) ${percent}%, var(--line-strong) 0)` }} />{' '}
      {percent}%
    </>
  );
  return (
    <FormButton
      button={{ tone: 'quiet', label: `Context ${percent}% full`, children: gauge }}
      needs="editor"
      title="Context"
      submit="Compact now"
      action={() => write('compactConversation', { conversation: id }).then(() => toast('Compacted.'))}
    >
      <p>
        This conversation takes {number(tokens)} of its {number(limit)} tokens, with {number(compactedTurns)} of its
        turns compacted. Compacting tells the planner only the decisions so far. It happens by itself when the context
        fills.
      </p>
    </FormButton>
  );
}

interface BarProps {
  project: string;
  all: OutputOf<'listConversations'>;
  current?: Conversation;
  onStart(): Promise<unknown>;
}

export function ConversationBar({ project, all, current, onStart }: BarProps) {
  // A hand-off keeps the title of the conversation that it came from.
  const titleOf = ({ title, forkedFrom }: (typeof all)[number]) =>
    `${all.some(({ id }) => id === forkedFrom) ? 'Continued: ' : ''}${title || 'New conversation'}`;
  const titles = Object.fromEntries([...all, ...(current ? [current] : [])].map((each) => [each.id, titleOf(each)]));
  return (
    <div className="conversation-bar flex-row">
      {!current && <strong>New conversation</strong>}
      {current && (
        <>
          <Picker
            label="Conversation"
            options={titles}
            value={current.id}
            onChange={(id) => openConversation({ id, project })}
          />
          <ContextGauge conversation={current} />
          <FormButton
            button={{ tone: 'quiet', icon: Forward, label: 'Hand off' }}
            needs="editor"
            title="Hand off to a new conversation"
            submit="Hand off"
            action={async (values) =>
              openConversation(
                await write('handOffConversation', { conversation: current.id, goal: values.optional('goal') }),
              )
            }
          >
            <Field
              label="Goal"
              name="goal"
              maxLength={300}
              help="Optional. The decisions so far, and what is left, go along too."
            />
          </FormButton>
        </>
      )}
      <DialogButton
        button={{ tone: 'quiet', icon: Search, label: 'Search conversations' }}
        title="Search conversations"
        wide
      >
        <ConversationSearch />
      </DialogButton>
      <ActionButton
        tone="quiet"
        icon={SquarePen}
        label="New conversation"
        needs="editor"
        disabled={!current?.turns.length}
        action={onStart}
      />
    </div>
  );
}
