import { Sparkles } from 'lucide-react';
import { useSearchParams } from 'wouter';
import { IDLE_MS, useRead, WATCH_MS } from '../data/read.ts';
import type { Draft } from '../projects/draft.ts';
import { Empty, Loaded } from '../ui/states.tsx';
import { Composer } from './composer.tsx';
import { ConversationBar } from './conversation-bar.tsx';
import { Turns } from './turns.tsx';

const Welcome = () => (
  <div className="panel-scroll">
    <Empty icon={Sparkles} title="Say what you want">
      You get a rehearsed, priced plan first. Nothing is cut or bought until it is approved.
    </Empty>
  </div>
);

export function AgentPanel({ draft }: { draft: Draft }) {
  const { project, head } = draft;
  const chosen = useSearchParams()[0].get('conversation');
  const all = useRead('listConversations', { project }, { every: IDLE_MS });
  const id = chosen ?? all.data?.[0]?.id;
  const current = useRead('getConversation', { conversation: id ?? '' }, { enabled: Boolean(id), every: WATCH_MS });
  return (
    <>
      <ConversationBar project={project} all={all.data ?? []} current={current.data} />
      {id ? (
        <Loaded query={current}>
          {(conversation) =>
            conversation.turns.length || conversation.handoff ? (
              <Turns key={id} conversation={conversation} />
            ) : (
              <Welcome />
            )
          }
        </Loaded>
      ) : (
        <Loaded query={all}>{() => <Welcome />}</Loaded>
      )}
      <Composer
        project={project}
        revision={head}
        empty={draft.query.data?.seconds === 0}
        unsaved={draft.steps.length > 0}
        conversation={id}
        turns={current.data?.turns ?? []}
      />
    </>
  );
}
