import { CalendarPlus } from 'lucide-react';
import { useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { call } from '../../http/client.ts';
import { schedulePath } from '../data/paths.ts';
import type { Recipe, Schedule } from '../data/types.ts';
import { ConfirmStanding } from '../run/decision.tsx';
import { FormButton } from '../ui/dialog.tsx';
import { Field, Select, type Values } from '../ui/form.tsx';
import { RowsField, SlotFields, slotsIn } from './slots.tsx';

export function TermsFields({ schedule }: { schedule?: Schedule }) {
  const { cron, every, timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone, count } = schedule?.timing ?? {};
  return (
    <>
      <div className="pairs">
        <Field
          label="When"
          name="when"
          required
          defaultValue={cron ?? every ?? '0 9 * * *'}
          help="A cron, or an interval such as 6h."
        />
        <Field label="Time zone" name="timeZone" required defaultValue={timeZone} />
        <Field
          label="Credits a run, at most"
          name="budget"
          type="number"
          min={0}
          required
          defaultValue={schedule?.budget}
        />
        <Field
          label="Credits a month, at most"
          name="monthly"
          type="number"
          min={1}
          required
          defaultValue={schedule?.monthly}
        />
        <Field
          label="Stop after this many runs"
          name="count"
          type="number"
          min={1}
          placeholder="No limit"
          required={Boolean(count)}
          defaultValue={count}
        />
        <Field label="Stop at" name="until" type="datetime-local" />
      </div>
      <ConfirmStanding />
    </>
  );
}

export function termsIn(values: Values) {
  const [when, until] = [values.text('when'), values.optional('until')];
  return {
    ...(/^\d+ ?[a-z]+$/i.test(when) ? { every: when } : { cron: when }),
    timeZone: values.text('timeZone'),
    count: values.optionalNumber('count'),
    until: until && new Date(until).toISOString(),
    ...{ budget: values.number('budget'), monthly: values.number('monthly'), confirm: values.ticked('confirm') },
  };
}

export function NewSchedule({ recipes }: { recipes: Recipe[] }) {
  const [chosen, choose] = useState('');
  const recipe = recipes.find(({ name }) => name === chosen) ?? recipes[0];
  if (!recipe) return null;
  const create = async (values: Values) => {
    const what = {
      recipe: recipe.name,
      version: recipe.version,
      slots: slotsIn(values, recipe),
      rows: await values.fileText('rows'),
    };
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
