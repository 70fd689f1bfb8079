import { Sparkles } from 'lucide-react';
import { useRef } from 'react';
import { useSearchParams } from 'wouter';
import { write } from '../data/mutations.ts';
import { useApi } from '../data/queries.ts';
import type { Draft } from '../projects/use-draft.ts';
import { EmptyState, QueryView } from '../ui/states.tsx';
import { Composer } from './composer.tsx';
import { openConversation } from './conversation.ts';
import { ConversationBar } from './conversation-bar.tsx';
import { Turns } from './turns.tsx';

const Welcome = () => (
  <div className="panel-scroll">
    <EmptyState icon={Sparkles} title="Say what you want">
      You get a rehearsed, priced plan first. Nothing is cut or bought until it is approved.
    </EmptyState>
  </div>
);

export function AgentPanel({ draft }: { draft: Draft }) {
  const { project } = draft;
  const chosen = useSearchParams()[0].get('conversation');
  const all = useApi('listConversations', { project }, { live: true });
  const id = chosen ?? all.data?.[0]?.id;
  const current = useApi('getConversation', { conversation: id ?? '' }, { enabled: Boolean(id), live: true });
  const starting = useRef<Promise<{ id: string }>>(undefined);
  async function start() {
    const started = write('startConversation', { project });
    starting.current = started;
    openConversation(await started.finally(() => (starting.current = undefined)));
  }
  return (
    <>
      <ConversationBar project={project} all={all.data ?? []} current={current.data} onStart={start} />
      {id ? (
        <QueryView query={current}>
          {(conversation) =>
            conversation.turns.length || conversation.handoff ? (
              <Turns key={id} conversation={conversation} />
            ) : (
              <Welcome />
            )
          }
        </QueryView>
      ) : (
        <QueryView query={all}>{() => <Welcome />}</QueryView>
      )}
      <Composer draft={draft} conversation={id} starting={starting} turns={current.data?.turns ?? []} />
    </>
  );
}
