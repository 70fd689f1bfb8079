import { useEffect, useState } from 'react';
import { useMe } from './session.ts';

/** State that outlives a reload of this tab. A component that uses it is remounted when `name` changes. */
export function useKept<Value>(name: string, initial: Value) {
  const key = `${useMe().workspace} ${name}`;
  const [value, setValue] = useState<Value>(() => JSON.parse(sessionStorage.getItem(key) ?? 'null') ?? initial);
  useEffect(() => sessionStorage.setItem(key, JSON.stringify(value)), [key, value]);
  return [value, setValue] as const;
}

export function forgetKept(workspace: string, ...names: string[]): void {
  for (const name of names) sessionStorage.removeItem(`${workspace} ${name}`);
}
