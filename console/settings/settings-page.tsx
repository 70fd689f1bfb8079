import { Page, Tabs } from '../ui/page.tsx';
import { Accounts } from './accounts.tsx';
import { Bill } from './bill.tsx';
import { Brand } from './brand.tsx';
import { Documents } from './documents.tsx';
import { Feedback } from './feedback.tsx';
import { General } from './general.tsx';
import { Keys } from './keys.tsx';
import { Limits } from './limits.tsx';
import { Members } from './members.tsx';
import { Models } from './models.tsx';
import { Plugins } from './plugins.tsx';
import { Providers } from './providers.tsx';
import { Rules } from './rules.tsx';

const TABS = [
  { path: '/settings', name: 'General', sections: [General] },
  { path: '/settings/rules', name: 'Spending rules', sections: [Rules, Limits] },
  { path: '/settings/brand', name: 'Brand', sections: [Brand] },
  { path: '/settings/knowledge', name: 'Knowledge', sections: [Documents, Feedback] },
  { path: '/settings/plugins', name: 'Plugins', sections: [Plugins] },
  { path: '/settings/providers', name: 'Providers', sections: [Providers, Models, Bill] },
  { path: '/settings/accounts', name: 'Accounts', sections: [Accounts] },
  { path: '/settings/members', name: 'Members and keys', sections: [Members, Keys] },
];

export function SettingsPage({ tab }: { tab?: string }) {
  const sections = TABS.find(({ path }) => path === `/settings/${tab}`)?.sections ?? [General];
  return (
    <Page title="Settings">
      <Tabs name="Parts of settings" tabs={Object.fromEntries(TABS.map(({ path, name }) => [path, name]))} />
      <div className="narrow">
        {sections.map((Section) => (
          <Section key={Section.name} />
        ))}
      </div>
    </Page>
  );
}
