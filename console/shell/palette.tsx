import { Activity, Clapperboard, type LucideIcon } from 'lucide-react';
import { use, useState } from 'react';
import { Link } from 'wouter';
import { projectPath, runPath } from '../data/paths.ts';
import { useRead } from '../data/read.ts';
import { Finder } from '../ui/finder.tsx';
import { Closing } from '../ui/form.tsx';
import { PLACES } from './places.ts';

const MOST_SHOWN = 12;

interface Destination {
  path: string;
  name: string;
  icon: LucideIcon;
  key?: string;
}

export function Palette() {
  const close = use(Closing);
  const [words, setWords] = useState('');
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
    <Finder placeholder="A page, a project or a run’s id" onType={setWords}>
      {found.map(({ path, name, icon: Icon, key }) => (
        <Link key={path} href={path} className="place" data-row onClick={close}>
          <Icon /> <span className="cut">{name}</span> {key && <kbd>g {key}</kbd>}
        </Link>
      ))}
      {found.length === 0 && <p className="muted">Nothing matches.</p>}
    </Finder>
  );
}
