import { CircleAlert, CircleCheck, X } from 'lucide-react';
import { useEffect, useState, useSyncExternalStore } from 'react';
import { errorMessage } from '../data/query-client.ts';

const VISIBLE_MS = { done: 6000, failed: 12_000 };

let shown: { text: string; failed: boolean } | null = null;
const changes = new EventTarget();

function show(next: typeof shown): void {
  shown = next;
  changes.dispatchEvent(new Event('change'));
}

export const toast = (text: string) => show({ text, failed: false });
export const toastError = (error: Error) => show({ text: errorMessage(error), failed: true });

function subscribe(listener: () => void) {
  changes.addEventListener('change', listener);
  return () => changes.removeEventListener('change', listener);
}

/** A popover is the one thing that shows above an open dialog. */
const raise = (element: HTMLElement | null) => element?.showPopover();

export function Toasts() {
  const current = useSyncExternalStore(subscribe, () => shown);
  const [beingRead, setBeingRead] = useState<typeof shown>(null);
  useEffect(() => {
    if (!current || current === beingRead) return;
    const timer = setTimeout(() => show(null), VISIBLE_MS[current.failed ? 'failed' : 'done']);
    return () => clearTimeout(timer);
  }, [current, beingRead]);
  return (
    <div role="status">
      {current && (
        <div
          key={current.text}
          ref={raise}
          popover="manual"
          className="toast flex-row"
          data-tone={current.failed ? 'bad' : 'good'}
          onPointerEnter={() => setBeingRead(current)}
          onPointerLeave={() => setBeingRead(null)}
        >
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
