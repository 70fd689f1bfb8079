import { GitFork, History } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import { call } from '../../client/http.ts';
import { runPath } from '../data/paths.ts';
import { RunBody } from '../runs/run-body.tsx';
import { useRun } from '../runs/use-run.ts';
import { Action, Button } from '../ui/button.tsx';
import { FormButton } from '../ui/dialog.tsx';
import { Facts } from '../ui/facts.tsx';
import { Loaded } from '../ui/states.tsx';
import { Status } from '../ui/status.tsx';
import { type Conversation, openConversation, type Turn } from './conversation.ts';

const AT_A_TIME = 8;

const TurnTools = ({ conversation, turn }: { conversation: string; turn: number }) => (
  <span className="turn-tools">
    <Action
      tone="quiet"
      icon={GitFork}
      needs="editor"
      hint="Fork from here, on a copy of the project"
      act={async () => openConversation(await call('forkConversation', { conversation, turn }))}
    />
    <FormButton
      button={{ tone: 'quiet', icon: History, hint: 'Reset to here' }}
      needs="editor"
      title={`Reset to turn ${turn}`}
      submit="Reset"
      act={() => call('resetConversation', { conversation, turn })}
    >
      <p>
        The timeline goes back to how this turn left it, as a new revision. Later turns are set aside, and nothing is
        lost.
      </p>
    </FormButton>
  </span>
);

function Exchange({ conversation, turn }: { conversation: Conversation; turn: Turn }) {
  return (
    <Loaded query={useRun(turn.run)}>
      {(run) => {
        // A fork shares earlier turns with the original, and their buttons would change that project, not this one.
        const inherited = run.project !== conversation.project;
        return (
          <article className="turn">
            {[...new Set([turn.request, ...turn.remarks])].map((said) => (
              <p key={said} className="request prose">
                {said}
              </p>
            ))}
            <div className="spread">
              <span className="row nowrap">
                <Link href={runPath(run.id)} className="plain" title="Open the run">
                  <Status of={run.waiting?.reason === 'turn' ? 'queued' : run.status} />
                </Link>
                {turn.setAside && <span className="tag">Set aside</span>}
                {inherited && <small className="cut">in {run.project}</small>}
              </span>
              {run.endedAt && <TurnTools conversation={conversation.id} turn={turn.number} />}
            </div>
            {inherited || turn.setAside ? (
              <p className="muted">{turn.summary}</p>
            ) : (
              // What is started from a turn is the next turn, so there is nowhere to go.
              <RunBody run={run} onStart={() => {}} />
            )}
          </article>
        );
      }}
    </Loaded>
  );
}

export function Turns({ conversation }: { conversation: Conversation }) {
  const { turns, handoff } = conversation;
  const [shown, setShown] = useState(AT_A_TIME);
  return (
    <div className="panel-scroll turns">
      <div>
        {handoff && (
          <section className="card stack" aria-label="Hand-off note">
            <strong className="eyebrow">Handed off</strong>
            <Facts
              of={{ Goal: handoff.goal, Decisions: handoff.decisions.join('\n'), Left: handoff.left.join('\n') }}
            />
          </section>
        )}
        {turns.length > shown && <Button onClick={() => setShown(shown + AT_A_TIME)}>Show earlier turns</Button>}
        {turns.slice(-shown).map((turn) => (
          <Exchange key={turn.run} conversation={conversation} turn={turn} />
        ))}
      </div>
    </div>
  );
}
