import { ChartColumn } from 'lucide-react';
import { useState } from 'react';
import { count } from '../../../domain/words.ts';
import { IDLE_MS, type RowOf, useRead } from '../data/read.ts';
import { dollars, number } from '../ui/format.ts';
import { Section, Switch } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';

const GROUPS = { project: 'Project', model: 'Model', schedule: 'Schedule' };
const PERIODS = { day: '30 days', month: '12 months' };
const UNNAMED = { project: 'Erased projects', model: 'Unknown', schedule: 'Outside any schedule' };
/** The biggest spenders have a colour each, and the rest share one. */
const COLOURS = 5;

type Row = RowOf<'getSpending'>;
type Per = keyof typeof PERIODS;

/** Every UTC day or month that the report covers, spent in or not. */
function periodsOf(per: Per): string[] {
  const now = new Date();
  const [year, month, day] = [now.getUTCFullYear(), now.getUTCMonth(), now.getUTCDate()];
  const ago = (back: number) =>
    new Date(per === 'day' ? Date.UTC(year, month, day - back) : Date.UTC(year, month - back));
  return Array.from({ length: per === 'day' ? 31 : 13 }, (_, back) =>
    ago(back)
      .toISOString()
      .slice(0, per === 'day' ? 10 : 7),
  ).reverse();
}

function totalsOf(rows: Row[]) {
  const totals = new Map<Row['name'], Omit<Row, 'period'>>();
  for (const { name, credits, dollars } of rows) {
    const sum = totals.get(name);
    totals.set(name, { name, credits: credits + (sum?.credits ?? 0), dollars: dollars + (sum?.dollars ?? 0) });
  }
  return [...totals.values()]
    .sort((a, b) => b.credits - a.credits)
    .map((total, rank) => ({ ...total, series: Math.min(rank, COLOURS) }));
}

function Chart({ rows, per, seriesOf }: { rows: Row[]; per: Per; seriesOf: Map<Row['name'], number> }) {
  const bars = periodsOf(per).map((period) => {
    const parts = Array.from({ length: COLOURS + 1 }, (_, series) => ({ series, credits: 0 }));
    for (const { name, credits } of rows.filter((row) => row.period.startsWith(period))) {
      const part = parts[seriesOf.get(name) ?? COLOURS];
      if (part) part.credits += credits;
    }
    return { period, parts, total: parts.reduce((sum, { credits }) => sum + credits, 0) };
  });
  const most = Math.max(1, ...bars.map(({ total }) => total));
  const spoken = bars.flatMap(({ period, total }) => (total ? `${period}: ${count(total, 'credit')}` : [])).join(', ');
  return (
    <div className="chart" role="img" aria-label={spoken}>
      <small>{count(most, 'credit')}</small>
      <div className="bars">
        {bars.map(({ period, parts, total }) => (
          <div key={period} title={`${period}: ${count(total, 'credit')}`}>
            {parts.map(
              ({ series, credits }) =>
                credits > 0 && <i key={series} data-series={series} style={{ height: `${(100 * credits) / most}%` }} />,
            )}
          </div>
        ))}
      </div>
      <div className="spread">
        <small>{bars[0]?.period}</small>
        <small>{bars.at(-1)?.period}</small>
      </div>
    </div>
  );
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
