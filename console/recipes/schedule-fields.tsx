import cronstrue from 'cronstrue';
import type { Schedule } from '../data/types.ts';
import { StandingConfirmation } from '../runs/decision.tsx';
import { Field, NumberField } from '../ui/fields.tsx';
import type { FormValues } from '../ui/form.tsx';
import { number } from '../ui/format.ts';

export function ScheduleFields({ schedule }: { schedule?: Schedule }) {
  const { cron, every, timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone, count } = schedule?.timing ?? {};
  return (
    <>
      <div className="field-grid">
        <Field
          label="When"
          name="when"
          required
          defaultValue={cron ?? every ?? '0 9 * * *'}
          help="A cron, or an interval such as 6h."
        />
        <Field label="Time zone" name="timeZone" required defaultValue={timeZone} />
        <NumberField label="Credits a run, at most" name="budget" min={0} required defaultValue={schedule?.budget} />
        <NumberField label="Credits a month, at most" name="monthly" required defaultValue={schedule?.monthly} />
        <NumberField
          label="Stop after this many runs"
          name="count"
          placeholder="No limit"
          required={Boolean(count)}
          defaultValue={count}
        />
        <Field label="Stop at" name="until" type="datetime-local" />
      </div>
      <StandingConfirmation />
    </>
  );
}

export function scheduleInput(values: FormValues) {
  const [when, until] = [values.text('when'), values.optional('until')];
  return {
    ...(/^\d+ ?[a-z]+$/i.test(when) ? { every: when } : { cron: when }),
    timeZone: values.text('timeZone'),
    count: values.optionalNumber('count'),
    until: until && new Date(until).toISOString(),
    budget: values.number('budget'),
    monthly: values.number('monthly'),
    confirm: values.checked('confirm'),
  };
}

/** A cron with both a day and a weekday is shown as it is: Temporal needs both to match, but cronstrue says either. */
function describeCron(cron: string): string {
  const [, , day, , weekday] = cron.split(/\s+/);
  if (day !== '*' && weekday !== '*') return cron;
  return cronstrue.toString(cron, { use24HourTimeFormat: true, throwExceptionOnParseError: false });
}

export const describeTiming = ({ timing: { cron, every, timeZone } }: Schedule) =>
  cron ? `${describeCron(cron)} (${timeZone})` : `Every ${every}`;

export const describeMonthlySpend = ({ spentThisMonth, monthly }: Schedule) =>
  `${number(spentThisMonth)} of ${number(monthly)}`;
