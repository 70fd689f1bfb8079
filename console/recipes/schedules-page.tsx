import { CalendarClock } from 'lucide-react';
import { Link } from 'wouter';
import { schedulePath } from '../data/paths.ts';
import { useApi } from '../data/queries.ts';
import type { Schedule } from '../data/types.ts';
import { inConsoleWords } from '../data/wording.ts';
import { number } from '../ui/format.ts';
import { Page } from '../ui/page.tsx';
import { RelativeTime } from '../ui/relative-time.tsx';
import { EmptyState } from '../ui/states.tsx';
import { StatusName, Tag } from '../ui/status.tsx';
import { type Column, QueryTable } from '../ui/table.tsx';
import { NewSchedule } from './new-schedule.tsx';
import { describeTiming } from './schedule-fields.tsx';

const COLUMNS: Column<Schedule>[] = [
  {
    name: 'Recipe',
    cell: ({ recipe, state, warnings }) => (
      <>
        <StatusName status={state} name={recipe} />
        {warnings.length > 0 && <Tag tone="warn" title={warnings.map(inConsoleWords).join(' ')} text="Warning" />}
      </>
    ),
  },
  { name: 'When', desktopOnly: true, cell: describeTiming },
  { name: 'Rows left', width: 90, numeric: true, desktopOnly: true, cell: ({ rowsLeft }) => rowsLeft ?? '–' },
  {
    name: 'Credits this month',
    width: 150,
    numeric: true,
    desktopOnly: true,
    cell: ({ spentThisMonth }) => number(spentThisMonth),
  },
  {
    name: 'Next',
    width: 140,
    numeric: true,
    cell: ({ nextTimes: [next], state }) => (next && state === 'active' ? <RelativeTime at={next} /> : '–'),
  },
];

export function SchedulesPage() {
  const recipes = useApi('listRecipes', {}).data ?? [];
  const emptyState = (
    <EmptyState
      icon={CalendarClock}
      title="No schedules yet"
      actions={recipes.length === 0 && <Link href="/recipes">Start with a recipe</Link>}
    >
      A schedule runs a recipe by itself, inside a budget that you approve once.
    </EmptyState>
  );
  return (
    <Page title="Schedules" actions={<NewSchedule recipes={recipes} />}>
      <QueryTable
        name="Schedules"
        query={useApi('listSchedules', {}, { live: true })}
        empty={emptyState}
        columns={COLUMNS}
        getKey={({ id }) => id}
        getPath={({ id }) => schedulePath(id)}
      />
    </Page>
  );
}
