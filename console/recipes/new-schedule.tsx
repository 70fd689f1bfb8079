import { CalendarPlus } from 'lucide-react';
import { useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { write } from '../data/mutations.ts';
import { schedulePath } from '../data/paths.ts';
import type { Recipe } from '../data/types.ts';
import { FormButton } from '../ui/dialog.tsx';
import { Select } from '../ui/fields.tsx';
import type { FormValues } from '../ui/form.tsx';
import { ScheduleFields, scheduleInput } from './schedule-fields.tsx';
import { FeedField, RowsField, recipeInput, SlotFields } from './slots.tsx';

const TAKING = { row: 'The next unused row', all: 'Every new or changed row' };

export function NewSchedule({ recipes }: { recipes: Recipe[] }) {
  const [chosen, choose] = useState('');
  const recipe = recipes.find(({ name }) => name === chosen) ?? recipes[0];
  if (!recipe) return null;
  const create = async (values: FormValues) => {
    const what = { ...(await recipeInput(values, recipe)), each: values.text('each') as keyof typeof TAKING };
    navigate(schedulePath((await write('createSchedule', { ...what, ...scheduleInput(values) })).id));
  };
  return (
    <FormButton
      button={{ tone: 'primary', icon: CalendarPlus, children: 'New schedule' }}
      needs="approver"
      title="New schedule"
      wide
      submit="Create and approve its budget"
      action={create}
    >
      <Select
        label="Recipe"
        options={Object.fromEntries(recipes.map(({ name }) => [name, name]))}
        value={recipe.name}
        onChange={({ target }) => choose(target.value)}
      />
      <SlotFields key={recipe.name} recipe={recipe} />
      <RowsField help="Optional: a column for each slot." />
      <FeedField />
      <Select label="Each time, make" name="each" options={TAKING} />
      <ScheduleFields />
    </FormButton>
  );
}
