import { groups, sum } from 'd3-array';
import { ChartColumn } from 'lucide-react';
import { useState } from 'react';
import { useApi } from '../data/queries.ts';
import { describeTiming } from '../recipes/schedule-fields.tsx';
import { dollars, joinFacts, number } from '../ui/format.ts';
import { Section } from '../ui/page.tsx';
import { SegmentedControl } from '../ui/segmented-control.tsx';
import { EmptyState, QueryView } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { Chart, COLOURS, creditsIn, OTHERS, type Per, type SpendRow } from './chart.tsx';

const GROUPS = { project: 'Project', model: 'Model', schedule: 'Schedule' };
const PERIODS = { day: '30 days', month: '12 months' };
const UNNAMED = { project: 'Erased projects', model: 'Unknown', schedule: 'Outside any schedule' };

function totalsOf(rows: SpendRow[]) {
  return groups(rows, ({ name }) => name)
    .map(([name, spent]) => ({ name, credits: creditsIn(spent), dollars: sum(spent, (row) => row.dollars) }))
    .sort((a, b) => b.credits - a.credits)
    .map((total, rank) => ({ ...total, series: Math.min(rank, OTHERS) }));
}

export function Spending() {
  const [by, setBy] = useState<keyof typeof GROUPS>('project');
  const [per, setPer] = useState<Per>('day');
  const query = useApi('getSpending', { by, per }, { live: true });
  const schedules = useApi('listSchedules', {}, { enabled: by === 'schedule' }).data;
  function labelOf(name: string): string {
    if (by !== 'schedule') return name;
    const schedule = schedules?.find(({ id }) => id === name);
    return schedule ? joinFacts(schedule.recipe, describeTiming(schedule)) : schedules ? 'A deleted schedule' : '';
  }
  const columns: Column<ReturnType<typeof totalsOf>[number]>[] = [
    {
      name: GROUPS[by],
      cell: ({ name, series }) => (
        <>
          <i className="swatch" style={{ background: COLOURS[series] }} /> {name ? labelOf(name) : UNNAMED[by]}
        </>
      ),
    },
    { name: 'Credits', width: 90, numeric: true, cell: ({ credits }) => number(credits) },
    { name: 'Providers’ cost', width: 124, numeric: true, cell: (total) => dollars(total.dollars) },
  ];
  const choices = (
    <>
      <SegmentedControl name="Group by" options={GROUPS} value={by} onChange={setBy} />
      <SegmentedControl name="Period" options={PERIODS} value={per} onChange={setPer} />
    </>
  );
  return (
    <Section title="Credits spent" actions={choices}>
      <QueryView query={query} empty={<EmptyState icon={ChartColumn} title="Nothing was spent in this period" />}>
        {(rows) => {
          const totals = totalsOf(rows);
          return (
            <>
              <Chart rows={rows} per={per} seriesOf={new Map(totals.map(({ name, series }) => [name, series]))} />
              <Table name="Totals" rows={totals} columns={columns} getKey={({ name }) => name ?? ''} />
            </>
          );
        }}
      </QueryView>
    </Section>
  );
}
