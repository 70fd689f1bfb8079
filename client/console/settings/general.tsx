import { LogOut } from 'lucide-react';
import { useMe } from '../data/session.ts';
import { ThemeSwitch } from '../shell/theme.tsx';
import { Action } from '../ui/button.tsx';
import { Facts, Section } from '../ui/page.tsx';
import { AddCredits, Balance } from './credits.tsx';

const SHORTCUTS = {
  'Ctrl K': 'Go to a page, project or run',
  'J, K': 'Move through a list',
  '/': 'Write a request',
  Space: 'Play or pause',
  '[, ], S': 'Trim or split the selected clip at the playhead',
};

async function signOut() {
  await fetch('/sign-out', { method: 'POST' });
  // Unsent requests and unsaved edits are not for the next person.
  sessionStorage.clear();
  location.assign('/');
}

export function General() {
  const { name, role, workspace } = useMe();
  return (
    <>
      <Section
        title="Credits"
        about="A credit is a cent of a paid model. Drafts use credits too, and cost no money."
        action={<AddCredits />}
      >
        <Balance />
      </Section>
      <Section title="Appearance" about="Kept in this browser." action={<ThemeSwitch />} />
      <Section
        title="Session"
        about={`${name}, ${role} in the workspace ${workspace}`}
        action={
          <Action icon={LogOut} act={signOut}>
            Sign out
          </Action>
        }
      />
      <Section title="Keyboard">
        <Facts of={SHORTCUTS} />
      </Section>
    </>
  );
}
