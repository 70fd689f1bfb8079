import { useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import type { InputOf } from '../../client/http.ts';
import { write } from '../data/mutations.ts';
import { recipePath } from '../data/paths.ts';
import type { ButtonProps } from '../ui/button.tsx';
import { DialogButton } from '../ui/dialog.tsx';
import { TextArea } from '../ui/fields.tsx';
import { Form } from '../ui/form.tsx';

export const saveRecipe = async (yaml: string, guard: Pick<InputOf<'addRecipe'>, 'base' | 'onlyIfNew'> = {}) =>
  navigate(recipePath((await write('addRecipe', { yaml: `${yaml}\n`, ...guard })).name));

interface RecipeFormProps {
  yaml: string;
  /** The recipe that is being edited, at its newest version. */
  base?: InputOf<'addRecipe'>['base'];
}

function RecipeForm(props: RecipeFormProps) {
  // The page may learn of a newer version while this one is being edited.
  const [{ yaml, base }] = useState(props);
  const guard = base ? { base: { name: base.name, version: base.version } } : { onlyIfNew: true };
  return (
    <Form submit="Save" action={(values) => saveRecipe(values.text('yaml'), guard)}>
      <TextArea
        label="YAML"
        name="yaml"
        className="code"
        rows={16}
        spellCheck={false}
        defaultValue={yaml}
        help={base && 'It is saved as a new version or, under another name, as a new recipe.'}
      />
    </Form>
  );
}

export const RecipeEditor = ({ button, ...form }: { button: ButtonProps } & RecipeFormProps) => (
  <DialogButton button={{ ...button, needs: 'editor' }} title="Write a recipe" wide>
    <RecipeForm {...form} />
  </DialogButton>
);
