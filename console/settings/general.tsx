import { LogOut } from 'lucide-react';
import { useSession } from '../data/session.ts';
import { ShortcutList } from '../shell/shortcut-list.tsx';
import { ThemeSwitch } from '../shell/theme.tsx';
import { ActionButton } from '../ui/button.tsx';
import { Section } from '../ui/page.tsx';
import { AddCredits, Balance } from './credits.tsx';

async function signOut() {
  await fetch('/sign-out', { method: 'POST' });
  // The next user of this tab must not see unsent requests or unsaved edits.
  sessionStorage.clear();
  location.assign('/');
}

export function General() {
  const { name, role, workspace } = useSession();
  return (
    <>
      <Section
        title="Credits"
        about="A credit is a cent of a paid model. Drafts use credits too, and cost no money."
        actions={<AddCredits />}
      >
        <Balance />
      </Section>
      <Section title="Appearance" about="Kept in this browser." actions={<ThemeSwitch />} />
      <Section
        title="Session"
        about={`${name}, ${role} in the workspace “${workspace}”`}
        actions={
          <ActionButton icon={LogOut} action={signOut}>
            Sign out
          </ActionButton>
        }
      />
      <Section title="Keyboard">
        <ShortcutList />
      </Section>
    </>
  );
}
