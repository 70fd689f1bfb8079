import { GitFork, History } from 'lucide-react';
import { Fragment, type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { call } from '../../http/client.ts';

import { useKept } from '../data/kept.ts';
import { runPath } from '../data/paths.ts';
import type { Run } from '../data/types.ts';
import { RunBody } from '../run/run-body.tsx';
import { useRun } from '../run/use-run.ts';
import { Action, Button } from '../ui/button.tsx';
import { FormButton } from '../ui/dialog.tsx';
import { Facts } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { Status } from '../ui/status.tsx';
import { type Conversation, openConversation } from './conversation.ts';

const AT_A_TIME = 8;

function Exchange({
  id,
  setAside,
  onStart,
  children,
}: {
  id: string;
  setAside?: boolean;
  onStart(run: Run): void;
  children?: ReactNode;
}) {
  const query = useRun(id);
  return (
    <Loaded query={query}>
      {(run) => (
        <article className="turn">
          <p className="request prose">{run.request}</p>
          <div className="spread">
            <span className="row">
              <Link href={runPath(id)} className="plain" title="Open the run">
                <Status of={run.status} />
              </Link>
              {setAside && <span className="tag">Set aside</span>}
            </span>
            {run.endedAt && <span className="turn-tools">{children}</span>}
          </div>
          <RunBody run={run} onStart={onStart} />
        </article>
      )}
    </Loaded>
  );
}

export function Turns({ conversation: { id: conversation, turns, handoff } }: { conversation: Conversation }) {
  const [shown, setShown] = useState(AT_A_TIME);
  // A retry or a new take may be no turn of its own, and is shown after the turn that was last when it began.
  const [asides, setAsides] = useKept<{ run: string; after: number }[]>(`asides ${conversation}`, []);
  const onStart = ({ id }: Run) =>
    setAsides([...asides.filter(({ run }) => run !== id), { run: id, after: turns.at(-1)?.number ?? 0 }]);
  const asidesAfter = (turn: number) =>
    asides.filter(({ run, after }) => after === turn && !turns.some((each) => each.run === run));
  return (
    <div className="panel-scroll turns">
      <div>
        {handoff && (
          <div className="card">
            <Facts
              of={{ Goal: handoff.goal, Decisions: handoff.decisions.join('\n'), Left: handoff.left.join('\n') }}
            />
          </div>
        )}
        {turns.length > shown && <Button onClick={() => setShown(shown + AT_A_TIME)}>Show earlier turns</Button>}
        {turns.slice(-shown).map(({ run, number: turn, setAside }) => (
          <Fragment key={run}>
            <Exchange id={run} setAside={setAside} onStart={onStart}>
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
                  The timeline goes back to how this turn left it, as a new revision. Later turns are set aside, and
                  nothing is lost.
                </p>
              </FormButton>
            </Exchange>
            {asidesAfter(turn).map((aside) => (
              <Exchange key={aside.run} id={aside.run} onStart={onStart} />
            ))}
          </Fragment>
        ))}
      </div>
    </div>
  );
}
