import type { UseQueryResult } from '@tanstack/react-query';
import { CircleAlert, type LucideIcon, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Problem } from '../../client/http.ts';
import { errorMessage, isOutage } from '../data/query-client.ts';
import { Button } from './button.tsx';

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  actions?: ReactNode;
}

export const EmptyState = ({ icon: Icon, title, children, actions }: EmptyStateProps) => (
  <div className="empty flex-column">
    <span className="empty-icon centered">
      <Icon />
    </span>
    <strong>{title}</strong>
    {children && <p>{children}</p>}
    {actions}
  </div>
);

export const Loading = () => (
  <div className="loading flex-column" role="status" aria-label="Loading">
    <i />
    <i />
    <i />
  </div>
);

export function ErrorState({ error, retry }: { error: Error; retry(): unknown }) {
  const missing = error instanceof Problem && error.status === 404;
  return (
    <div role="alert">
      <EmptyState
        icon={missing ? SearchX : CircleAlert}
        title={missing ? 'Not found' : 'This could not be loaded'}
        actions={<Button onClick={retry}>Try again</Button>}
      >
        {errorMessage(error)}
      </EmptyState>
    </div>
  );
}

export interface QueryViewProps<Data> {
  query: Pick<UseQueryResult<Data>, 'data' | 'error'> & { refetch(): unknown };
  /** Shown in place of an empty list. */
  empty?: ReactNode;
  children(data: Data): ReactNode;
}

/** Renders a query's loading, error, empty or loaded state. During an outage, the last data stays on screen. */
export function QueryView<Data>({ query, empty, children }: QueryViewProps<Data>) {
  const { data, error } = query;
  if (error && (data === undefined || !isOutage(error)))
    return <ErrorState error={error} retry={() => query.refetch()} />;
  if (data === undefined) return <Loading />;
  return empty && Array.isArray(data) && data.length === 0 ? empty : children(data);
}
