import { Menu, OctagonPause, Search } from 'lucide-react';
import { useRef, useState } from 'react';
import { Link, useLocation } from 'wouter';
import { IDLE_MS, useRead } from '../data/read.ts';
import { useMe } from '../data/session.ts';
import { useInbox } from '../ops/inbox.ts';
import { Dialog } from '../ui/dialog.tsx';
import { number } from '../ui/format.ts';
import { focusRow, useShortcuts } from '../ui/shortcuts.ts';
import { Palette } from './palette.tsx';
import { PLACES } from './places.ts';
import { ShortcutList } from './shortcut-list.tsx';

const CHORD_MS = 1500;

export function Sidebar() {
  const me = useMe();
  const [here, go] = useLocation();
  const [searching, setSearching] = useState(false);
  const [helping, setHelping] = useState(false);
  const credits = useRead('getCredits', {}, { every: IDLE_MS }).data;
  const braked = useRead('getBrake', {}, { every: IDLE_MS }).data?.paused;
  const { total } = useInbox(IDLE_MS);

  const chordAt = useRef(-CHORD_MS);
  useShortcuts({
    ...Object.fromEntries(
      PLACES.map(({ key, path }) => [key, () => performance.now() - chordAt.current < CHORD_MS && go(path)]),
    ),
    g: () => {
      chordAt.current = performance.now();
    },
    'mod+k': () => setSearching(true),
    '?': () => setHelping(true),
    j: () => focusRow(1),
    k: () => focusRow(-1),
  });

  return (
    <nav className="sidebar" aria-label="Main">
      <a className="skip" href="#main">
        Skip to content
      </a>
      <div className="brand">
        <img src="/assets/icon.svg" alt="" width={20} height={20} />
        Greenlight
      </div>
      <button type="button" className="place search" onClick={() => setSearching(true)}>
        <Search /> Search <kbd>Ctrl K</kbd>
      </button>
      {PLACES.map(({ path, stem, name, icon: Icon }, index) => (
        <Link
          key={path}
          href={path}
          className={index < 3 ? 'place' : 'place minor'}
          aria-current={here.startsWith(stem) ? 'page' : undefined}
        >
          <Icon /> {name}
          {path === '/inbox' && total && <span className="count">{total}</span>}
        </Link>
      ))}
      <button type="button" className="place more" onClick={() => setSearching(true)}>
        <Menu /> More
      </button>
      <div className="sidebar-foot">
        {braked && (
          <Link href="/spend" className="place" data-tone="warn">
            <OctagonPause /> Spending is paused
          </Link>
        )}
        <Link href="/settings" className="account">
          <span className="avatar" aria-hidden>
            {[...me.name][0]}
          </span>
          <span className="cut">
            <strong>{me.name}</strong>
            <small>{credits ? `${number(credits.available)} credits` : me.workspace}</small>
          </span>
        </Link>
      </div>
      {searching && (
        <Dialog title="Go to" onClose={() => setSearching(false)}>
          <Palette />
        </Dialog>
      )}
      {helping && (
        <Dialog title="Keyboard" onClose={() => setHelping(false)}>
          <ShortcutList />
        </Dialog>
      )}
    </nav>
  );
}
