import { useEffect, useState } from 'react';
import { useSession } from './session.ts';

/** State that survives a reload of this tab. It is read once, so the caller must remount when `name` changes. */
export function useSessionStorage<Value>(name: string, initial: Value) {
  const key = `${useSession().workspace} ${name}`;
  const [value, setValue] = useState<Value>(() => JSON.parse(sessionStorage.getItem(key) ?? 'null') ?? initial);
  useEffect(() => sessionStorage.setItem(key, JSON.stringify(value)), [key, value]);
  return [value, setValue] as const;
}

export function clearSessionStorage(workspace: string, ...names: string[]): void {
  for (const name of names) sessionStorage.removeItem(`${workspace} ${name}`);
}
