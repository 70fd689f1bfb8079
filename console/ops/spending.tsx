import { ChartColumn } from 'lucide-react';
import { useState } from 'react';
import { IDLE_MS, useRead } from '../data/read.ts';
import { dollars, number } from '../ui/format.ts';
import { Section } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { Switch } from '../ui/switch.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { Chart, COLOURS, type Per, type SpendRow } from './chart.tsx';

const GROUPS = { project: 'Project', model: 'Model', schedule: 'Schedule' };
const PERIODS = { day: '30 days', month: '12 months' };
const UNNAMED = { project: 'Erased projects', model: 'Unknown', schedule: 'Outside any schedule' };
function totalsOf(rows: SpendRow[]) {
  const totals = new Map<SpendRow['name'], Omit<SpendRow, 'period'>>();
  for (const { name, credits, dollars } of rows) {
    const sum = totals.get(name);
    totals.set(name, { name, credits: credits + (sum?.credits ?? 0), dollars: dollars + (sum?.dollars ?? 0) });
  }
  return [...totals.values()]
    .sort((a, b) => b.credits - a.credits)
    .map((total, rank) => ({ ...total, series: Math.min(rank, COLOURS) }));
}

export function Spending() {
  const [by, setBy] = useState<keyof typeof GROUPS>('project');
  const [per, setPer] = useState<Per>('day');
  const query = useRead('getSpending', { by, per }, { every: IDLE_MS });
  const columns: Column<ReturnType<typeof totalsOf>[number]>[] = [
    {
      name: GROUPS[by],
      cell: ({ name, series }) => (
        <>
          <i className="swatch" data-series={series} /> {name ?? UNNAMED[by]}
        </>
      ),
    },
    { name: 'Credits', width: 90, figure: true, cell: ({ credits }) => number(credits) },
    { name: 'Providers’ cost', width: 124, figure: true, cell: (total) => dollars(total.dollars) },
  ];
  const choices = (
    <>
      <Switch name="Group by" of={GROUPS} value={by} onChange={setBy} />
      <Switch name="Period" of={PERIODS} value={per} onChange={setPer} />
    </>
  );
  return (
    <Section title="Credits spent" action={choices}>
      <Loaded query={query} empty={<Empty icon={ChartColumn} title="Nothing was spent in this period" />}>
        {(rows) => {
          const totals = totalsOf(rows);
          return (
            <>
              <Chart rows={rows} per={per} seriesOf={new Map(totals.map(({ name, series }) => [name, series]))} />
              <Table name="Totals" rows={totals} columns={columns} keyOf={({ name }) => name ?? ''} />
            </>
          );
        }}
      </Loaded>
    </Section>
  );
}
