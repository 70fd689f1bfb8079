import { Balance } from '../settings/credits.tsx';
import { Page, Tabs } from '../ui/page.tsx';
import { BrakeNotice, PullBrake } from './brake.tsx';
import { Ledger } from './ledger.tsx';
import { MonthlyCap } from './monthly-cap.tsx';
import { Spending } from './spending.tsx';

export const SpendPage = ({ tab }: { tab?: string }) => (
  <Page title="Spend" actions={<PullBrake />}>
    <Tabs name="Parts of spend" tabs={{ '/spend': 'Over time', '/spend/ledger': 'Ledger' }} />
    {tab === 'ledger' ? (
      <Ledger />
    ) : (
      <div className="padded stack">
        <BrakeNotice />
        <Balance />
        <MonthlyCap />
        <Spending />
      </div>
    )}
  </Page>
);
