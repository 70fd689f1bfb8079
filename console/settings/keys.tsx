import { KeyRound, Plus } from 'lucide-react';
import { useState } from 'react';
import { call } from '../../client/http.ts';
import { useRead } from '../data/read.ts';
import { useMay } from '../data/session.ts';
import { FormButton } from '../ui/dialog.tsx';
import { relative } from '../ui/format.ts';
import { Section } from '../ui/page.tsx';
import { Listing, Remove } from './listing.tsx';
import { MemberFields, memberIn } from './members.tsx';
import { Secret } from './secret.tsx';

export function Keys() {
  const admin = useMay('admin');
  const keys = useRead('listKeys', {}, { enabled: admin });
  const [made, setMade] = useState<string>();
  if (!admin) return null;
  const maker = (
    <FormButton
      button={{ icon: Plus, children: 'New key' }}
      title="New API key"
      submit="Create"
      act={async (values) => setMade((await call('createKey', memberIn(values))).key)}
    >
      <MemberFields />
    </FormButton>
  );
  return (
    <Section title="API keys" about="A key acts as its member, with that member’s role." action={maker}>
      <Listing query={keys} icon={KeyRound} none="No keys yet">
        {({ id, member, role, createdBy, createdAt }) => ({
          key: id,
          title: `${member} (${role})`,
          detail: `${id} · made by ${createdBy}, ${relative(createdAt)}`,
          controls: (
            <Remove verb="Revoke" what={id} needs="admin" act={() => call('revokeKey', { keyId: id })}>
              Whatever uses it stops working at once.
            </Remove>
          ),
        })}
      </Listing>
      {made && <Secret name="API key" value={made} onClose={() => setMade(undefined)} />}
    </Section>
  );
}
