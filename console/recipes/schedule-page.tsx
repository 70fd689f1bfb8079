import { CalendarClock, Pause, Play, Trash2, Upload } from 'lucide-react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import type { OutputOf } from '../../client/http.ts';
import { count } from '../../domain/words.ts';
import { rowsOf } from '../data/files.ts';
import { write } from '../data/mutations.ts';
import { recipePath, runPath } from '../data/paths.ts';
import { useApi } from '../data/queries.ts';
import type { Schedule } from '../data/types.ts';
import { ActionButton } from '../ui/button.tsx';
import { DescriptionList } from '../ui/description-list.tsx';
import { FormButton, IconFormButton } from '../ui/dialog.tsx';
import { Checkbox } from '../ui/fields.tsx';
import { number, numberOrDash, zonedDateTime } from '../ui/format.ts';
import { NoticeList } from '../ui/notice.tsx';
import { Page, Section } from '../ui/page.tsx';
import { EmptyState, QueryView } from '../ui/states.tsx';
import { Status } from '../ui/status.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { describeEnd, describeTiming, ScheduleFields, scheduleChanges } from './schedule-fields.tsx';
import { RowsField } from './slots.tsx';

type ScheduleDetails = OutputOf<'getSchedule'>;

const columnsIn = (timeZone?: string): Column<ScheduleDetails['occurrences'][number]>[] => [
  { name: 'Status', width: 170, cell: ({ status }) => <Status status={status} /> },
  { name: 'Row', cell: ({ slots, row }) => Object.values(slots ?? {}).join(' · ') || row || '–' },
  { name: 'Credits', width: 80, numeric: true, desktopOnly: true, cell: ({ spent }) => numberOrDash(spent) },
  {
    name: 'Time',
    width: 250,
    numeric: true,
    desktopOnly: true,
    cell: ({ at }) => (at ? zonedDateTime(at, timeZone) : '–'),
  },
];

function Controls({ schedule: { id: schedule, state } }: { schedule: Schedule }) {
  const paused = state === 'paused';
  const erase = () => write('deleteSchedule', { schedule }).then(() => navigate('/schedules'));
  return (
    <>
      <IconFormButton
        icon={Trash2}
        needs="approver"
        title="Delete the schedule"
        submit="Delete"
        tone="danger"
        action={erase}
      >
        <p>Its standing approval is revoked. Its runs and their records stay.</p>
      </IconFormButton>
      {state !== 'finished' && (
        <ActionButton
          icon={paused ? Play : Pause}
          needs="approver"
          action={() => write('pauseSchedule', { schedule, paused: !paused })}
        >
          {paused ? 'Resume' : 'Pause'}
        </ActionButton>
      )}
    </>
  );
}

function Details({ schedule }: { schedule: ScheduleDetails }) {
  const { id, recipe, version, budget, timing, runs, rowsLeft, nextTimes, pins, warnings, occurrences } = schedule;
  const editor = (
    <FormButton
      button={{ children: 'Change' }}
      needs="approver"
      title="Change the schedule"
      wide
      submit="Save and approve its budget"
      action={(values) =>
        write('updateSchedule', { schedule: id, ...scheduleChanges(values, schedule), repin: values.checked('repin') })
      }
    >
      <ScheduleFields schedule={schedule} />
      <Checkbox name="repin">Approve the newest version of each recipe, and today’s default models</Checkbox>
    </FormButton>
  );
  const rowActions = (
    <>
      <FormButton
        button={{ icon: Upload, children: 'Upload rows' }}
        needs="approver"
        title="Replace the rows"
        submit="Replace"
        action={async (values) =>
          write('updateSchedule', {
            schedule: id,
            rows: await rowsOf(values.file('rows'), schedule.recipe, schedule.version),
          })
        }
      >
        <RowsField
          required
          help="A column for each slot, and optionally one called id. A row that has run is not run again."
        />
      </FormButton>
      <FormButton
        button={{ children: 'Run now' }}
        needs="approver"
        title="Make one more run now"
        submit="Run"
        action={() => write('triggerSchedule', { schedule: id })}
      >
        <p>It takes the next row, and may spend up to {count(budget, 'credit')} under the schedule’s approval.</p>
      </FormButton>
    </>
  );
  return (
    <div className="stack">
      <NoticeList tone="warn" lines={warnings} />
      <DescriptionList
        stats
        items={{
          'Credits this month': number(schedule.spentThisMonth),
          Runs: number(runs),
          'Rows left': rowsLeft,
        }}
      />
      <Section title="Terms" actions={editor}>
        <DescriptionList
          items={{
            Recipe: <Link href={recipePath(recipe, version)}>{`${recipe}, version ${version}`}</Link>,
            'Recipes in it': Object.entries(pins.recipes)
              .map(([name, at]) => `${name}, version ${at}`)
              .join('\n'),
            Templates: Object.entries(pins.templates)
              .map(([name, at]) => `${name}, ${at ? `version ${at}` : 'as shipped'}`)
              .join('\n'),
            Models: pins.models.join('\n'),
            Feed: schedule.feed,
            'Delivers to': schedule.out,
            When: describeTiming(schedule),
            Budget: `${count(budget, 'credit')} a run, and ${number(schedule.monthly)} a month. It has used ${number(schedule.monthlyUsed)} this month without asking.`,
            Ends: describeEnd(schedule),
            'Next times': nextTimes.map((at) => zonedDateTime(at, timing.timeZone)).join('\n'),
          }}
        />
      </Section>
      <Section title="History and rows to come" actions={rowActions}>
        {occurrences.length > 0 ? (
          <Table
            name="Occurrences"
            rows={occurrences}
            columns={columnsIn(timing.timeZone)}
            getKey={({ run, row, at }) => `${run} ${row} ${at}`}
            getPath={({ run }) => run && runPath(run)}
          />
        ) : (
          <EmptyState icon={CalendarClock} title="It has not run yet" />
        )}
      </Section>
    </div>
  );
}

export function SchedulePage({ id }: { id: string }) {
  const query = useApi('getSchedule', { schedule: id }, { live: true });
  const { data } = query;
  return (
    <Page
      title={data?.recipe ?? 'Schedule'}
      parent={['/schedules', 'Schedules']}
      layout="narrow"
      badge={data && <Status status={data.state} />}
      actions={data && <Controls schedule={data} />}
    >
      <QueryView query={query}>{(schedule) => <Details schedule={schedule} />}</QueryView>
    </Page>
  );
}
