import { useMemo, useSyncExternalStore } from 'react';
import { useSession } from './session.ts';

/** A browser tells every tab of a change but the one that made it. */
const tellThisTab = () => dispatchEvent(new Event('storage'));

function subscribe(onChange: () => void) {
  addEventListener('storage', onChange);
  return () => removeEventListener('storage', onChange);
}

export interface Stored<Value> {
  get(): Value | null;
  set(value: Value | null): void;
}

/** A member's choices that outlast the tab. All of this browser's tabs share them. */
export function useLocalStorage<Value>(name: string): [Value | null, Stored<Value>] {
  const session = useSession();
  const key = JSON.stringify([session.workspace, session.name, name]);
  const text = useSyncExternalStore(subscribe, () => localStorage.getItem(key));
  const stored: Stored<Value> = {
    get: () => JSON.parse(localStorage.getItem(key) ?? 'null'),
    set(value) {
      if (value === null) localStorage.removeItem(key);
      else localStorage.setItem(key, JSON.stringify(value));
      tellThisTab();
    },
  };
  return [useMemo(() => JSON.parse(text ?? 'null'), [text]), stored];
}
