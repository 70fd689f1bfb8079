import { ChevronRight } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { Link, useLocation } from 'wouter';

interface PageProps {
  title: string;
  /** The page above this one. */
  under?: [path: string, title: string];
  beside?: ReactNode;
  actions?: ReactNode;
  layout?: 'full' | 'padded' | 'narrow';
  children: ReactNode;
}

export function Page({ title, under, beside, actions, layout = 'full', children }: PageProps) {
  useEffect(() => {
    document.title = `${title} · Greenlight`;
  }, [title]);
  return (
    <>
      <header className="page-head">
        <div className="page-title">
          {under && (
            <>
              <Link href={under[0]}>{under[1]}</Link>
              <ChevronRight />
            </>
          )}
          <h1>{title}</h1>
          {beside}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      <div className="page-body" data-layout={layout}>
        {children}
      </div>
    </>
  );
}

export function Section({
  title,
  about,
  action,
  children,
}: {
  title: string;
  about?: string;
  action?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <section className="section">
      <div className="section-head">
        <div>
          <h2>{title}</h2>
          {about && <p>{about}</p>}
        </div>
        {action && <div className="row">{action}</div>}
      </div>
      {children}
    </section>
  );
}

/** On a phone, the tabs scroll sideways. */
const reveal = (tab: HTMLElement | null) => void tab?.parentElement?.scrollTo(tab.offsetLeft - innerWidth / 3, 0);

/** Links to the parts of a page, by path. */
export function Tabs({ name, of }: { name: string; of: Record<string, string> }) {
  const [here] = useLocation();
  return (
    <nav className="tabs" aria-label={name}>
      {Object.entries(of).map(([path, text]) => (
        <Link
          key={path}
          href={path}
          ref={here === path ? reveal : undefined}
          aria-current={here === path ? 'page' : undefined}
        >
          {text}
        </Link>
      ))}
    </nav>
  );
}
