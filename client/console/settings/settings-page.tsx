import { Page, Tabs } from '../ui/page.tsx';
import { Accounts } from './accounts.tsx';
import { Brand } from './brand.tsx';
import { General } from './general.tsx';
import { Knowledge } from './knowledge.tsx';
import { Members } from './members.tsx';
import { Plugins } from './plugins.tsx';
import { Rules } from './rules.tsx';

const PARTS = [
  { path: '/settings', name: 'General', Part: General },
  { path: '/settings/rules', name: 'Spending rules', Part: Rules },
  { path: '/settings/brand', name: 'Brand', Part: Brand },
  { path: '/settings/knowledge', name: 'Knowledge', Part: Knowledge },
  { path: '/settings/plugins', name: 'Plugins', Part: Plugins },
  { path: '/settings/accounts', name: 'Accounts', Part: Accounts },
  { path: '/settings/members', name: 'Members and keys', Part: Members },
];

export function SettingsPage({ part }: { part?: string }) {
  const Part = PARTS.find(({ path }) => path === `/settings/${part}`)?.Part ?? General;
  return (
    <Page title="Settings">
      <Tabs name="Parts of settings" of={Object.fromEntries(PARTS.map(({ path, name }) => [path, name]))} />
      <div className="narrow">
        <Part />
      </div>
    </Page>
  );
}
