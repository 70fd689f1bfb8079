import { useState } from 'react';
import { Link } from 'wouter';
import { call } from '../../client/http.ts';
import { runPath } from '../data/paths.ts';
import { useRead } from '../data/read.ts';
import { Action, Button } from '../ui/button.tsx';
import { unbroken } from '../ui/format.ts';
import { Loaded } from '../ui/states.tsx';
import { When } from '../ui/time.tsx';

const AT_A_TIME = 50;

export function History({ project, head }: { project: string; head: number }) {
  const query = useRead('getHistory', { project }, { version: head, keep: true, fixed: true });
  const [shown, setShown] = useState(AT_A_TIME);
  return (
    <div className="panel-scroll">
      <Loaded query={query}>
        {(history) => (
          <>
            <ol className="list" aria-label="Revisions">
              {history
                .slice(-shown)
                .reverse()
                .map(({ revision, summary, undoes, author, run, at }) => (
                  <li key={revision}>
                    <span className="tag">{revision}</span>
                    <div>
                      <p className="clamp">{undoes ? 'Undo a run' : unbroken(summary)}</p>
                      <small>
                        {author} · <When at={at} />{' '}
                        {run && (
                          <>
                            · <Link href={runPath(run)}>See the run</Link>
                          </>
                        )}
                      </small>
                    </div>
                    {revision === head ? (
                      <small>Current</small>
                    ) : (
                      <Action
                        needs="editor"
                        hint={`Restore revision ${revision}`}
                        act={() => call('restoreRevision', { project, revision })}
                      >
                        Restore
                      </Action>
                    )}
                  </li>
                ))}
            </ol>
            {history.length > shown && <Button onClick={() => setShown(shown + AT_A_TIME)}>Show earlier</Button>}
          </>
        )}
      </Loaded>
    </div>
  );
}
