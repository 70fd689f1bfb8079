import { KeyRound, Plus, Users } from 'lucide-react';
import { useState } from 'react';
import { ROLES, type Role } from '../../../domain/access.ts';
import { call } from '../../http/client.ts';
import { useRead } from '../data/read.ts';
import { useMay } from '../data/session.ts';
import { Action } from '../ui/button.tsx';
import { Dialog, FormButton } from '../ui/dialog.tsx';
import { Field, Select, type Values } from '../ui/form.tsx';
import { label, relative } from '../ui/format.ts';
import { Section } from '../ui/page.tsx';
import { Listing, Remove } from './listing.tsx';

const memberIn = (values: Values) => ({ member: values.text('member'), role: values.text('role') as Role });

const MemberFields = ({ name, role = 'editor' }: { name?: string; role?: Role }) => (
  <>
    <Field label="Member" name="member" defaultValue={name} readOnly={Boolean(name)} required />
    <Select
      label="Role"
      name="role"
      defaultValue={role}
      of={Object.fromEntries(ROLES.map((each) => [each, label(each)]))}
      help="An editor plans and edits, an approver decides, an admin sets up, and an operator grants credits."
    />
  </>
);

export function Members() {
  const admin = useMay('admin');
  const keys = useRead('listKeys', {}, { enabled: admin });
  const [secret, setSecret] = useState<{ title: string; value: string }>();
  const put = (values: Values) => call('putMember', memberIn(values));
  const makeKey = async (values: Values) =>
    setSecret({ title: 'API key', value: (await call('createKey', memberIn(values))).key });
  const makeLink = async (member: string) =>
    setSecret({
      title: 'Sign-in link, good once for 15 minutes',
      value: (await call('createSignInLink', { member })).url,
    });
  return (
    <>
      <Section
        title="Members"
        action={
          <FormButton
            button={{ icon: Plus, children: 'Add' }}
            needs="admin"
            title="Add a member"
            submit="Add"
            act={put}
          >
            <MemberFields />
          </FormButton>
        }
      >
        <Listing query={useRead('listMembers', {})} icon={Users} none="No members yet">
          {({ name, role }) => ({
            key: name,
            title: name,
            controls: (
              <>
                <Action tone="quiet" needs="admin" act={() => makeLink(name)}>
                  Sign-in link
                </Action>
                <FormButton
                  button={{ children: label(role) }}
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
      </Section>
      {admin && (
        <Section
          title="API keys"
          about="A key acts as its member, with that member’s role."
          action={
            <FormButton button={{ icon: Plus, children: 'New key' }} title="New API key" submit="Create" act={makeKey}>
              <MemberFields />
            </FormButton>
          }
        >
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
        </Section>
      )}
      {secret && (
        <Dialog title="Copy it now" onClose={() => setSecret(undefined)}>
          <Field
            label={secret.title}
            className="code"
            readOnly
            value={secret.value}
            onFocus={({ target }) => target.select()}
            help="It is shown only this once."
          />
        </Dialog>
      )}
    </>
  );
}
