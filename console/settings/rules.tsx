import { Plus, ShieldCheck } from 'lucide-react';
import { call, type InputOf } from '../../client/http.ts';
import { count } from '../../domain/words.ts';
import { SKILLS } from '../data/names.ts';
import { type RowOf, useRead } from '../data/read.ts';
import { ConfirmStanding } from '../runs/decision.tsx';
import { FormButton } from '../ui/dialog.tsx';
import { Field, Select } from '../ui/fields.tsx';
import type { Values } from '../ui/form.tsx';
import { number } from '../ui/format.ts';
import { Section } from '../ui/page.tsx';
import { Listing, Remove } from './listing.tsx';

const addRule = (values: Values) =>
  call('addRule', {
    skill: values.optional('skill') as InputOf<'addRule'>['skill'],
    upTo: values.optionalNumber('upTo'),
    monthly: values.number('monthly'),
    confirm: values.ticked('confirm'),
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
  );
}
