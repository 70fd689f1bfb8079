import { range } from 'd3-array';
import { Pencil } from 'lucide-react';
import { useSearchParams } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import { write } from '../data/mutations.ts';
import { openRun, recipePath } from '../data/paths.ts';
import { useApi } from '../data/queries.ts';
import type { Recipe } from '../data/types.ts';
import { Field, Picker } from '../ui/fields.tsx';
import { Form, type FormValues } from '../ui/form.tsx';
import { Page, Section } from '../ui/page.tsx';
import { QueryView } from '../ui/states.tsx';
import { NewSchedule } from './new-schedule.tsx';
import { RecipeEditor } from './recipe-editor.tsx';
import { FeedField, RowsField, recipeInput, SlotFields } from './slots.tsx';

async function start(recipe: Recipe, values: FormValues) {
  const input = { ...(await recipeInput(values, recipe)), project: values.optional('project') };
  openRun(await write('startRun', { ...input, mode: 'plan' }));
}

function Versions({ recipe: { name, version }, newest }: { recipe: Recipe; newest: number }) {
  if (newest === 1) return null;
  const labels = range(1, newest + 1).map((each) => [each, `Version ${each}${each === newest ? ', the newest' : ''}`]);
  return (
    <Picker
      label="Version"
      options={Object.fromEntries(labels)}
      value={`${version}`}
      onChange={(chosen) => navigate(recipePath(name, chosen))}
    />
  );
}

export function RecipePage({ name }: { name: string }) {
  const version = Number(useSearchParams()[0].get('version')) || undefined;
  const newest = useApi('getRecipe', { recipe: name, version: undefined }).data;
  const query = useApi('getRecipe', { recipe: name, version });
  const { data } = query;
  const actions = data && newest && (
    <>
      <RecipeEditor button={{ icon: Pencil, children: 'Edit' }} yaml={data.yaml} base={newest} />
      <NewSchedule recipes={[data]} />
    </>
  );
  return (
    <Page
      title={name}
      parent={['/recipes', 'Recipes']}
      layout="padded"
      badge={data && <span className="tag">Version {data.version}</span>}
      actions={actions}
    >
      <QueryView query={query}>
        {(recipe) => (
          <div key={recipe.version} className="two-columns">
            <Section title="Run it" about={recipe.description ?? 'You approve the price before anything is bought.'}>
              <Form submit="Plan a run" needs="editor" action={(values) => start(recipe, values)}>
                <SlotFields recipe={recipe} />
                <Field label="Project" name="project" placeholder="A new one" />
                <RowsField help="Optional: a column for each slot. It runs once for each row, under one approval." />
                <FeedField />
              </Form>
            </Section>
            <Section
              title="Definition"
              about={recipe.tools.join(' → ')}
              actions={newest && <Versions recipe={recipe} newest={newest.version} />}
            >
              <pre className="card code">{recipe.yaml}</pre>
            </Section>
          </div>
        )}
      </QueryView>
    </Page>
  );
}
