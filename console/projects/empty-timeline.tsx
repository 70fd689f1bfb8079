import { Clapperboard, Film } from 'lucide-react';
import { Link } from 'wouter';
import { uploadAll } from '../data/files.ts';
import { write } from '../data/mutations.ts';
import { projectPath } from '../data/paths.ts';
import { useApi } from '../data/queries.ts';
import { UploadButton } from '../ui/button.tsx';
import { EmptyState } from '../ui/states.tsx';
import { add } from './edits.ts';
import type { Draft } from './use-draft.ts';

/** A film is saved as a new project, so the empty project that it was requested from links to it. */
export function EmptyTimeline({ draft }: { draft: Draft }) {
  const { project } = draft;
  const run = useApi('listRuns', { project, status: 'completed', limit: 1 }).data?.[0]?.id ?? '';
  const made = useApi('getRun', { run }, { enabled: Boolean(run), immutable: true }).data?.projects[0];
  async function append(files: File[]) {
    const media = (await uploadAll(files)).map(({ id }) => id);
    // It may be unsaved edits that emptied the timeline.
    await (draft.steps.length > 0 ? draft.edit(...media.map(add)) : write('putProject', { project, media }));
  }
  const actions = (
    <div className="row">
      {made && (
        <Link className="button" data-tone="primary" href={projectPath(made)}>
          <Clapperboard /> Open it
        </Link>
      )}
      <UploadButton action={append}>Add footage</UploadButton>
    </div>
  );
  return (
    <EmptyState icon={Film} title={made ? `“${made}” is ready` : 'The timeline is empty'} actions={actions}>
      {made
        ? 'It has a project of its own, where you can play and edit it. This timeline is still empty.'
        : 'Add your own clips, or ask the agent to make something.'}
    </EmptyState>
  );
}
