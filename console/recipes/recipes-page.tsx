import { Plus, ScrollText, Upload } from 'lucide-react';
import { textOf } from '../data/files.ts';
import { recipePath } from '../data/paths.ts';
import { useRead } from '../data/read.ts';
import type { Recipe } from '../data/types.ts';
import { FileAction } from '../ui/button.tsx';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { saveRecipe, WriteRecipe } from './write-recipe.tsx';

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
  { name: 'Slots', minor: true, cell: ({ slots }) => slots.map(({ name }) => name).join(', ') || '–' },
  { name: 'Steps', width: 72, figure: true, cell: ({ tools }) => tools.length },
  { name: 'Version', width: 88, figure: true, cell: ({ version }) => version },
];

async function addRecipes(files: File[]) {
  for (const file of files) await saveRecipe(await textOf(file));
}

export function RecipesPage() {
  const none = (
    <Empty icon={ScrollText} title="No recipes yet">
      Save a finished run as a recipe to make it again with new words, once or on a schedule.
    </Empty>
  );
  return (
    <Page
      title="Recipes"
      actions={
        <>
          <FileAction icon={Upload} accept=".yaml,.yml" act={addRecipes}>
            Upload
          </FileAction>
          <WriteRecipe button={{ tone: 'primary', icon: Plus, children: 'New recipe' }} yaml={EXAMPLE} />
        </>
      }
    >
      <Loaded query={useRead('listRecipes', {})} empty={none}>
        {(rows) => (
          <Table
            name="Recipes"
            rows={rows}
            columns={COLUMNS}
            keyOf={({ name }) => name}
            pathOf={({ name }) => recipePath(name)}
          />
        )}
      </Loaded>
    </Page>
  );
}
