import { Component, type ReactNode } from 'react';
import { ErrorState } from '../ui/states.tsx';

/** Catches a page's render error, so that the sidebar keeps working. Navigating clears the error. */
export class ErrorBoundary extends Component<{ path: string; children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  override componentDidUpdate({ path }: { path: string }) {
    if (path !== this.props.path && this.state.error) this.setState({ error: undefined });
  }

  override render() {
    const { error } = this.state;
    if (!error) return this.props.children;
    return <ErrorState error={new Error(error.message)} retry={() => location.reload()} />;
  }
}
