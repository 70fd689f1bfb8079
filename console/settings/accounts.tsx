import { Plus, Send } from 'lucide-react';
import { PLATFORM_LABELS, type Platform } from '../data/labels.ts';
import { write } from '../data/mutations.ts';
import { useApi } from '../data/queries.ts';
import { FormButton } from '../ui/dialog.tsx';
import { Field, Select } from '../ui/fields.tsx';
import type { FormValues } from '../ui/form.tsx';
import { SettingsList } from './settings-list.tsx';

const connect = (values: FormValues) =>
  write('connectAccount', {
    platform: values.text('platform') as Platform,
    name: values.optional('name'),
    clientId: values.text('clientId'),
    clientSecret: values.text('clientSecret'),
    refreshToken: values.text('refreshToken'),
  });

export function Accounts() {
  const addButton = (
    <FormButton
      button={{ icon: Plus, children: 'Connect' }}
      needs="admin"
      title="Connect an account"
      submit="Connect"
      action={connect}
    >
      <div className="field-grid">
        <Select label="Platform" name="platform" options={PLATFORM_LABELS} defaultValue="youtube" />
        <Field label="Name" name="name" placeholder="As the platform has it" />
      </div>
      <Field
        label="Client id"
        name="clientId"
        required
        help="Of your own developer app. TikTok calls it the client key."
      />
      <Field label="Client secret" name="clientSecret" type="password" required />
      <Field
        label="Refresh token"
        name="refreshToken"
        type="password"
        required
        help="Stored encrypted, and never shown again."
      />
    </FormButton>
  );
  return (
    <SettingsList
      title="Accounts"
      about="Where runs may post. Every post needs a person’s confirmation."
      actions={addButton}
      query={useApi('listAccounts', {})}
      icon={Send}
      emptyTitle="No account is connected"
      removal={{
        verb: 'Disconnect',
        needs: 'admin',
        effect: 'Its tokens are erased, and a post that has not gone out to it fails.',
      }}
    >
      {({ id, platform, name, visibilities, problem }) => ({
        key: id,
        title: `${name} on ${PLATFORM_LABELS[platform]}`,
        detail: problem ?? `May post as: ${visibilities.join(', ')}`,
        remove: { what: name, action: () => write('disconnectAccount', { platform, name }) },
      })}
    </SettingsList>
  );
}
