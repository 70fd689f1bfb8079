import { Compass, LoaderCircle } from 'lucide-react';
import { useEffect, useState } from 'react';
import { Link, Redirect, Route, Switch, useLocation } from 'wouter';
import { CastPage } from '../cast/cast-page.tsx';
import { keepLive } from '../data/live.ts';
import { useApi } from '../data/queries.ts';
import { isSignedOut, refreshQueries } from '../data/query-client.ts';
import { SessionContext } from '../data/session.ts';
import { LibraryPage } from '../library/library-page.tsx';
import { ProjectPage } from '../projects/project-page.tsx';
import { ProjectsPage } from '../projects/projects-page.tsx';
import { RecipePage } from '../recipes/recipe-page.tsx';
import { RecipesPage } from '../recipes/recipes-page.tsx';
import { SchedulePage } from '../recipes/schedule-page.tsx';
import { SchedulesPage } from '../recipes/schedules-page.tsx';
import { InboxPage } from '../runs/inbox-page.tsx';
import { RunPage } from '../runs/run-page.tsx';
import { RunsPage } from '../runs/runs-page.tsx';
import { SettingsPage } from '../settings/settings-page.tsx';
import { SpendPage } from '../spend/spend-page.tsx';
import { TemplatePage } from '../templates/template-page.tsx';
import { TemplatesPage } from '../templates/templates-page.tsx';
import { Page } from '../ui/page.tsx';
import { EmptyState, ErrorState, Loading } from '../ui/states.tsx';
import { Toasts } from '../ui/toasts.tsx';
import { ErrorBoundary } from './error-boundary.tsx';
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
    <Route path="/runs/:run/:tab?">{({ run, tab }) => <RunPage key={run} id={run} tab={tab} />}</Route>
    <Route path="/cast/:tab?">{({ tab }) => <CastPage tab={tab} />}</Route>
    <Route path="/library" component={LibraryPage} />
    <Route path="/templates" component={TemplatesPage} />
    <Route path="/templates/:name">{({ name }) => <TemplatePage key={name} name={name} />}</Route>
    <Route path="/recipes" component={RecipesPage} />
    <Route path="/recipes/:name">{({ name }) => <RecipePage key={name} name={name} />}</Route>
    <Route path="/schedules" component={SchedulesPage} />
    <Route path="/schedules/:id">{({ id }) => <SchedulePage key={id} id={id} />}</Route>
    <Route path="/spend/:tab?">{({ tab }) => <SpendPage tab={tab} />}</Route>
    <Route path="/settings/:tab?">{({ tab }) => <SettingsPage tab={tab} />}</Route>
    <Route>
      <Page title="Not found">
        <EmptyState
          icon={Compass}
          title="There is no page here"
          actions={<Link href="/projects">Go to projects</Link>}
        />
      </Page>
    </Route>
  </Switch>
);

export function App() {
  const { data: me, error: latestError, isPending, refetch } = useApi('getMe', {}, { live: Boolean });
  // A query with no data forgets its error while it is read again, which would take the sign-in form away.
  const [error, setError] = useState(latestError);
  if (!isPending && error !== latestError) setError(latestError);
  const [path] = useLocation();
  const disconnected = Boolean(error) && !isSignedOut(error);
  useEffect(() => {
    if (!disconnected) return;
    const timer = setInterval(() => refetch({ cancelRefetch: false }), RECONNECT_MS);
    return () => {
      clearInterval(timer);
      void refreshQueries();
    };
  }, [disconnected, refetch]);
  const signedIn = Boolean(me) && !isSignedOut(error);
  useEffect(() => (signedIn ? keepLive() : undefined), [signedIn]);
  useEffect(() => {
    if (path) window.scrollTo(0, 0);
  }, [path]);

  if (isSignedOut(error)) return <SignIn />;
  if (!me)
    return (
      <main className="centered-page centered">
        {error ? <ErrorState error={error} retry={() => refetch()} /> : <Loading />}
      </main>
    );
  return (
    <SessionContext value={me}>
      <div className="shell">
        <Sidebar />
        <main id="main" tabIndex={-1}>
          <ErrorBoundary path={path}>
            <Routes />
          </ErrorBoundary>
        </main>
      </div>
      {disconnected && (
        <div className="reconnecting flex-row" role="alert">
          <LoaderCircle className="spin" /> Reconnecting. What you see may be out of date.
        </div>
      )}
      <Toasts />
    </SessionContext>
  );
}
