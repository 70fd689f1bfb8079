import { LogIn, Pencil, Plus, Users } from 'lucide-react';
import { useState } from 'react';
import { call } from '../../client/http.ts';
import { ROLES, type Role } from '../../domain/workspaces/access.ts';
import { write } from '../data/mutations.ts';
import { useApi } from '../data/queries.ts';
import { describeTiming } from '../recipes/schedule-fields.tsx';
import { ActionButton } from '../ui/button.tsx';
import { FormButton } from '../ui/dialog.tsx';
import { Checkbox, Field, Select } from '../ui/fields.tsx';
import type { FormValues } from '../ui/form.tsx';
import { humanize } from '../ui/format.ts';
import { NoticeList } from '../ui/notice.tsx';
import { scopeOf } from './rules.tsx';
import { SecretDialog } from './secret-dialog.tsx';
import { SettingsList } from './settings-list.tsx';

const ROLE_NAMES = Object.fromEntries(ROLES.map((role) => [role, humanize(role)]));

export const memberInput = (values: FormValues) => ({
  member: values.text('member'),
  role: values.text('role') as Role,
});

export const MemberFields = ({ name, role = 'editor' }: { name?: string; role?: Role }) => (
  <>
    <Field label="Member" name="member" defaultValue={name} readOnly={Boolean(name)} required />
    <Select
      label="Role"
      name="role"
      defaultValue={role}
      options={ROLE_NAMES}
      help="An editor plans and edits, an approver decides, an admin sets up, and an operator grants credits."
    />
  </>
);

/** What a member has approved in advance, which is paused `when` they can no longer approve. */
function Handover({ member, when }: { member: string; when: string }) {
  const rules = useApi('listRules', {}).data?.filter(({ by, revokedAt }) => by === member && !revokedAt) ?? [];
  const schedules = useApi('listSchedules', {}).data ?? [];
  if (rules.length === 0) return null;
  const lines = rules.map((rule) => {
    const schedule = schedules.find((each) => each.rule === rule.id);
    return schedule ? `The schedule of ${schedule.recipe}: ${describeTiming(schedule)}` : scopeOf(rule);
  });
  return (
    <>
      <p>{when}, what they approved in advance is paused:</p>
      <NoticeList tone="warn" lines={lines} />
      <Checkbox name="takeOver">Take these over, so that they go on in my name</Checkbox>
    </>
  );
}

const add = (values: FormValues) => write('putMember', { ...memberInput(values), onlyIfNew: true });
const put = (values: FormValues) =>
  write('putMember', { ...memberInput(values), takeOver: values.checked('takeOver') });

export function Members() {
  const [link, setLink] = useState<string>();
  const addButton = (
    <FormButton button={{ icon: Plus, children: 'Add' }} needs="admin" title="Add a member" submit="Add" action={add}>
      <MemberFields />
    </FormButton>
  );
  return (
    <>
      <SettingsList
        title="Members"
        about="People and programs that may use this workspace."
        actions={addButton}
        query={useApi('listMembers', {})}
        icon={Users}
        emptyTitle="No members yet"
        removal={{
          verb: 'Remove',
          needs: 'admin',
          effect: 'Their keys and sessions end at once. The record keeps their name.',
        }}
      >
        {({ name, role }) => ({
          key: name,
          title: name,
          detail: humanize(role),
          controls: (
            <>
              <ActionButton
                tone="quiet"
                icon={LogIn}
                needs="admin"
                label={`Make a sign-in link for ${name}`}
                action={async () => setLink((await call('createSignInLink', { member: name })).url)}
              />
              <FormButton
                button={{ tone: 'quiet', icon: Pencil, label: `Change the role of ${name}` }}
                needs="admin"
                title="Change the role"
                submit="Save"
                action={put}
              >
                <MemberFields name={name} role={role} />
                <Handover member={name} when="With a role below approver" />
              </FormButton>
            </>
          ),
          remove: {
            what: name,
            fields: <Handover member={name} when="Once they are removed" />,
            action: (values) => write('removeMember', { member: name, takeOver: values.checked('takeOver') }),
          },
        })}
      </SettingsList>
      {link && (
        <SecretDialog
          name="Sign-in link, good once for 15 minutes"
          value={new URL(link, location.href).href}
          onClose={() => setLink(undefined)}
        />
      )}
    </>
  );
}
