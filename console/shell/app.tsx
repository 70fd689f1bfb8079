import { Compass, LoaderCircle } from 'lucide-react';
import { useEffect } from 'react';
import { Link, Redirect, Route, Switch, useLocation } from 'wouter';
import { isSignedOut, refresh } from '../data/cache.ts';
import { IDLE_MS, useRead } from '../data/read.ts';
import { Session } from '../data/session.ts';
import { LibraryPage } from '../library/library-page.tsx';
import { InboxPage } from '../ops/inbox-page.tsx';
import { RunPage } from '../ops/run-page.tsx';
import { RunsPage } from '../ops/runs-page.tsx';
import { SpendPage } from '../ops/spend-page.tsx';
import { ProjectPage } from '../projects/project-page.tsx';
import { ProjectsPage } from '../projects/projects-page.tsx';
import { RecipePage } from '../recipes/recipe-page.tsx';
import { RecipesPage } from '../recipes/recipes-page.tsx';
import { SchedulePage } from '../recipes/schedule-page.tsx';
import { SchedulesPage } from '../recipes/schedules-page.tsx';
import { SettingsPage } from '../settings/settings-page.tsx';
import { Page } from '../ui/page.tsx';
import { Empty, Failed, Loading } from '../ui/states.tsx';
import { Toasts } from '../ui/toasts.tsx';
import { Boundary } from './boundary.tsx';
import { Sidebar } from './sidebar.tsx';
import { SignIn } from './sign-in.tsx';

const RECONNECT_MS = 1000;

const Routes = () => (
  <Switch>
    <Route path="/">
      <Redirect to="/projects" replace />
    </Route>
    <Route path="/inbox/:run?">{({ run }) => <InboxPage open={run} />}</Route>
    <Route path="/projects" component={ProjectsPage} />
    <Route path="/project" component={ProjectPage} />
    <Route path="/runs" component={RunsPage} />
    <Route path="/runs/:run/:part?">{({ run, part }) => <RunPage key={run} id={run} part={part} />}</Route>
    <Route path="/library" component={LibraryPage} />
    <Route path="/recipes" component={RecipesPage} />
    <Route path="/recipes/:name">{({ name }) => <RecipePage key={name} name={name} />}</Route>
    <Route path="/schedules" component={SchedulesPage} />
    <Route path="/schedules/:id">{({ id }) => <SchedulePage key={id} id={id} />}</Route>
    <Route path="/spend/:part?">{({ part }) => <SpendPage part={part} />}</Route>
    <Route path="/settings/:part?">{({ part }) => <SettingsPage part={part} />}</Route>
    <Route>
      <Page title="Not found">
        <Empty icon={Compass} title="There is no page here" action={<Link href="/projects">Go to projects</Link>} />
      </Page>
    </Route>
  </Switch>
);

export function App() {
  const { data: me, error, refetch } = useRead('getMe', {}, { every: IDLE_MS });
  const [path] = useLocation();
  const away = Boolean(error) && !isSignedOut(error);
  useEffect(() => {
    if (!away) return;
    const timer = setInterval(() => refetch({ cancelRefetch: false }), RECONNECT_MS);
    return () => {
      clearInterval(timer);
      void refresh();
    };
  }, [away, refetch]);
  useEffect(() => {
    if (path) window.scrollTo(0, 0);
  }, [path]);

  if (isSignedOut(error)) return <SignIn />;
  if (!me)
    return <main className="gate">{error ? <Failed error={error} retry={() => refetch()} /> : <Loading />}</main>;
  return (
    <Session value={me}>
      <div className="shell">
        <Sidebar />
        <main id="main" tabIndex={-1}>
          <Boundary place={path}>
            <Routes />
          </Boundary>
        </main>
      </div>
      {away && (
        <div className="away" role="alert">
          <LoaderCircle className="spin" /> Reconnecting. What you see may be out of date.
        </div>
      )}
      <Toasts />
    </Session>
  );
}
