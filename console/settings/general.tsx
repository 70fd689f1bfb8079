import { LogOut } from 'lucide-react';
import { useMe } from '../data/session.ts';
import { ShortcutList } from '../shell/shortcut-list.tsx';
import { ThemeSwitch } from '../shell/theme.tsx';
import { Action } from '../ui/button.tsx';
import { Section } from '../ui/page.tsx';
import { AddCredits, Balance } from './credits.tsx';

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
        about={`${name}, ${role} in the workspace “${workspace}”`}
        action={
          <Action icon={LogOut} act={signOut}>
            Sign out
          </Action>
        }
      />
      <Section title="Keyboard">
        <ShortcutList />
      </Section>
    </>
  );
}
