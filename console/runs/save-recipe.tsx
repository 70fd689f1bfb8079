import { ScrollText } from 'lucide-react';
import { navigate } from 'wouter/use-browser-location';
import { write } from '../data/mutations.ts';
import { recipePath } from '../data/paths.ts';
import { FormButton } from '../ui/dialog.tsx';
import { Field } from '../ui/fields.tsx';
import type { FormValues } from '../ui/form.tsx';
import { toast } from '../ui/toasts.tsx';

export function SaveRecipe({ run }: { run: string }) {
  async function save(values: FormValues) {
    const { name, skipped } = await write('saveRecipe', { run, name: values.text('name'), onlyIfNew: true });
    if (skipped.length > 0) toast(`Saved, without: ${skipped.join(' ')}`);
    navigate(recipePath(name));
  }
  return (
    <FormButton
      button={{ tone: 'quiet', icon: ScrollText, children: 'Save as recipe' }}
      needs="editor"
      title="Save as a recipe"
      submit="Save"
      action={save}
    >
      <Field
        label="Name"
        name="name"
        required
        help="Prompts and titles become slots. Steps tied to this project’s clips are left out."
      />
    </FormButton>
  );
}
