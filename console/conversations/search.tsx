import { use, useState } from 'react';
import { Link } from 'wouter';
import { projectPath } from '../data/paths.ts';
import { useApi } from '../data/queries.ts';
import { CloseDialogContext } from '../ui/form.tsx';
import { SearchList } from '../ui/search-list.tsx';
import { QueryView } from '../ui/states.tsx';
import { StatusName } from '../ui/status.tsx';

export function ConversationSearch() {
  const close = use(CloseDialogContext);
  const [words, setWords] = useState('');
  const query = useApi('searchConversations', { words, limit: 12 }, { enabled: Boolean(words), keepPrevious: true });
  return (
    <SearchList placeholder="Words from any conversation" onType={setWords}>
      {words && (
        <QueryView query={query} empty={<p className="muted">No turn has those words.</p>}>
          {(turns) =>
            turns.map(({ conversation, number, project, request, status }) => (
              <Link
                key={`${conversation} ${number}`}
                className="nav-link"
                data-row
                href={projectPath(project, { conversation })}
                onClick={close}
              >
                <StatusName status={status} name={request} /> <small className="truncate">{project}</small>
              </Link>
            ))
          }
        </QueryView>
      )}
    </SearchList>
  );
}
