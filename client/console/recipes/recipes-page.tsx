import { Plus, ScrollText } from 'lucide-react';
import { navigate } from 'wouter/use-browser-location';
import { call } from '../../http/client.ts';
import { recipePath } from '../data/paths.ts';
import { useRead } from '../data/read.ts';
import type { Recipe } from '../data/types.ts';
import type { ButtonProps } from '../ui/button.tsx';
import { FormButton } from '../ui/dialog.tsx';
import { Area } from '../ui/form.tsx';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';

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

export const WriteRecipe = ({ button, yaml }: { button: ButtonProps; yaml: string }) => (
  <FormButton
    button={button}
    needs="editor"
    title="Write a recipe"
    wide
    submit="Save"
    act={async (values) => navigate(recipePath((await call('addRecipe', { yaml: `${values.text('yaml')}\n` })).name))}
  >
    <Area
      label="YAML"
      name="yaml"
      className="code"
      rows={16}
      spellCheck={false}
      defaultValue={yaml}
      help="Under a name that exists, it is a new version."
    />
  </FormButton>
);

export function RecipesPage() {
  const none = (
    <Empty icon={ScrollText} title="No recipes yet">
      Save a finished run as a recipe to make it again with new words, once or on a schedule.
    </Empty>
  );
  return (
    <Page
      title="Recipes"
      actions={<WriteRecipe button={{ tone: 'primary', icon: Plus, children: 'New recipe' }} yaml={EXAMPLE} />}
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
