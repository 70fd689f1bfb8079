import { Plus, ScrollText } from 'lucide-react';
import { forEachFile, textOf } from '../data/files.ts';
import { recipePath } from '../data/paths.ts';
import { useApi } from '../data/queries.ts';
import type { Recipe } from '../data/types.ts';
import { UploadButton } from '../ui/button.tsx';
import { Page } from '../ui/page.tsx';
import { EmptyState } from '../ui/states.tsx';
import { type Column, QueryTable } from '../ui/table.tsx';
import { RecipeEditor, saveRecipe } from './recipe-editor.tsx';

const EXAMPLE = `name: daily picture
slots:
  subject:
    default: a harbour at dawn
steps:
  - tool: generate.image
    input:
      prompt: "{{subject}}"
`;

const COLUMNS: Column<Recipe>[] = [
  { name: 'Recipe', cell: ({ name }) => name },
  { name: 'Slots', desktopOnly: true, cell: ({ slots }) => slots.map(({ name }) => name).join(', ') || '–' },
  { name: 'Steps', width: 72, numeric: true, cell: ({ tools }) => tools.length },
  { name: 'Version', width: 88, numeric: true, cell: ({ version }) => version },
];

const addRecipes = (files: File[]) => forEachFile(files, async (file) => saveRecipe(await textOf(file)));

export function RecipesPage() {
  const emptyState = (
    <EmptyState icon={ScrollText} title="No recipes yet">
      Save a finished run as a recipe to make it again with new words, once or on a schedule.
    </EmptyState>
  );
  return (
    <Page
      title="Recipes"
      actions={
        <>
          <UploadButton accept=".yaml,.yml" action={addRecipes}>
            Upload
          </UploadButton>
          <RecipeEditor button={{ tone: 'primary', icon: Plus, children: 'New recipe' }} yaml={EXAMPLE} />
        </>
      }
    >
      <QueryTable
        name="Recipes"
        query={useApi('listRecipes', {})}
        empty={emptyState}
        columns={COLUMNS}
        getKey={({ name }) => name}
        getPath={({ name }) => recipePath(name)}
      />
    </Page>
  );
}
