import { Menu, OctagonPause, Search } from 'lucide-react';
import { useRef, useState } from 'react';
import { Link, useLocation } from 'wouter';
import { count } from '../../domain/words.ts';
import { useApi } from '../data/queries.ts';
import { useSession } from '../data/session.ts';
import { useInbox } from '../runs/use-inbox.ts';
import { Dialog } from '../ui/dialog.tsx';
import { focusRow, useShortcuts } from '../ui/shortcuts.ts';
import { CommandPalette } from './command-palette.tsx';
import { NAV_ITEMS } from './nav-items.ts';
import { ShortcutList } from './shortcut-list.tsx';

const CHORD_MS = 1500;
const DIALOGS = { 'Go to': CommandPalette, Keyboard: ShortcutList };

export function Sidebar() {
  const me = useSession();
  const [currentPath, navigate] = useLocation();
  const [dialog, setDialog] = useState<keyof typeof DIALOGS>();
  const Content = dialog && DIALOGS[dialog];
  const credits = useApi('getCredits', {}, { live: true }).data;
  const braked = useApi('getBrake', {}, { live: true }).data?.paused;
  const { total } = useInbox();

  const chordAt = useRef(-CHORD_MS);
  useShortcuts({
    ...Object.fromEntries(
      NAV_ITEMS.map(({ key, path }) => [key, () => performance.now() - chordAt.current < CHORD_MS && navigate(path)]),
    ),
    g: () => {
      chordAt.current = performance.now();
    },
    'mod+k': () => setDialog('Go to'),
    '?': () => setDialog('Keyboard'),
    j: () => focusRow(1),
    k: () => focusRow(-1),
  });

  return (
    <nav className="sidebar flex-column" aria-label="Main">
      <a className="skip" href="#main">
        Skip to content
      </a>
      <div className="brand flex-row">
        <img src="/assets/icon.svg" alt="" width={20} height={20} />
        Greenlight
      </div>
      <button type="button" className="nav-link search" onClick={() => setDialog('Go to')}>
        <Search /> Search <kbd>Ctrl K</kbd>
      </button>
      {NAV_ITEMS.map(({ path, prefix, name, icon: Icon }, index) => (
        <Link
          key={path}
          href={path}
          className={index < 3 ? 'nav-link' : 'nav-link desktop-only'}
          aria-current={currentPath.startsWith(prefix) ? 'page' : undefined}
        >
          <Icon /> {name}
          {path === '/inbox' && total && <span className="count">{total}</span>}
        </Link>
      ))}
      <button type="button" className="nav-link more" onClick={() => setDialog('Go to')}>
        <Menu /> More
      </button>
      <div className="sidebar-foot">
        {braked && (
          <Link href="/spend" className="nav-link" data-tone="warn">
            <OctagonPause /> Spending is paused
          </Link>
        )}
        <Link href="/settings" className="account flex-row plain">
          <span className="avatar centered" aria-hidden>
            {[...me.name][0]}
          </span>
          <span className="truncate">
            <strong>{me.name}</strong>
            <small>{credits ? count(credits.available, 'credit') : me.workspace}</small>
          </span>
        </Link>
      </div>
      {Content && (
        <Dialog key={dialog} title={dialog} onClose={() => setDialog(undefined)}>
          <Content />
        </Dialog>
      )}
    </nav>
  );
}
