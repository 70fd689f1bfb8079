import { Activity, Clapperboard } from 'lucide-react';
import { use, useState } from 'react';
import { Link } from 'wouter';
import { projectPath, runPath } from '../data/paths.ts';
import { useApi } from '../data/queries.ts';
import { CloseDialogContext } from '../ui/form.tsx';
import { SearchList } from '../ui/search-list.tsx';
import { NAV_ITEMS } from './nav-items.ts';

const MAX_SHOWN = 12;

type Destination = Pick<(typeof NAV_ITEMS)[number], 'path' | 'name' | 'icon'> & { key?: string };

export function CommandPalette() {
  const close = use(CloseDialogContext);
  const [words, setWords] = useState('');
  const projects = useApi('listProjects', { limit: 1000 }).data ?? [];
  const named: Destination[] = [
    ...NAV_ITEMS,
    ...projects.map(({ name }) => ({ path: projectPath(name), name, icon: Clapperboard })),
  ];
  const found: Destination[] = [
    ...(/^run_\w+$/.test(words) ? [{ path: runPath(words), name: words, icon: Activity }] : []),
    ...named.filter(({ name }) => name.toLowerCase().includes(words.toLowerCase())).slice(0, MAX_SHOWN),
  ];
  return (
    <SearchList placeholder="A page, a project or a run’s id" onType={setWords}>
      {found.map(({ path, name, icon: Icon, key }) => (
        <Link key={path} href={path} className="nav-link" data-row onClick={close}>
          <Icon /> <span className="truncate">{name}</span> {key && <kbd>g {key}</kbd>}
        </Link>
      ))}
      {found.length === 0 && <p className="muted">Nothing matches.</p>}
    </SearchList>
  );
}
