import { Plus, Send } from 'lucide-react';
import { call } from '../../client/http.ts';
import { PLATFORMS, type Platform } from '../data/names.ts';
import { useRead } from '../data/read.ts';
import { FormButton } from '../ui/dialog.tsx';
import { Field, Select } from '../ui/fields.tsx';
import type { Values } from '../ui/form.tsx';
import { Section } from '../ui/page.tsx';
import { Listing, Remove } from './listing.tsx';

const connect = (values: Values) =>
  call('connectAccount', {
    platform: values.text('platform') as Platform,
    name: values.optional('name'),
    clientId: values.text('clientId'),
    clientSecret: values.text('clientSecret'),
    refreshToken: values.text('refreshToken'),
  });

export function Accounts() {
  const connector = (
    <FormButton
      button={{ icon: Plus, children: 'Connect' }}
      needs="admin"
      title="Connect an account"
      submit="Connect"
      act={connect}
    >
      <div className="pairs">
        <Select label="Platform" name="platform" of={PLATFORMS} />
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
    <Section title="Accounts" about="Where runs may post. Every post needs a person’s confirmation." action={connector}>
      <Listing query={useRead('listAccounts', {})} icon={Send} none="No account is connected">
        {({ id, platform, name, visibilities, problem }) => ({
          key: id,
          title: `${name} on ${PLATFORMS[platform]}`,
          detail: problem ?? `May post as: ${visibilities.join(', ')}`,
          controls: (
            <Remove
              verb="Disconnect"
              what={name}
              needs="admin"
              act={() => call('disconnectAccount', { platform, name })}
            >
              Its tokens are erased, and a post that has not gone out to it fails.
            </Remove>
          ),
        })}
      </Listing>
    </Section>
  );
}
