import { CalendarPlus } from 'lucide-react';
import { useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { call } from '../../client/http.ts';
import { schedulePath } from '../data/paths.ts';
import type { Recipe } from '../data/types.ts';
import { FormButton } from '../ui/dialog.tsx';
import { Select } from '../ui/fields.tsx';
import type { Values } from '../ui/form.tsx';
import { choiceIn, RowsField, SlotFields } from './slots.tsx';
import { TermsFields, termsIn } from './terms.tsx';

export function NewSchedule({ recipes }: { recipes: Recipe[] }) {
  const [chosen, choose] = useState('');
  const recipe = recipes.find(({ name }) => name === chosen) ?? recipes[0];
  if (!recipe) return null;
  const create = async (values: Values) => {
    const what = await choiceIn(values, recipe);
    navigate(schedulePath((await call('createSchedule', { ...what, ...termsIn(values) })).id));
  };
  return (
    <FormButton
      button={{ tone: 'primary', icon: CalendarPlus, children: 'New schedule' }}
      needs="approver"
      title="New schedule"
      wide
      submit="Create and approve its budget"
      act={create}
    >
      <Select
        label="Recipe"
        of={Object.fromEntries(recipes.map(({ name }) => [name, name]))}
        value={recipe.name}
        onChange={({ target }) => choose(target.value)}
      />
      <SlotFields key={recipe.name} recipe={recipe} />
      <RowsField help="Optional: a column for each slot. Each run takes the next unused row." />
      <TermsFields />
    </FormButton>
  );
}
