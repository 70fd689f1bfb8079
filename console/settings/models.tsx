import { groups } from 'd3-array';
import { ArrowDown, ArrowUp, Pencil, X } from 'lucide-react';
import { useState } from 'react';
import { SKILL_LABELS } from '../data/labels.ts';
import { write } from '../data/mutations.ts';
import { type RowOf, useApi } from '../data/queries.ts';
import { Button } from '../ui/button.tsx';
import { DialogButton } from '../ui/dialog.tsx';
import { Picker } from '../ui/fields.tsx';
import { Form } from '../ui/form.tsx';
import { exactDollars, joinFacts } from '../ui/format.ts';
import { Section } from '../ui/page.tsx';
import { QueryView } from '../ui/states.tsx';
import { Tag } from '../ui/status.tsx';

type Provider = RowOf<'listProviders'>;
type Model = RowOf<'listModels'> & { seller?: Provider };

const UNITS: Record<Model['price']['per'], string> = {
  item: 'each',
  second: 'a second',
  minute: 'a minute',
  startedMinute: 'a started minute',
  thousandCharacters: 'for 1,000 characters',
  megapixel: 'a megapixel',
};

const isDraft = ({ provider }: Model) => provider === 'draft';
const hasRetired = ({ retires }: Model) => retires !== undefined && Date.parse(retires) <= Date.now();

const priceOf = (model: Model) =>
  isDraft(model) ? 'costs no money' : `${exactDollars(model.price.micros / 1e6)} ${UNITS[model.price.per]}`;

function troubleWith(model: Model): string | undefined {
  if (hasRetired(model)) return 'Retired';
  if (model.unavailable) return model.seller?.on ? 'Billed above its price' : 'Not connected';
  if (model.seller?.failing) return 'Failing';
  return model.retires && `Retires on ${model.retires}`;
}

function ModelName({ model }: { model: Model }) {
  const trouble = troubleWith(model);
  return (
    <>
      {model.id} {trouble && <Tag tone="warn" text={trouble} />}
    </>
  );
}

/** The default of one skill's models, and then its fallbacks. */
function listIn(models: Model[]): Model[] {
  const ids = models[0] ? [models[0].id, ...models[0].fallbacks] : [];
  return ids.flatMap((id) => models.filter((model) => model.id === id));
}

function ListEditor({ models }: { models: Model[] }) {
  const [list, setList] = useState(() => listIn(models));
  const offered = models.filter((model) => !hasRetired(model) && !list.some(({ id }) => id === model.id));
  const choices = offered.map((model) => [model.id, joinFacts(model.id, priceOf(model), troubleWith(model))]);
  function add(id: string) {
    const added = offered.filter((model) => model.id === id);
    // A draft neither has fallbacks nor is one.
    setList([...list, ...added].some(isDraft) ? added : [...list, ...added]);
  }
  const move = (model: Model, from: number, to: number) => setList(list.toSpliced(from, 1).toSpliced(to, 0, model));
  return (
    <Form submit="Save" action={() => write('preferModels', { models: list.map(({ id }) => id) })}>
      <ol className="list model-list" aria-label="Models in order">
        {list.map((model, place) => (
          <li key={model.id}>
            <div>
              <p>
                <ModelName model={model} />
              </p>
              <small>
                {joinFacts(
                  place === 0 ? 'Default' : `Fallback ${place}`,
                  model.seller?.title,
                  priceOf(model),
                  model.takes.length > 0 && `needs ${model.takes.join(' and ')}`,
                )}
              </small>
            </div>
            <Button
              tone="quiet"
              icon={ArrowUp}
              label={`Move ${model.id} up`}
              disabled={place === 0}
              onClick={() => move(model, place, place - 1)}
            />
            <Button
              tone="quiet"
              icon={ArrowDown}
              label={`Move ${model.id} down`}
              disabled={place === list.length - 1}
              onClick={() => move(model, place, place + 1)}
            />
            <Button
              tone="quiet"
              icon={X}
              label={`Remove ${model.id}`}
              disabled={list.length === 1}
              onClick={() => setList(list.toSpliced(place, 1))}
            />
          </li>
        ))}
      </ol>
      {offered.length > 0 && (
        <Picker label="Add a model" options={{ '': 'Add a model…', ...Object.fromEntries(choices) }} onChange={add} />
      )}
      <small>
        A card prices the dearest on the list. If none of them can be used, the plan is blocked: it does not go on with
        a draft.
      </small>
    </Form>
  );
}

function SkillRow({ skill, models }: { skill: Model['skill']; models: Model[] }) {
  const title = `Models for ${SKILL_LABELS[skill].toLowerCase()}`;
  return (
    <li>
      <strong>{SKILL_LABELS[skill]}</strong>
      <div>
        {listIn(models).map((model, place) => (
          <p key={model.id} className={place > 0 ? 'muted' : undefined}>
            {place > 0 && 'then '}
            <ModelName model={model} />
          </p>
        ))}
      </div>
      <DialogButton button={{ tone: 'quiet', icon: Pencil, label: title, needs: 'admin' }} title={title} wide>
        <ListEditor models={models} />
      </DialogButton>
    </li>
  );
}

export function Models() {
  const providers = useApi('listProviders', {}).data;
  const query = useApi('listModels', {});
  const withSeller = (model: Model) => ({ ...model, seller: providers?.find(({ name }) => name === model.provider) });
  const skills = Object.keys(SKILL_LABELS);
  return (
    <Section
      title="Models and fallbacks"
      about="What a step uses when it names no model. A purchase moves down its list only when it was certainly not billed."
    >
      <div className="card settings-list">
        <QueryView query={query}>
          {(all) => (
            <ul className="list skills" aria-label="Models by skill">
              {groups(all.map(withSeller), ({ skill }) => skill)
                .sort(([one], [other]) => skills.indexOf(one) - skills.indexOf(other))
                .map(([skill, models]) => (
                  <SkillRow key={skill} skill={skill} models={models} />
                ))}
            </ul>
          )}
        </QueryView>
      </div>
    </Section>
  );
}
