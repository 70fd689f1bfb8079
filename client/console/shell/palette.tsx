import { Activity, Clapperboard, type LucideIcon } from 'lucide-react';
import { type KeyboardEvent, use, useState } from 'react';
import { Link } from 'wouter';
import { projectPath, runPath } from '../data/paths.ts';
import { useRead } from '../data/read.ts';
import { Closing } from '../ui/form.tsx';
import { focusRow } from '../ui/shortcuts.ts';
import { PLACES } from './places.ts';

const MOST_SHOWN = 12;

interface Destination {
  path: string;
  name: string;
  icon: LucideIcon;
  key?: string;
}

function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
  const { key, currentTarget, target } = event;
  if (key === 'ArrowDown' || key === 'ArrowUp') focusRow(key === 'ArrowDown' ? 1 : -1, currentTarget);
  else if (key === 'Enter' && target instanceof HTMLInputElement) currentTarget.querySelector('a')?.click();
  else return;
  event.preventDefault();
}

export function Palette() {
  const close = use(Closing);
  const [typed, setTyped] = useState('');
  const words = typed.trim();
  const projects = useRead('listProjects', { limit: 1000 }).data ?? [];
  const named: Destination[] = [
    ...PLACES,
    ...projects.map(({ name }) => ({ path: projectPath(name), name, icon: Clapperboard })),
  ];
  const found: Destination[] = [
    ...(/^run_\w+$/.test(words) ? [{ path: runPath(words), name: words, icon: Activity }] : []),
    ...named.filter(({ name }) => name.toLowerCase().includes(words.toLowerCase())).slice(0, MOST_SHOWN),
  ];
  return (
    <search className="palette" onKeyDown={onKeyDown}>
      <input
        aria-label="Search"
        placeholder="A page, a project or a run’s id"
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
      {found.map(({ path, name, icon: Icon, key }) => (
        <Link key={path} href={path} className="place" data-row onClick={close}>
          <Icon /> <span className="cut">{name}</span> {key && <kbd>g {key}</kbd>}
        </Link>
      ))}
      {found.length === 0 && <p className="muted">Nothing matches.</p>}
    </search>
  );
}
