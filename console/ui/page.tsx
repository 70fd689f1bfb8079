import { ChevronRight } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { Link, useLocation } from 'wouter';

interface PageProps {
  title: string;
  /** The parent page, shown as a breadcrumb. */
  parent?: [path: string, title: string];
  badge?: ReactNode;
  actions?: ReactNode;
  layout?: 'full' | 'padded' | 'narrow';
  children: ReactNode;
}

export function Page({ title, parent, badge, actions, layout = 'full', children }: PageProps) {
  useEffect(() => {
    document.title = `${title} · Greenlight`;
  }, [title]);
  return (
    <>
      <header className="page-head">
        <div className="page-title">
          {parent && (
            <>
              <Link href={parent[0]}>{parent[1]}</Link>
              <ChevronRight />
            </>
          )}
          <h1>{title}</h1>
          {badge}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      <div data-layout={layout}>{children}</div>
    </>
  );
}

interface SectionProps {
  title: string;
  about?: string;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Section({ title, about, actions, children }: SectionProps) {
  return (
    <section className="section">
      <div className="section-head">
        <div>
          <h2>{title}</h2>
          {about && <p>{about}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

/** Keeps the current tab in view on a phone, where the tabs scroll sideways. */
const scrollToTab = (tab: HTMLElement | null) => void tab?.parentElement?.scrollTo(tab.offsetLeft - innerWidth / 3, 0);

/** `tabs` maps each path to its label. */
export function Tabs({ name, tabs }: { name: string; tabs: Record<string, string> }) {
  const [currentPath] = useLocation();
  return (
    <nav className="tabs" aria-label={name}>
      {Object.entries(tabs).map(([path, text]) => (
        <Link
          key={path}
          href={path}
          ref={currentPath === path ? scrollToTab : undefined}
          aria-current={currentPath === path ? 'page' : undefined}
        >
          {text}
        </Link>
      ))}
    </nav>
  );
}
