import { CalendarClock, Pause, Play, Trash2, Upload } from 'lucide-react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import { call, type OutputOf } from '../../client/http.ts';
import { recipePath, runPath } from '../data/paths.ts';
import { useRead, WATCH_MS } from '../data/read.ts';
import type { Schedule } from '../data/types.ts';
import { Action } from '../ui/button.tsx';
import { FormButton } from '../ui/dialog.tsx';
import { Facts } from '../ui/facts.tsx';
import { dateTime, number, numberOrDash, zonedDateTime } from '../ui/format.ts';
import { Remarks } from '../ui/notice.tsx';
import { Page, Section } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { Status } from '../ui/status.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { RowsField } from './slots.tsx';
import { TermsFields, termsIn, timingOf } from './terms.tsx';

type Detailed = OutputOf<'getSchedule'>;

const COLUMNS: Column<Detailed['occurrences'][number]>[] = [
  { name: 'Status', width: 170, cell: ({ status }) => <Status of={status} /> },
  { name: 'Row', cell: ({ slots }) => Object.values(slots ?? {}).join(' · ') || '–' },
  { name: 'Credits', width: 80, figure: true, minor: true, cell: ({ spent }) => numberOrDash(spent) },
  { name: 'Time', width: 190, figure: true, minor: true, cell: ({ at }) => (at ? dateTime(at) : '–') },
];

function Controls({ schedule: { id: schedule, state } }: { schedule: Schedule }) {
  const paused = state === 'paused';
  const erase = () => call('deleteSchedule', { schedule }).then(() => navigate('/schedules'));
  return (
    <>
      <FormButton
        button={{ tone: 'quiet', icon: Trash2, hint: 'Delete the schedule' }}
        needs="approver"
        title="Delete the schedule"
        submit="Delete"
        tone="danger"
        act={erase}
      >
        <p>Its standing approval is revoked. Its runs and their records stay.</p>
      </FormButton>
      {state !== 'finished' && (
        <Action
          icon={paused ? Play : Pause}
          needs="approver"
          act={() => call('pauseSchedule', { schedule, paused: !paused })}
        >
          {paused ? 'Resume' : 'Pause'}
        </Action>
      )}
    </>
  );
}

function Details({ schedule }: { schedule: Detailed }) {
  const {
    id,
    recipe,
    version,
    budget,
    monthly,
    spentThisMonth,
    runs,
    rowsLeft,
    nextTimes,
    warnings,
    occurrences,
    timing,
  } = schedule;
  const editor = (
    <FormButton
      button={{ children: 'Change' }}
      needs="approver"
      title="Change the schedule"
      wide
      submit="Save and approve its budget"
      act={(values) => call('updateSchedule', { schedule: id, ...termsIn(values) })}
    >
      <TermsFields schedule={schedule} />
    </FormButton>
  );
  const feeders = (
    <>
      <FormButton
        button={{ icon: Upload, children: 'Upload rows' }}
        needs="approver"
        title="Replace the rows"
        submit="Replace"
        act={async (values) => call('updateSchedule', { schedule: id, rows: await values.fileText('rows') })}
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
        act={() => call('triggerSchedule', { schedule: id })}
      >
        <p>It takes the next row, and may spend up to {number(budget)} credits under the schedule’s approval.</p>
      </FormButton>
    </>
  );
  return (
    <div className="stack">
      <Remarks tone="warn" of={warnings} />
      <Facts
        figures
        of={{
          'Credits this month': `${number(spentThisMonth)} of ${number(monthly)}`,
          Runs: number(runs),
          'Rows left': rowsLeft,
        }}
      />
      <Section title="Terms" action={editor}>
        <Facts
          of={{
            Recipe: <Link href={recipePath(recipe)}>{`${recipe}, version ${version}`}</Link>,
            When: timingOf(schedule),
            Budget: `${number(budget)} credits a run`,
            Ends: timing.until && dateTime(timing.until),
            'Next times': nextTimes.map(zonedDateTime).join('\n'),
          }}
        />
      </Section>
      <Section title="History and rows to come" action={feeders}>
        {occurrences.length > 0 ? (
          <Table
            name="Occurrences"
            rows={occurrences}
            columns={COLUMNS}
            keyOf={({ run, row, at }) => `${run} ${row} ${at}`}
            pathOf={({ run }) => run && runPath(run)}
          />
        ) : (
          <Empty icon={CalendarClock} title="It has not run yet" />
        )}
      </Section>
    </div>
  );
}

export function SchedulePage({ id }: { id: string }) {
  const query = useRead('getSchedule', { schedule: id }, { every: WATCH_MS });
  const { data } = query;
  return (
    <Page
      title={data?.recipe ?? 'Schedule'}
      under={['/schedules', 'Schedules']}
      layout="narrow"
      beside={data && <Status of={data.state} />}
      actions={data && <Controls schedule={data} />}
    >
      <Loaded query={query}>{(schedule) => <Details schedule={schedule} />}</Loaded>
    </Page>
  );
}
