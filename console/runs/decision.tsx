import { Check } from 'lucide-react';
import { useState } from 'react';
import { call } from '../../client/http.ts';
import { accepted } from '../data/act.ts';
import { useMay } from '../data/session.ts';
import type { Plan } from '../data/types.ts';
import { Action } from '../ui/button.tsx';
import { FormButton } from '../ui/dialog.tsx';
import { Area, Field, Tick } from '../ui/fields.tsx';

export const ConfirmStanding = ({ required }: { required?: boolean }) => (
  <Tick name="confirm" required={required}>
    It may also approve amounts that would otherwise need confirming
  </Tick>
);

export function Decision({ run, plan, skipped }: { run: string; plan: Plan; skipped: number[] }) {
  const [ticked, setTicked] = useState<string[]>([]);
  const mayDecide = useMay('approver');
  const about = { run, planHash: plan.hash };
  const confirm = plan.confirmations.length > 0;
  const ready =
    plan.confirmations.every((line) => ticked.includes(line)) &&
    !plan.blockers.length &&
    skipped.length < plan.steps.length;
  const repeatable =
    plan.cost.high > 0 && !skipped.length && !plan.steps.some(({ risk }) => risk === 'removes' || risk === 'publishes');

  if (!mayDecide)
    return <p className="muted">{[...plan.confirmations, 'An approver has to decide on this plan.'].join(' ')}</p>;
  return (
    <>
      {confirm && (
        <fieldset className="confirmations" aria-label="Confirmations">
          {[...new Set(plan.confirmations)].map((line) => (
            <Tick
              key={line}
              checked={ticked.includes(line)}
              onChange={({ target }) =>
                setTicked(target.checked ? [...ticked, line] : ticked.filter((each) => each !== line))
              }
            >
              {line}
            </Tick>
          ))}
        </fieldset>
      )}
      <div className="decision">
        <Action
          tone="primary"
          icon={Check}
          disabled={!ready}
          act={() => accepted(call('decide', { ...about, decision: 'approve', confirm, skipSteps: skipped }))}
        >
          Approve
        </Action>
        {repeatable && (
          <FormButton
            button={{ children: 'Always…', disabled: !ready }}
            title="Approve plans like this from now on"
            submit="Approve always"
            act={(values) =>
              accepted(
                call('approveAlways', {
                  ...about,
                  monthly: values.number('monthly'),
                  confirm: values.ticked('confirm'),
                }),
              )
            }
          >
            <p className="muted">
              This covers the plan’s one skill, or else any plan up to its worst case. It never covers deleting or
              publishing, and you can revoke it in Settings.
            </p>
            <Field label="Monthly cap, in credits" name="monthly" type="number" min={1} required />
            <ConfirmStanding required={confirm} />
          </FormButton>
        )}
        <FormButton
          button={{ children: 'Revise…' }}
          title="Revise the plan"
          submit="Plan again"
          act={(values) => accepted(call('decide', { ...about, decision: 'revise', notes: values.text('notes') }))}
        >
          <Area label="What should change?" name="notes" required />
        </FormButton>
        <Action act={() => accepted(call('decide', { ...about, decision: 'deny' }))}>Deny</Action>
      </div>
    </>
  );
}
