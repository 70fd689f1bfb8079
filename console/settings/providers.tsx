import { Gauge, KeyRound, Store } from 'lucide-react';
import type { OutputOf } from '../../client/http.ts';
import { write } from '../data/mutations.ts';
import { useApi } from '../data/queries.ts';
import { FormButton, IconFormButton } from '../ui/dialog.tsx';
import { Field, NumberField } from '../ui/fields.tsx';
import type { FormValues } from '../ui/form.tsx';
import { dateTime } from '../ui/format.ts';
import { Tag } from '../ui/status.tsx';
import { CheckProvider } from './provider-check.tsx';
import { SettingsList } from './settings-list.tsx';

type Provider = OutputOf<'listProviders'>[number];

const LIMITS: [keyof Provider['limits'], string][] = [
  ['jobsAtOnce', 'Jobs at once'],
  ['checksPerSecond', 'Checks a second'],
  ['sendSeconds', 'Seconds to send a request'],
  ['searchSeconds', 'Seconds to search for a lost job'],
  ['jobSeconds', 'Seconds for a job to finish'],
];

function describe({ on, account, setting, takesKey, limits, failing }: Provider): string {
  if (!on) return takesKey ? 'Off. Connect a key to use its models.' : `Off. An operator turns it on with ${setting}.`;
  if (!account) return 'On. It needs no account.';
  const whose = account === 'workspace' ? 'this workspace’s' : 'the installation’s';
  if (failing) return `Failing on ${whose} account since ${dateTime(failing.since)}: ${failing.reason}`;
  return `On ${whose} account${limits.jobsAtOnce ? `, ${limits.jobsAtOnce} at once` : ''}.`;
}

const connecting = ({ title, account }: Provider) =>
  account === 'workspace' ? `Replace the key to ${title}` : `Connect a key to ${title}`;

const Connect = (provider: Provider) => (
  <FormButton
    button={{
      label: connecting(provider),
      ...(provider.on ? { tone: 'quiet', icon: KeyRound } : { children: 'Connect' }),
    }}
    needs="admin"
    title={connecting(provider)}
    submit="Connect"
    action={(values) => write('connectProvider', { provider: provider.name, key: values.text('key') })}
  >
    <Field
      label="Key"
      name="key"
      type="password"
      autoComplete="off"
      required
      help="Stored encrypted, and never shown again. The provider bills your account, and credits are still counted."
    />
  </FormButton>
);

function saveLimits({ name }: Provider, values: FormValues) {
  const changes = values.changed(
    Object.fromEntries(LIMITS.map(([limit]) => [limit, values.optionalNumber(limit) ?? null])),
  );
  return Object.keys(changes).length > 0 && write('limitProvider', { ...changes, provider: name });
}

const Limit = (provider: Provider) => (
  <IconFormButton
    icon={Gauge}
    needs={provider.account === 'workspace' ? 'admin' : 'operator'}
    title={`Limits at ${provider.title}`}
    submit="Save"
    action={(values) => saveLimits(provider, values)}
  >
    <div className="field-grid">
      {LIMITS.map(([limit, label]) => (
        <NumberField
          key={limit}
          label={label}
          name={limit}
          min={0}
          step="any"
          placeholder="The default"
          defaultValue={provider.limits[limit] ?? undefined}
        />
      ))}
    </div>
  </IconFormButton>
);

export const Providers = () => (
  <SettingsList
    title="Providers"
    about="Who makes the paid media, and on whose account."
    query={useApi('listProviders', {}, { live: true })}
    icon={Store}
    emptyTitle="No providers"
    removal={{
      verb: 'Disconnect',
      needs: 'admin',
      effect:
        'The key is erased once the jobs that it bought have ended. New jobs use the installation’s key, if it has one.',
    }}
  >
    {(provider) => ({
      key: provider.name,
      title: (
        <>
          {provider.title}{' '}
          {provider.on && (provider.failing ? <Tag tone="bad" text="Failing" /> : <Tag tone="good" text="On" />)}
        </>
      ),
      detail: describe(provider),
      controls: (
        <>
          {provider.account && <CheckProvider {...provider} />}
          {provider.account && <Limit {...provider} />}
          {provider.takesKey && <Connect {...provider} />}
        </>
      ),
      remove: provider.account === 'workspace' && {
        what: provider.title,
        action: () => write('disconnectProvider', { provider: provider.name }),
      },
    })}
  </SettingsList>
);
