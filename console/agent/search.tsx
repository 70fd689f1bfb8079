import { use, useState } from 'react';
import { Link } from 'wouter';
import { projectPath } from '../data/paths.ts';
import { useRead } from '../data/read.ts';
import { Finder } from '../ui/finder.tsx';
import { Closing } from '../ui/form.tsx';
import { Loaded } from '../ui/states.tsx';
import { Status } from '../ui/status.tsx';

export function ConversationSearch() {
  const close = use(Closing);
  const [words, setWords] = useState('');
  const query = useRead('searchConversations', { words, limit: 12 }, { enabled: Boolean(words), keep: true });
  return (
    <Finder placeholder="Words from any conversation" onType={setWords}>
      {words && (
        <Loaded query={query} empty={<p className="muted">No turn has those words.</p>}>
          {(turns) =>
            turns.map(({ conversation, number, project, request, status }) => (
              <Link
                key={`${conversation} ${number}`}
                className="place"
                data-row
                href={projectPath(project, { conversation })}
                onClick={close}
              >
                <Status of={status} bare /> <span className="cut">{request}</span>{' '}
                <small className="cut">{project}</small>
              </Link>
            ))
          }
        </Loaded>
      )}
    </Finder>
  );
}
