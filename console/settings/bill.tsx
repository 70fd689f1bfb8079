import { range } from 'd3-array';
import { Download, ReceiptText, Scale } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import type { OutputOf } from '../../client/http.ts';
import { count } from '../../domain/words.ts';
import { runPath } from '../data/paths.ts';
import { useApi } from '../data/queries.ts';
import { errorMessage } from '../data/query-client.ts';
import { useHasRole, useSession } from '../data/session.ts';
import { Button } from '../ui/button.tsx';
import { DescriptionList } from '../ui/description-list.tsx';
import { Checkbox, Picker } from '../ui/fields.tsx';
import { dateTime, exactDollars, joinFacts, number } from '../ui/format.ts';
import { Notice } from '../ui/notice.tsx';
import { Section } from '../ui/page.tsx';
import { EmptyState, QueryView } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';

type Report = OutputOf<'getReport'>;
type Billing = NonNullable<Report['billing']>;
type Period = { month: string; all: boolean };

const MOST_LISTED = 50;
const MONTH = new Intl.DateTimeFormat('en', { month: 'long', year: 'numeric', timeZone: 'UTC' });

const DIFFERENCES: Record<Billing['differences'][number]['kind'], string> = {
  not_in_books: 'Billed, but not in the books',
  not_billed: 'In the books, but not billed yet',
  other_amount: 'Billed at another amount',
};

const COLUMNS: Column<Report['models'][number]>[] = [
  { name: 'Model', cell: ({ model }) => model },
  { name: 'Jobs', width: 70, numeric: true, desktopOnly: true, cell: ({ purchases }) => number(purchases) },
  { name: 'Credits', width: 70, numeric: true, cell: ({ credits }) => number(credits) },
  { name: 'Cost', width: 84, numeric: true, cell: ({ dollars }) => exactDollars(dollars) },
];

function lastYear(): Record<string, string> {
  const now = new Date();
  const starts = range(13).map((back) => new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - back)));
  return Object.fromEntries(starts.map((start) => [start.toISOString().slice(0, 7), MONTH.format(start)]));
}

function Differences({ differences }: Pick<Billing, 'differences'>) {
  const own = useSession().workspace;
  return (
    <div>
      <ul className="list" aria-label="Differences">
        {differences.slice(0, MOST_LISTED).map(({ kind, model, job, at, run, purchase, workspace, ...amounts }) => (
          <li key={`${job} ${purchase}`}>
            <div>
              <p>
                {run && workspace === own ? <Link href={runPath(run)}>{DIFFERENCES[kind]}</Link> : DIFFERENCES[kind]}
              </p>
              <small>{joinFacts(workspace !== own && workspace, model, dateTime(at), job && `job ${job}`)}</small>
            </div>
            <p className="numeric">
              {exactDollars(amounts.billedDollars)} billed
              <br />
              <small>{exactDollars(amounts.bookedDollars)} booked</small>
            </p>
          </li>
        ))}
      </ul>
      {differences.length > MOST_LISTED && <small>The CSV file has all {number(differences.length)}.</small>}
    </div>
  );
}

function Comparison({ accounts, differences }: Billing) {
  const providers = useApi('listProviders', {}).data;
  const own = useSession().workspace;
  const wasRead = accounts.some(({ noRecords }) => !noRecords);
  const agreement = wasRead ? 'The records that were read agree with the books.' : 'Nothing could be compared.';
  return (
    <>
      <Notice tone={differences.length > 0 ? 'warn' : wasRead ? 'good' : 'info'}>
        <p>
          {differences.length > 0 ? `The books and the bill differ on ${count(differences.length, 'job')}.` : agreement}
        </p>
        {accounts.map(({ provider, keyOf, jobs, noRecords }) => {
          const title = providers?.find(({ name }) => name === provider)?.title ?? provider;
          const whose = keyOf === null ? 'the installation' : keyOf === own ? 'this workspace' : keyOf;
          const outcome = noRecords ? `not compared. ${noRecords}` : 'compared.';
          const line = `${title}, on ${whose}’s key: ${count(jobs, 'job')} ${outcome}`;
          return (
            <p key={line} className="small">
              {line}
            </p>
          );
        })}
      </Notice>
      {differences.length > 0 && <Differences differences={differences} />}
    </>
  );
}

function Month({ report: { credits, dollars, models, unconfirmed }, period }: { report: Report; period: Period }) {
  // The providers are asked only when a person presses the button.
  const compared = useApi('getReport', { ...period, compare: true }, { immutable: true, enabled: false });
  const billing = compared.isFetching || compared.error ? undefined : compared.data?.billing;
  const query = new URLSearchParams({ month: period.month, all: `${period.all}`, compare: `${Boolean(billing)}` });
  return (
    <div className="stack">
      <DescriptionList
        stats
        items={{
          'Credits spent': number(credits),
          'Providers’ cost': exactDollars(dollars),
          'Unconfirmed charges': number(unconfirmed.length),
        }}
      />
      <div className="row">
        <Button icon={Scale} needs="admin" busy={compared.isFetching} onClick={() => compared.refetch()}>
          Compare with the bill
        </Button>
        <a className="button" data-tone="quiet" href={`/v1/report.csv?${query}`} download>
          <Download /> CSV
        </a>
      </div>
      {compared.error && <Notice tone="bad">{errorMessage(compared.error)}</Notice>}
      <div className="stack comparison" role="status">
        {billing && <Comparison {...billing} />}
      </div>
      {models.length > 0 ? (
        <Table name="Bought" rows={models} columns={COLUMNS} getKey={({ provider, model }) => `${provider} ${model}`} />
      ) : (
        <EmptyState icon={ReceiptText} title="Nothing was bought in this month" />
      )}
    </div>
  );
}

export function Bill() {
  const months = lastYear();
  const [period, setPeriod] = useState<Period>({ month: Object.keys(months)[0] ?? '', all: false });
  const choices = (
    <>
      {useHasRole('operator') && (
        <Checkbox checked={period.all} onChange={({ target }) => setPeriod({ ...period, all: target.checked })}>
          Every workspace
        </Checkbox>
      )}
      <Picker
        label="Month"
        options={months}
        value={period.month}
        onChange={(month) => setPeriod({ ...period, month })}
      />
    </>
  );
  return (
    <Section
      title="The books and the bill"
      about="What was bought in a UTC month, job by job against each provider’s own records."
      actions={choices}
    >
      <QueryView query={useApi('getReport', period)}>{(report) => <Month report={report} period={period} />}</QueryView>
    </Section>
  );
}
