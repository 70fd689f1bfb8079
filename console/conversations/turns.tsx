import { GitFork, History } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import { write } from '../data/mutations.ts';
import { runPath } from '../data/paths.ts';
import { RunBody } from '../runs/run-body.tsx';
import { useRun } from '../runs/use-run.ts';
import { ActionButton, Button } from '../ui/button.tsx';
import { DescriptionList } from '../ui/description-list.tsx';
import { FormButton } from '../ui/dialog.tsx';
import { QueryView } from '../ui/states.tsx';
import { Status } from '../ui/status.tsx';
import { type Conversation, openConversation, type Turn } from './conversation.ts';

const PAGE_SIZE = 8;

const TurnTools = ({ conversation, turn }: { conversation: string; turn: number }) => (
  <span className="turn-tools flex-row">
    <ActionButton
      tone="quiet"
      icon={GitFork}
      needs="editor"
      label="Fork from here, on a copy of the project"
      action={async () => openConversation(await write('forkConversation', { conversation, turn }))}
    />
    <FormButton
      button={{ tone: 'quiet', icon: History, label: 'Reset to here' }}
      needs="editor"
      title={`Reset to turn ${turn}`}
      submit="Reset"
      action={() => write('resetConversation', { conversation, turn })}
    >
      <p>
        The timeline goes back to how this turn left it, as a new revision. Later turns are set aside, and nothing is
        lost.
      </p>
    </FormButton>
  </span>
);

const TurnView = ({ conversation, turn }: { conversation: Conversation; turn: Turn }) => (
  <QueryView query={useRun(turn.run)}>
    {(run) => {
      // A fork shares earlier turns with the original, and their buttons would change that project, not this one.
      const inherited = run.project !== conversation.project;
      return (
        <article className="turn flex-column">
          {[...new Set([turn.request, ...turn.remarks])].map((message) => (
            <p key={message} className="request prose">
              {message}
            </p>
          ))}
          <div className="space-between">
            <span className="row nowrap">
              <Link href={runPath(run.id)} className="plain" title="Open the run">
                <Status status={run.waiting?.reason === 'turn' ? 'queued' : run.status} />
              </Link>
              {turn.setAside && <span className="tag">Set aside</span>}
              {inherited && <small className="truncate">in {run.project}</small>}
            </span>
            {run.endedAt && <TurnTools conversation={conversation.id} turn={turn.number} />}
          </div>
          {inherited || turn.setAside ? (
            <p className="muted">{turn.summary}</p>
          ) : (
            // A retry appears as the next turn, so the page does not navigate to it.
            <RunBody run={run} onStart={() => {}} />
          )}
        </article>
      );
    }}
  </QueryView>
);

export function Turns({ conversation }: { conversation: Conversation }) {
  const { turns, handoff } = conversation;
  const [shown, setShown] = useState(PAGE_SIZE);
  return (
    <div className="panel-scroll turns">
      <div className="flex-column">
        {handoff && (
          <section className="card stack" aria-label="Hand-off note">
            <strong className="small">Handed off</strong>
            <DescriptionList
              items={{ Goal: handoff.goal, Decisions: handoff.decisions.join('\n'), Left: handoff.left.join('\n') }}
            />
          </section>
        )}
        {turns.length > shown && <Button onClick={() => setShown(shown + PAGE_SIZE)}>Show earlier turns</Button>}
        {turns.slice(-shown).map((turn) => (
          <TurnView key={turn.run} conversation={conversation} turn={turn} />
        ))}
      </div>
    </div>
  );
}
