import { Component, type ReactNode } from 'react';
import { Failed } from '../ui/states.tsx';

/** A fault in one page leaves the navigation working, and going elsewhere clears it. */
export class Boundary extends Component<{ place: string; children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  override componentDidUpdate({ place }: { place: string }) {
    if (place !== this.props.place && this.state.error) this.setState({ error: undefined });
  }

  override render() {
    const { error } = this.state;
    return error ? <Failed error={new Error(error.message)} retry={() => location.reload()} /> : this.props.children;
  }
}
