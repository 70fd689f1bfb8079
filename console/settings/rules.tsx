import { Plus, ShieldCheck } from 'lucide-react';
import type { InputOf } from '../../client/http.ts';
import { count } from '../../domain/words.ts';
import { SKILL_LABELS } from '../data/labels.ts';
import { write } from '../data/mutations.ts';
import { type RowOf, useApi } from '../data/queries.ts';
import { StandingConfirmation } from '../runs/decision.tsx';
import { ActionButton } from '../ui/button.tsx';
import { FormButton } from '../ui/dialog.tsx';
import { NumberField, Select } from '../ui/fields.tsx';
import type { FormValues } from '../ui/form.tsx';
import { number } from '../ui/format.ts';
import { SettingsList } from './settings-list.tsx';

const addRule = (values: FormValues) =>
  write('addRule', {
    skill: values.optional('skill') as InputOf<'addRule'>['skill'],
    upTo: values.optionalNumber('upTo'),
    monthly: values.number('monthly'),
    confirm: values.checked('confirm'),
  });

export const scopeOf = ({ kind, skill, mostCredits }: RowOf<'listRules'>) =>
  `${skill ? SKILL_LABELS[skill] : kind === 'schedule' ? 'A schedule’s runs' : 'Any plan'}, up to ${count(mostCredits, 'credit')} each`;

export function Rules() {
  const rules = useApi('listRules', {});
  const addButton = (
    <FormButton
      button={{ icon: Plus, children: 'Add' }}
      needs="approver"
      title="Approve in advance"
      submit="Approve"
      action={addRule}
    >
      <Select label="For" name="skill" options={{ '': 'Any plan up to an amount', ...SKILL_LABELS }} />
      <div className="field-grid">
        <NumberField label="Credits a plan, at most" name="upTo" />
        <NumberField label="Credits a month, at most" name="monthly" required />
      </div>
      <StandingConfirmation />
    </FormButton>
  );
  return (
    <SettingsList
      title="Standing approvals"
      about="Approvals given in advance. They never cover deleting or publishing."
      actions={addButton}
      query={{ ...rules, data: rules.data?.filter(({ revokedAt }) => !revokedAt) }}
      icon={ShieldCheck}
      emptyTitle="Every purchase needs a person"
      removal={{ verb: 'Revoke', needs: 'approver', effect: 'Runs that it has already approved go on.' }}
    >
      {(rule) => ({
        key: rule.id,
        title: scopeOf(rule),
        detail: `${number(rule.used)} of ${number(rule.monthly)} used this month · given by ${rule.by}${rule.pausedAt ? ' · paused' : ''}`,
        controls: rule.pausedAt && (
          <ActionButton needs="approver" action={() => write('takeOverRule', { rule: rule.id })}>
            Take over
          </ActionButton>
        ),
        remove: { what: 'this approval', action: () => write('revokeRule', { rule: rule.id }) },
      })}
    </SettingsList>
  );
}
