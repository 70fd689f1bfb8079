import { Undo2 } from 'lucide-react';
import { createContext, use } from 'react';
import { write } from '../data/mutations.ts';
import { useApi } from '../data/queries.ts';
import type { Run } from '../data/types.ts';
import { ActionButton, Chip } from '../ui/button.tsx';

const KINDS = ['added', 'removed', 'trimmed', 'changed', 'moved'] as const;

/** Selects items on the timeline. Undefined on pages that show none. */
export const SelectItemsContext = createContext<((ids: string[]) => void) | undefined>(undefined);

/** What a run did to its project, and Undo for as long as nobody else has saved. */
export function Changes({ run }: { run: Run }) {
  const { project } = run;
  const select = use(SelectItemsContext);
  const head = useApi('getProjectHead', { project }).data?.revision;
  const version = Math.max(head ?? 0, ...run.revisions);
  const history = useApi('getHistory', { project }, { version, keepPrevious: true, immutable: true }).data ?? [];
  const own = history.filter((revision) => revision.run === run.id);
  const [first] = own;
  if (!first) return null;

  const since = history.find(({ revision, run: by }) => revision > first.revision && by !== run.id);
  const undone = since?.undoes === run.id;
  const undo = () => write('undoRun', { run: run.id });
  return (
    <section className="card changes space-between" aria-label="Changes">
      <div className="row">
        <small>Revision {own.map(({ revision }) => revision).join(', ')}</small>
        {KINDS.map((kind) => {
          const ids = [...new Set(own.flatMap(({ diff }) => diff[kind]))];
          if (ids.length === 0) return null;
          const text = `${ids.length} ${kind}`;
          return select && kind !== 'removed' && !undone ? (
            <Chip key={kind} data-mark={kind} title="Select on the timeline" onClick={() => select(ids)}>
              {text}
            </Chip>
          ) : (
            <span key={kind} className="chip" data-mark={kind}>
              {text}
            </span>
          );
        })}
      </div>
      {since ? (
        <small title={undone ? undefined : `${since.author} saved revision ${since.revision}. Restore from History.`}>
          {undone ? 'Undone' : 'Edited since'}
        </small>
      ) : (
        <ActionButton icon={Undo2} needs="editor" disabled={!run.endedAt} action={undo}>
          Undo
        </ActionButton>
      )}
    </section>
  );
}
