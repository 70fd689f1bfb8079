import { navigate } from 'wouter/use-browser-location';
import { write } from '../data/mutations.ts';
import { recipePath } from '../data/paths.ts';
import type { ButtonProps } from '../ui/button.tsx';
import { FormButton } from '../ui/dialog.tsx';
import { TextArea } from '../ui/fields.tsx';

export const saveRecipe = async (yaml: string) =>
  navigate(recipePath((await write('addRecipe', { yaml: `${yaml}\n` })).name));

export const RecipeEditor = ({ button, yaml }: { button: ButtonProps; yaml: string }) => (
  <FormButton
    button={button}
    needs="editor"
    title="Write a recipe"
    wide
    submit="Save"
    action={(values) => saveRecipe(values.text('yaml'))}
  >
    <TextArea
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
