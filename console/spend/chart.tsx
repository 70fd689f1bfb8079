import { rollup, sort, sum } from 'd3-array';
import { count } from '../../domain/words.ts';
import type { RowOf } from '../data/queries.ts';

/** The biggest spenders have a colour each, and the rest share one. */
export const COLOURS = ['#23a56b', '#4f83e8', '#e5a43a', '#9a72e6', '#e06c84', '#9a9ea7'];
export const OTHERS = COLOURS.length - 1;

export type SpendRow = RowOf<'getSpending'>;
export type Per = 'day' | 'month';

/** Every UTC day or month that the report covers, including those with no spending. */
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

const NAMES = {
  day: new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', timeZone: 'UTC' }),
  month: new Intl.DateTimeFormat('en', { month: 'short', year: 'numeric', timeZone: 'UTC' }),
};

export const creditsIn = (rows: SpendRow[]) => sum(rows, ({ credits }) => credits);

interface ChartProps {
  rows: SpendRow[];
  per: Per;
  seriesOf: Map<SpendRow['name'], number>;
}

export function Chart({ rows, per, seriesOf }: ChartProps) {
  const bars = periodsOf(per).map((period) => {
    const spent = rows.filter((row) => row.period.startsWith(period));
    const bySeries = rollup(spent, creditsIn, ({ name }) => seriesOf.get(name) ?? OTHERS);
    return {
      period: NAMES[per].format(new Date(period)),
      parts: sort(bySeries, ([series]) => series).filter(([, credits]) => credits > 0),
      total: creditsIn(spent),
    };
  });
  const most = Math.max(1, ...bars.map(({ total }) => total));
  const description = bars
    .flatMap(({ period, total }) => (total ? `${period}: ${count(total, 'credit')}` : []))
    .join(', ');
  return (
    <div className="chart" role="img" aria-label={description}>
      <small>{count(most, 'credit')}</small>
      <div className="bars">
        {bars.map(({ period, parts, total }) => (
          <div key={period} title={`${period}: ${count(total, 'credit')}`}>
            {parts.map(([series, credits]) => (
              <i key={series} style={{ height: `${(100 * credits) / most}%`, background: COLOURS[series] }} />
            ))}
          </div>
        ))}
      </div>
      <div className="space-between">
        <small>{bars[0]?.period}</small>
        <small>{bars.at(-1)?.period}</small>
      </div>
    </div>
  );
}
