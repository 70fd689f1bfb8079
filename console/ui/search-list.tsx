import type { KeyboardEvent, ReactNode } from 'react';
import { focusRow } from './shortcuts.ts';

function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
  const { key, currentTarget, target } = event;
  if (key === 'ArrowDown' || key === 'ArrowUp') focusRow(key === 'ArrowDown' ? 1 : -1, currentTarget);
  else if (key === 'Enter' && target instanceof HTMLInputElement) currentTarget.querySelector('a')?.click();
  else return;
  event.preventDefault();
}

interface SearchListProps {
  placeholder: string;
  onType(words: string): void;
  children: ReactNode;
}

/** A search box over links. The arrows move through them, and Enter follows the first. */
export const SearchList = ({ placeholder, onType, children }: SearchListProps) => (
  <search className="search-list flex-column" onKeyDown={onKeyDown}>
    <input aria-label="Search" placeholder={placeholder} onChange={({ target }) => onType(target.value.trim())} />
    {children}
  </search>
);
