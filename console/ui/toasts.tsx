import { CircleAlert, CircleCheck, X } from 'lucide-react';
import { useSyncExternalStore } from 'react';
import { errorMessage } from '../data/query-client.ts';

const VISIBLE_MS = 6000;

let shown: { text: string; failed: boolean } | null = null;
const changes = new EventTarget();

function show(next: typeof shown): void {
  shown = next;
  changes.dispatchEvent(new Event('change'));
  // An error stays until it is dismissed.
  if (next && !next.failed) setTimeout(() => shown === next && show(null), VISIBLE_MS);
}

export const toast = (text: string) => show({ text, failed: false });
export const toastError = (error: Error) => show({ text: errorMessage(error), failed: true });

function subscribe(listener: () => void) {
  changes.addEventListener('change', listener);
  return () => changes.removeEventListener('change', listener);
}

export function Toasts() {
  const current = useSyncExternalStore(subscribe, () => shown);
  return (
    <div className="toasts" role="status">
      {current && (
        <div className="toast flex-row" data-tone={current.failed ? 'bad' : 'good'}>
          {current.failed ? <CircleAlert /> : <CircleCheck />}
          <p>{current.text}</p>
          <button
            type="button"
            className="button"
            data-tone="quiet"
            data-square
            aria-label="Dismiss"
            onClick={() => show(null)}
          >
            <X />
          </button>
        </div>
      )}
    </div>
  );
}
