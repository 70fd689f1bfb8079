import type { OutputOf } from '../../client/http.ts';
import { POSTURE_LABELS, SKILL_LABELS, type Skill } from '../data/labels.ts';
import { write } from '../data/mutations.ts';
import { prefetch, useApi } from '../data/queries.ts';
import { Checkbox, Field, NumberField, Select } from '../ui/fields.tsx';
import { Form, type FormValues } from '../ui/form.tsx';
import { Section } from '../ui/page.tsx';
import { QueryView } from '../ui/states.tsx';
import { toast } from '../ui/toasts.tsx';

type Settings = OutputOf<'getSettings'>;

const LIMITS = {
  monthlyCap: 'Monthly cap, in credits',
  mostCreditsPerPlan: 'Most credits in a plan',
  confirmFromCredits: 'Confirm from this many credits',
  confirmAboveGenerations: 'Confirm above this many generations',
  confirmAboveDeletions: 'Confirm above this many deletions',
  mostStepsPerPlan: 'Most steps in a plan',
} satisfies Partial<Record<keyof Settings, string>>;

async function saveLimits(values: FormValues) {
  const { alwaysAsk } = await prefetch('getSettings', {});
  const changes = values.changed({
    ...Object.fromEntries(Object.keys(LIMITS).map((name) => [name, values.optionalNumber(name) ?? null])),
    posture: values.text('posture'),
    timeZone: values.text('timeZone'),
    alwaysAsk: values.ticksOver('alwaysAsk', alwaysAsk),
  });
  await write('changeSettings', changes);
  toast('Saved.');
}

export const Limits = () => (
  <Section title="Limits" about="They hold for every run in the workspace.">
    <QueryView query={useApi('getSettings', {})}>
      {(settings) => (
        <Form submit="Save" needs="admin" action={saveLimits}>
          <div className="field-grid">
            <Select label="Default posture" name="posture" options={POSTURE_LABELS} defaultValue={settings.posture} />
            <Field label="Time zone" name="timeZone" defaultValue={settings.timeZone} required />
            {Object.entries(LIMITS).map(([name, text]) => (
              <NumberField
                key={name}
                label={text}
                name={name}
                min={0}
                placeholder={name === 'monthlyCap' ? 'None' : 'The default'}
                defaultValue={settings[name as keyof typeof LIMITS]}
              />
            ))}
          </div>
          <fieldset className="checkboxes">
            <legend>Always ask, whatever is approved in advance</legend>
            {Object.entries(SKILL_LABELS).map(([skill, text]) => (
              <Checkbox
                key={skill}
                name="alwaysAsk"
                value={skill}
                defaultChecked={settings.alwaysAsk.includes(skill as Skill)}
              >
                {text}
              </Checkbox>
            ))}
          </fieldset>
        </Form>
      )}
    </QueryView>
  </Section>
);
