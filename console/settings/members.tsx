import { LogIn, Pencil, Plus, Users } from 'lucide-react';
import { useState } from 'react';
import { call } from '../../client/http.ts';
import { ROLES, type Role } from '../../domain/workspaces/access.ts';
import { useRead } from '../data/read.ts';
import { Action } from '../ui/button.tsx';
import { FormButton } from '../ui/dialog.tsx';
import { Field, Select } from '../ui/fields.tsx';
import type { Values } from '../ui/form.tsx';
import { label } from '../ui/format.ts';
import { Section } from '../ui/page.tsx';
import { Listing, Remove } from './listing.tsx';
import { Secret } from './secret.tsx';

const ROLE_NAMES = Object.fromEntries(ROLES.map((role) => [role, label(role)]));

export const memberIn = (values: Values) => ({ member: values.text('member'), role: values.text('role') as Role });

export const MemberFields = ({ name, role = 'editor' }: { name?: string; role?: Role }) => (
  <>
    <Field label="Member" name="member" defaultValue={name} readOnly={Boolean(name)} required />
    <Select
      label="Role"
      name="role"
      defaultValue={role}
      of={ROLE_NAMES}
      help="An editor plans and edits, an approver decides, an admin sets up, and an operator grants credits."
    />
  </>
);

const put = (values: Values) => call('putMember', memberIn(values));

export function Members() {
  const [link, setLink] = useState<string>();
  const adder = (
    <FormButton button={{ icon: Plus, children: 'Add' }} needs="admin" title="Add a member" submit="Add" act={put}>
      <MemberFields />
    </FormButton>
  );
  return (
    <Section title="Members" about="People and programs that may use this workspace." action={adder}>
      <Listing query={useRead('listMembers', {})} icon={Users} none="No members yet">
        {({ name, role }) => ({
          key: name,
          title: name,
          detail: label(role),
          controls: (
            <>
              <Action
                tone="quiet"
                icon={LogIn}
                needs="admin"
                hint={`Make a sign-in link for ${name}`}
                act={async () => setLink((await call('createSignInLink', { member: name })).url)}
              />
              <FormButton
                button={{ tone: 'quiet', icon: Pencil, hint: `Change the role of ${name}` }}
                needs="admin"
                title="Change the role"
                submit="Save"
                act={put}
              >
                <MemberFields name={name} role={role} />
              </FormButton>
              <Remove verb="Remove" what={name} needs="admin" act={() => call('removeMember', { member: name })}>
                Their keys and sessions end at once. The record keeps their name.
              </Remove>
            </>
          ),
        })}
      </Listing>
      {link && (
        <Secret
          name="Sign-in link, good once for 15 minutes"
          value={new URL(link, location.href).href}
          onClose={() => setLink(undefined)}
        />
      )}
    </Section>
  );
}
