import { Check } from 'lucide-react';
import { useState } from 'react';
import type { InputOf } from '../../client/http.ts';
import { requireAccepted, write } from '../data/mutations.ts';
import { useHasRole } from '../data/session.ts';
import type { Plan } from '../data/types.ts';
import { ActionButton } from '../ui/button.tsx';
import { FormButton } from '../ui/dialog.tsx';
import { Checkbox, NumberField, TextArea } from '../ui/fields.tsx';
import type { FormValues } from '../ui/form.tsx';

const toggled = <Item,>(list: Item[], item: Item) =>
  list.includes(item) ? list.filter((each) => each !== item) : [...list, item];

export const StandingConfirmation = ({ required }: { required?: boolean }) => (
  <Checkbox name="confirm" required={required}>
    It may also approve amounts that would otherwise need confirming
  </Checkbox>
);

interface DecisionProps {
  run: string;
  plan: Plan;
  skipped: number[];
  /** The ticked steps have no price yet, or none is left. */
  blocked: boolean;
}

export function Decision({ run, plan, skipped, blocked }: DecisionProps) {
  const [checked, setChecked] = useState<string[]>([]);
  const canDecide = useHasRole('approver');
  const planRef = { run, planHash: plan.hash };
  const decide = (choice: Omit<InputOf<'decide'>, keyof typeof planRef>) =>
    requireAccepted(write('decide', { ...planRef, ...choice }));
  const approveAlways = (values: FormValues) =>
    requireAccepted(
      write('approveAlways', { ...planRef, monthly: values.number('monthly'), confirm: values.checked('confirm') }),
    );
  const confirm = plan.confirmations.length > 0;
  const ready = plan.confirmations.every((line) => checked.includes(line)) && !plan.blockers.length && !blocked;
  const repeatable =
    plan.cost.high > 0 && !skipped.length && !plan.steps.some(({ risk }) => risk === 'removes' || risk === 'publishes');

  if (!canDecide)
    return <p className="muted">{[...plan.confirmations, 'An approver has to decide on this plan.'].join(' ')}</p>;
  return (
    <>
      {confirm && (
        <fieldset className="confirmations flex-column" aria-label="Confirmations">
          {[...new Set(plan.confirmations)].map((line) => (
            <Checkbox key={line} checked={checked.includes(line)} onChange={() => setChecked(toggled(checked, line))}>
              {line}
            </Checkbox>
          ))}
        </fieldset>
      )}
      <div className="decision row">
        <ActionButton
          tone="primary"
          icon={Check}
          disabled={!ready}
          action={() => decide({ decision: 'approve', confirm, skipSteps: skipped })}
        >
          Approve
        </ActionButton>
        {repeatable && (
          <FormButton
            button={{ children: 'Always…', disabled: !ready }}
            title="Approve plans like this from now on"
            submit="Approve always"
            action={approveAlways}
          >
            <p className="muted">
              This covers the plan’s one skill, or else any plan up to its worst case. It never covers deleting or
              publishing, and you can revoke it in Settings.
            </p>
            <NumberField label="Monthly cap, in credits" name="monthly" required />
            <StandingConfirmation required={confirm} />
          </FormButton>
        )}
        <FormButton
          button={{ children: 'Revise…' }}
          title="Revise the plan"
          submit="Plan again"
          action={(values) => decide({ decision: 'revise', notes: values.text('notes') })}
        >
          <TextArea label="What should change?" name="notes" required />
        </FormButton>
        <ActionButton action={() => decide({ decision: 'deny' })}>Deny</ActionButton>
      </div>
    </>
  );
}
