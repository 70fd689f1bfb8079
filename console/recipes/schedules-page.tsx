import { CalendarClock } from 'lucide-react';
import { Link } from 'wouter';
import { schedulePath } from '../data/paths.ts';
import { IDLE_MS, useRead } from '../data/read.ts';
import type { Schedule } from '../data/types.ts';
import { number } from '../ui/format.ts';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { Status } from '../ui/status.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { When } from '../ui/time.tsx';
import { NewSchedule } from './new-schedule.tsx';
import { timingOf } from './terms.tsx';

const COLUMNS: Column<Schedule>[] = [
  {
    name: 'Recipe',
    cell: ({ recipe, state, warnings }) => (
      <>
        <Status of={state} bare /> <span className="cut">{recipe}</span>
        {warnings.length > 0 && (
          <span className="tag" data-tone="warn" title={warnings.join(' ')}>
            Warning
          </span>
        )}
      </>
    ),
  },
  { name: 'When', minor: true, cell: timingOf },
  { name: 'Rows left', width: 90, figure: true, minor: true, cell: ({ rowsLeft }) => rowsLeft ?? '–' },
  {
    name: 'Credits this month',
    width: 150,
    figure: true,
    minor: true,
    cell: ({ spentThisMonth, monthly }) => `${number(spentThisMonth)} of ${number(monthly)}`,
  },
  {
    name: 'Next',
    width: 140,
    figure: true,
    cell: ({ nextTimes: [next], state }) => (next && state === 'active' ? <When at={next} /> : '–'),
  },
];

export function SchedulesPage() {
  const recipes = useRead('listRecipes', {}).data ?? [];
  const none = (
    <Empty
      icon={CalendarClock}
      title="No schedules yet"
      action={recipes.length === 0 && <Link href="/recipes">Start with a recipe</Link>}
    >
      A schedule runs a recipe by itself, inside a budget that you approve once.
    </Empty>
  );
  return (
    <Page title="Schedules" actions={<NewSchedule recipes={recipes} />}>
      <Loaded query={useRead('listSchedules', {}, { every: IDLE_MS })} empty={none}>
        {(rows) => (
          <Table
            name="Schedules"
            rows={rows}
            columns={COLUMNS}
            keyOf={({ id }) => id}
            pathOf={({ id }) => schedulePath(id)}
          />
        )}
      </Loaded>
    </Page>
  );
}
