import { BookOpen } from 'lucide-react';
import { count } from '../../domain/words.ts';
import { requireTextFileName } from '../../domain/workspaces/document-name.ts';
import { textOf } from '../data/files.ts';
import { write } from '../data/mutations.ts';
import { useApi } from '../data/queries.ts';
import { UploadButton } from '../ui/button.tsx';
import { SettingsList } from './settings-list.tsx';

async function addDocuments(files: File[]) {
  for (const { name } of files) requireTextFileName(name);
  const documents = await Promise.all(files.map(async (file) => ({ name: file.name, text: await textOf(file) })));
  const warnings = [];
  for (const document of documents) warnings.push((await write('putDocument', document)).warning ?? '');
  if (warnings.some(Boolean)) throw new Error(`Saved. ${warnings.join(' ')}`);
}

export const Documents = () => (
  <SettingsList
    title="Documents"
    about="Markdown or text. The passages that suit a request are given to the planner."
    actions={
      <UploadButton accept=".md,.markdown,.txt" action={addDocuments}>
        Upload
      </UploadButton>
    }
    query={useApi('listDocuments', {})}
    icon={BookOpen}
    emptyTitle="No documents yet"
    removal={{ verb: 'Delete', needs: 'editor', effect: 'Later plans will not see it.' }}
  >
    {({ name, characters, passages }) => ({
      key: name,
      title: name,
      detail: `${count(passages, 'passage')} · ${count(characters, 'character')}`,
      remove: { what: name, action: () => write('deleteDocument', { name }) },
    })}
  </SettingsList>
);
