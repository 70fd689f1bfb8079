import { Pencil } from 'lucide-react';
import { call } from '../../client/http.ts';
import { openRun } from '../data/paths.ts';
import { useRead } from '../data/read.ts';
import type { Recipe } from '../data/types.ts';
import { Field } from '../ui/fields.tsx';
import { Form, type Values } from '../ui/form.tsx';
import { Page, Section } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { NewSchedule } from './new-schedule.tsx';
import { choiceIn, RowsField, SlotFields } from './slots.tsx';
import { WriteRecipe } from './write-recipe.tsx';

async function start(recipe: Recipe, values: Values) {
  openRun(
    await call('startRun', { ...(await choiceIn(values, recipe)), project: values.optional('project'), mode: 'plan' }),
  );
}

export function RecipePage({ name }: { name: string }) {
  const query = useRead('getRecipe', { recipe: name });
  const { data } = query;
  const actions = data && (
    <>
      <WriteRecipe button={{ icon: Pencil, children: 'Edit' }} yaml={data.yaml} />
      <NewSchedule recipes={[data]} />
    </>
  );
  return (
    <Page
      title={name}
      under={['/recipes', 'Recipes']}
      layout="padded"
      beside={data && <span className="tag">Version {data.version}</span>}
      actions={actions}
    >
      <Loaded query={query}>
        {(recipe) => (
          <div className="halves">
            <Section title="Run it" about={recipe.description ?? 'You approve the price before anything is bought.'}>
              <Form submit="Plan a run" needs="editor" act={(values) => start(recipe, values)}>
                <SlotFields recipe={recipe} />
                <Field label="Project" name="project" placeholder="A new one" />
                <RowsField help="Optional: a column for each slot. It runs once for each row, under one approval." />
              </Form>
            </Section>
            <Section title="Definition" about={recipe.tools.join(' → ')}>
              <pre className="card code">{recipe.yaml}</pre>
            </Section>
          </div>
        )}
      </Loaded>
    </Page>
  );
}
