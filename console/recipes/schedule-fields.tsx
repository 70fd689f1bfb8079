import cronstrue from 'cronstrue';
import { DateTime } from 'luxon';
import { capitalised, count } from '../../domain/words.ts';
import type { Schedule } from '../data/types.ts';
import { StandingConfirmation } from '../runs/decision.tsx';
import { Field, NumberField } from '../ui/fields.tsx';
import type { FormValues } from '../ui/form.tsx';
import { zonedDateTime } from '../ui/format.ts';

export function ScheduleFields({ schedule }: { schedule?: Schedule }) {
  const {
    cron,
    every,
    timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone,
    count: runs,
    until,
  } = schedule?.timing ?? {};
  return (
    <>
      <div className="field-grid">
        <Field
          label="When"
          name="when"
          data-fields="cron every"
          required
          defaultValue={cron ?? every ?? '0 9 * * *'}
          help="A cron, or an interval such as 6h."
        />
        <Field label="Time zone" name="timeZone" required defaultValue={timeZone} />
        <NumberField label="Credits a run, at most" name="budget" min={0} required defaultValue={schedule?.budget} />
        <NumberField label="Credits a month, at most" name="monthly" required defaultValue={schedule?.monthly} />
        <NumberField label="Stop after this many runs" name="count" placeholder="No limit" defaultValue={runs} />
        <Field
          label="Stop at"
          name="until"
          type="datetime-local"
          help="In its time zone. Leave it empty for no end."
          defaultValue={until && DateTime.fromISO(until, { zone: timeZone }).toFormat("yyyy-MM-dd'T'HH:mm")}
        />
      </div>
      <StandingConfirmation />
    </>
  );
}

export function scheduleInput(values: FormValues) {
  const [when, timeZone, until] = [values.text('when'), values.text('timeZone'), values.optional('until')];
  return {
    ...(/^\d+ ?[a-z]+$/i.test(when) ? { every: when } : { cron: when }),
    timeZone,
    count: values.optionalNumber('count'),
    until: until && (DateTime.fromISO(until, { zone: timeZone }).toISO() ?? until),
    budget: values.number('budget'),
    monthly: values.number('monthly'),
    confirm: values.checked('confirm'),
  };
}

/** What the person changed. A budget is always sent, since that is what renews the schedule's approval. */
export function scheduleChanges(values: FormValues, { budget }: Schedule) {
  const { cron, every, confirm, ...rest } = { cron: undefined, every: undefined, ...scheduleInput(values) };
  const { when, ...changed } = values.changed({
    ...rest,
    count: rest.count ?? null,
    until: rest.until ?? null,
    when: { cron, every },
  });
  return { budget, confirm, ...when, ...changed };
}

/** cronstrue says that either of a day and a weekday will do. A cron that needs both is shown as it is. */
function describeCron(cron: string, { firing }: Schedule['timing']): string {
  const [, , day, , weekday] = cron.split(/\s+/);
  const either = firing && 'crons' in firing && firing.crons.length > 1;
  if (day !== '*' && weekday !== '*' && !either) return cron;
  return cronstrue.toString(cron, { use24HourTimeFormat: true, throwExceptionOnParseError: false });
}

export const describeTiming = ({ timing }: Schedule) =>
  timing.cron ? `${describeCron(timing.cron, timing)} (${timing.timeZone})` : `Every ${timing.every}`;

export function describeEnd({ timing: { count: runs, until, timeZone } }: Schedule): string {
  const ends = [runs && `after ${count(runs, 'run')}`, until && `on ${zonedDateTime(until, timeZone)}`].filter(Boolean);
  return capitalised(ends.join(', or ')) || 'Never';
}
