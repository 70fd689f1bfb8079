import { useState } from 'react';
import { Link } from 'wouter';
import { write } from '../data/mutations.ts';
import { runPath } from '../data/paths.ts';
import { useApi } from '../data/queries.ts';
import { ActionButton, Button } from '../ui/button.tsx';
import { keepUnitsTogether } from '../ui/format.ts';
import { RelativeTime } from '../ui/relative-time.tsx';
import { QueryView } from '../ui/states.tsx';

const PAGE_SIZE = 50;

export function History({ project, head }: { project: string; head: number }) {
  const query = useApi('getHistory', { project }, { version: head, keepPrevious: true, immutable: true });
  const [shown, setShown] = useState(PAGE_SIZE);
  return (
    <div className="panel-scroll">
      <QueryView query={query}>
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
                      <p className="clamp">{undoes ? 'Undo a run' : keepUnitsTogether(summary)}</p>
                      <small>
                        {author} · <RelativeTime at={at} />{' '}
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
                      <ActionButton
                        needs="editor"
                        label={`Restore revision ${revision}`}
                        action={() => write('restoreRevision', { project, revision })}
                      >
                        Restore
                      </ActionButton>
                    )}
                  </li>
                ))}
            </ol>
            {history.length > shown && <Button onClick={() => setShown(shown + PAGE_SIZE)}>Show earlier</Button>}
          </>
        )}
      </QueryView>
    </div>
  );
}
