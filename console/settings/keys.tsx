import { KeyRound, Plus } from 'lucide-react';
import { useState } from 'react';
import { write } from '../data/mutations.ts';
import { useApi } from '../data/queries.ts';
import { useHasRole } from '../data/session.ts';
import { FormButton } from '../ui/dialog.tsx';
import { relative } from '../ui/format.ts';
import { MemberFields, memberInput } from './members.tsx';
import { SecretDialog } from './secret-dialog.tsx';
import { SettingsList } from './settings-list.tsx';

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
      action={async (values) => setMade((await write('createKey', memberInput(values))).key)}
    >
      <MemberFields />
    </FormButton>
  );
  return (
    <>
      <SettingsList
        title="API keys"
        about="A key acts as its member, with that member’s role."
        actions={addButton}
        query={keys}
        icon={KeyRound}
        emptyTitle="No keys yet"
        removal={{ verb: 'Revoke', needs: 'admin', effect: 'Whatever uses it stops working at once.' }}
      >
        {({ id, member, role, createdBy, createdAt }) => ({
          key: id,
          title: `${member} (${role})`,
          detail: `${id} · made by ${createdBy}, ${relative(createdAt)}`,
          remove: { what: id, action: () => write('revokeKey', { keyId: id }) },
        })}
      </SettingsList>
      {made && <SecretDialog name="API key" value={made} onClose={() => setMade(undefined)} />}
    </>
  );
}
