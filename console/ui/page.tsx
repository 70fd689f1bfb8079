import { ChevronRight } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { Link, useLocation } from 'wouter';

interface PageProps {
  title: string;
  /** The parent page, shown as a breadcrumb. */
  parent?: [path: string, title: string];
  badge?: ReactNode;
  actions?: ReactNode;
  layout?: 'padded' | 'narrow';
  children: ReactNode;
}

export function Page({ title, parent, badge, actions, layout, children }: PageProps) {
  useEffect(() => {
    document.title = `${title} · Greenlight`;
  }, [title]);
  return (
    <>
      <header className="page-head space-between">
        <div className="page-title flex-row">
          {parent && (
            <>
              <Link href={parent[0]}>{parent[1]}</Link>
              <ChevronRight />
            </>
          )}
          <h1 className="truncate">{title}</h1>
          {badge}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      <div className={layout}>{children}</div>
    </>
  );
}

export interface SectionProps {
  title: string;
  about?: string;
  actions?: ReactNode;
  children?: ReactNode;
}

export const Section = ({ title, about, actions, children }: SectionProps) => (
  <section className="section">
    <div className="section-head space-between wrap">
      <div>
        <h2>{title}</h2>
        {about && <p className="muted">{about}</p>}
      </div>
      {actions && <div className="row">{actions}</div>}
    </div>
    {children}
  </section>
);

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
