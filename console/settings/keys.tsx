import { KeyRound, Plus } from 'lucide-react';
import { useState } from 'react';
import { call } from '../../client/http.ts';
import { useApi } from '../data/queries.ts';
import { useHasRole } from '../data/session.ts';
import { FormButton } from '../ui/dialog.tsx';
import { relative } from '../ui/format.ts';
import { Section } from '../ui/page.tsx';
import { MemberFields, memberInput } from './members.tsx';
import { SecretDialog } from './secret-dialog.tsx';
import { RemoveButton, SettingsList } from './settings-list.tsx';

export function Keys() {
  const admin = useHasRole('admin');
  const keys = useApi('listKeys', {}, { enabled: admin });
  const [made, setMade] = useState<string>();
  if (!admin) return null;
  const addButton = (
    <FormButton
      button={{ icon: Plus, children: 'New key' }}
      title="New API key"
      submit="Create"
      action={async (values) => setMade((await call('createKey', memberInput(values))).key)}
    >
      <MemberFields />
    </FormButton>
  );
  return (
    <Section title="API keys" about="A key acts as its member, with that member’s role." actions={addButton}>
      <SettingsList query={keys} icon={KeyRound} emptyTitle="No keys yet">
        {({ id, member, role, createdBy, createdAt }) => ({
          key: id,
          title: `${member} (${role})`,
          detail: `${id} · made by ${createdBy}, ${relative(createdAt)}`,
          controls: (
            <RemoveButton verb="Revoke" what={id} needs="admin" action={() => call('revokeKey', { keyId: id })}>
              Whatever uses it stops working at once.
            </RemoveButton>
          ),
        })}
      </SettingsList>
      {made && <SecretDialog name="API key" value={made} onClose={() => setMade(undefined)} />}
    </Section>
  );
}
