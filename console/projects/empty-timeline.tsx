import { Clapperboard, Film } from 'lucide-react';
import { Link } from 'wouter';
import { uploadAll } from '../data/files.ts';
import { write } from '../data/mutations.ts';
import { projectPath } from '../data/paths.ts';
import { useApi } from '../data/queries.ts';
import { UploadButton } from '../ui/button.tsx';
import { EmptyState } from '../ui/states.tsx';

/** A film is saved as a new project, so the empty project that it was requested from links to it. */
export function EmptyTimeline({ project }: { project: string }) {
  const run = useApi('listRuns', { project, status: 'completed', limit: 1 }).data?.[0]?.id ?? '';
  const made = useApi('getRun', { run }, { enabled: Boolean(run), immutable: true }).data?.projects[0];
  const append = async (files: File[]) =>
    write('putProject', { project, media: (await uploadAll(files)).map(({ id }) => id) });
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
