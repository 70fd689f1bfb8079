import { call, type OutputOf } from '../../client/http.ts';
import { POSTURES, SKILLS, type Skill } from '../data/names.ts';
import { useRead } from '../data/read.ts';
import { Field, Select, Tick } from '../ui/fields.tsx';
import { Form, type Values } from '../ui/form.tsx';
import { Section } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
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

/** Only what was changed is sent, so that the rest goes on following its default. */
async function saveLimits(values: Values, settings: Settings) {
  const typed = {
    ...Object.fromEntries(Object.keys(LIMITS).map((name) => [name, values.optionalNumber(name) ?? null])),
    posture: values.text('posture'),
    timeZone: values.text('timeZone'),
    alwaysAsk: values.all('alwaysAsk'),
  };
  const changes = Object.entries(typed).filter(
    ([name, value]) => String(value) !== String(settings[name as keyof Settings] ?? null),
  );
  await call('changeSettings', Object.fromEntries(changes));
  toast('Saved.');
}

export const Limits = () => (
  <Section title="Limits" about="They hold for every run in the workspace.">
    <Loaded query={useRead('getSettings', {})}>
      {(settings) => (
        <Form submit="Save" needs="admin" act={(values) => saveLimits(values, settings)}>
          <div className="pairs">
            <Select label="Default posture" name="posture" of={POSTURES} defaultValue={settings.posture} />
            <Field label="Time zone" name="timeZone" defaultValue={settings.timeZone} required />
            {Object.entries(LIMITS).map(([name, text]) => (
              <Field
                key={name}
                label={text}
                name={name}
                type="number"
                min={0}
                placeholder={name === 'monthlyCap' ? 'None' : 'The default'}
                defaultValue={settings[name as keyof typeof LIMITS]}
              />
            ))}
          </div>
          <fieldset className="ticks">
            <legend>Always ask, whatever is approved in advance</legend>
            {Object.entries(SKILLS).map(([skill, text]) => (
              <Tick
                key={skill}
                name="alwaysAsk"
                value={skill}
                defaultChecked={settings.alwaysAsk.includes(skill as Skill)}
              >
                {text}
              </Tick>
            ))}
          </fieldset>
        </Form>
      )}
    </Loaded>
  </Section>
);
