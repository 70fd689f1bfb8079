import { Plus, ShieldCheck } from 'lucide-react';
import { count } from '../../../domain/words.ts';
import { call, type InputOf, type OutputOf } from '../../http/client.ts';
import { POSTURES } from '../agent/request-options.tsx';
import { type RowOf, useRead } from '../data/read.ts';
import { ConfirmStanding } from '../run/decision.tsx';
import { FormButton } from '../ui/dialog.tsx';
import { Field, Form, Select, Tick, type Values } from '../ui/form.tsx';
import { number } from '../ui/format.ts';
import { Section } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { toast } from '../ui/toasts.tsx';
import { Listing, Remove } from './listing.tsx';

type Settings = OutputOf<'getSettings'>;
type Skill = Settings['alwaysAsk'][number];

const SKILLS: Record<Skill, string> = {
  ...{ image: 'Images', video: 'Video', voice: 'Voice', music: 'Music', sfx: 'Sound effects', avatar: 'Avatars' },
  ...{ graphics: 'Graphics', transcript: 'Transcripts', upscale: 'Upscaling', film: 'Films' },
};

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
    ...{ posture: values.text('posture'), timeZone: values.text('timeZone'), alwaysAsk: values.all('alwaysAsk') },
  };
  const changes = Object.entries(typed).filter(
    ([name, value]) => String(value) !== String(settings[name as keyof Settings] ?? null),
  );
  await call('changeSettings', Object.fromEntries(changes));
  toast('Saved.');
}

const addRule = (values: Values) =>
  call('addRule', {
    skill: values.optional('skill') as InputOf<'addRule'>['skill'],
    ...{ upTo: values.optionalNumber('upTo'), monthly: values.number('monthly'), confirm: values.ticked('confirm') },
  });

const scopeOf = ({ kind, skill, mostCredits }: RowOf<'listRules'>) =>
  `${skill ? SKILLS[skill] : kind === 'schedule' ? 'A schedule’s runs' : 'Any plan'}, up to ${count(mostCredits, 'credit')} each`;

export function Rules() {
  const rules = useRead('listRules', {});
  const adder = (
    <FormButton
      button={{ icon: Plus, children: 'Add' }}
      needs="approver"
      title="Approve in advance"
      submit="Approve"
      act={addRule}
    >
      <Select label="For" name="skill" of={{ '': 'Any plan up to an amount', ...SKILLS }} />
      <div className="pairs">
        <Field label="Credits a plan, at most" name="upTo" type="number" min={1} />
        <Field label="Credits a month, at most" name="monthly" type="number" min={1} required />
      </div>
      <ConfirmStanding />
    </FormButton>
  );
  return (
    <>
      <Section
        title="Standing approvals"
        about="Approvals given in advance. They never cover deleting or publishing."
        action={adder}
      >
        <Listing
          query={{ ...rules, data: rules.data?.filter(({ revokedAt }) => !revokedAt) }}
          icon={ShieldCheck}
          none="Every purchase needs a person"
        >
          {(rule) => ({
            key: rule.id,
            title: scopeOf(rule),
            detail: `${number(rule.used)} of ${number(rule.monthly)} used this month · given by ${rule.by}`,
            controls: (
              <Remove
                verb="Revoke"
                what="this approval"
                needs="approver"
                act={() => call('revokeRule', { rule: rule.id })}
              >
                Runs that it has already approved go on.
              </Remove>
            ),
          })}
        </Listing>
      </Section>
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
    </>
  );
}
