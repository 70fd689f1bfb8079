import { Clapperboard, Plus } from 'lucide-react';
import { navigate } from 'wouter/use-browser-location';
import { call } from '../../client/http.ts';
import { projectPath } from '../data/paths.ts';
import { IDLE_MS, type RowOf, usePages } from '../data/read.ts';
import { FormButton } from '../ui/dialog.tsx';
import { Field } from '../ui/fields.tsx';
import type { Values } from '../ui/form.tsx';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { When } from '../ui/time.tsx';

const COLUMNS: Column<RowOf<'listProjects'>>[] = [
  {
    name: 'Project',
    cell: ({ name }) => (
      <>
        <Clapperboard className="muted" /> <span className="cut">{name}</span>
      </>
    ),
  },
  { name: 'Revision', width: 100, figure: true, cell: ({ revision }) => revision },
  { name: 'Saved', width: 110, figure: true, cell: ({ savedAt }) => <When at={savedAt} /> },
];

const create = async (values: Values) =>
  navigate(projectPath((await call('putProject', { project: values.text('name') })).name));

export function ProjectsPage() {
  const { query, more } = usePages('listProjects', {}, 'name', IDLE_MS);
  const creator = (
    <FormButton
      button={{ tone: 'primary', icon: Plus, children: 'New project' }}
      needs="editor"
      title="New project"
      submit="Create"
      act={create}
    >
      <Field label="Name" name="name" required />
    </FormButton>
  );
  const none = (
    <Empty icon={Clapperboard} title="No projects yet">
      A project is a timeline and a conversation about it. Create one, add footage and say what you want.
    </Empty>
  );
  return (
    <Page title="Projects" actions={creator}>
      <Loaded query={query} empty={none}>
        {(rows) => (
          <Table
            name="Projects"
            {...{ rows, more }}
            columns={COLUMNS}
            keyOf={({ name }) => name}
            pathOf={({ name }) => projectPath(name)}
          />
        )}
      </Loaded>
    </Page>
  );
}
