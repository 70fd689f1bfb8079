import { Clapperboard, Plus } from 'lucide-react';
import { navigate } from 'wouter/use-browser-location';
import { write } from '../data/mutations.ts';
import { projectPath } from '../data/paths.ts';
import { type RowOf, usePagedApi } from '../data/queries.ts';
import { FormButton } from '../ui/dialog.tsx';
import { Field } from '../ui/fields.tsx';
import type { FormValues } from '../ui/form.tsx';
import { Page } from '../ui/page.tsx';
import { RelativeTime } from '../ui/relative-time.tsx';
import { EmptyState } from '../ui/states.tsx';
import { type Column, QueryTable } from '../ui/table.tsx';

const COLUMNS: Column<RowOf<'listProjects'>>[] = [
  {
    name: 'Project',
    cell: ({ name }) => (
      <>
        <Clapperboard className="muted" /> <span className="truncate">{name}</span>
      </>
    ),
  },
  { name: 'Revision', width: 100, numeric: true, cell: ({ revision }) => revision },
  { name: 'Saved', width: 110, numeric: true, cell: ({ savedAt }) => <RelativeTime at={savedAt} /> },
];

const create = async (values: FormValues) =>
  navigate(projectPath((await write('putProject', { project: values.text('name'), onlyIfNew: true })).name));

export function ProjectsPage() {
  const pages = usePagedApi('listProjects', {}, 'name');
  const addButton = (
    <FormButton
      button={{ tone: 'primary', icon: Plus, children: 'New project' }}
      needs="editor"
      title="New project"
      submit="Create"
      action={create}
    >
      <Field label="Name" name="name" required />
    </FormButton>
  );
  const emptyState = (
    <EmptyState icon={Clapperboard} title="No projects yet">
      A project is a timeline and a conversation about it. Create one, add footage and say what you want.
    </EmptyState>
  );
  return (
    <Page title="Projects" actions={addButton}>
      <QueryTable
        name="Projects"
        {...pages}
        empty={emptyState}
        columns={COLUMNS}
        getKey={({ name }) => name}
        getPath={({ name }) => projectPath(name)}
      />
    </Page>
  );
}
