import { useEffect, useEffectEvent } from 'react';

/** Handlers by `KeyboardEvent.key`, with "mod+" for Ctrl or Cmd. None fires in a dialog, and only Ctrl K in a field. */
export function useShortcuts(shortcuts: Record<string, ((event: KeyboardEvent) => unknown) | undefined>): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const target = event.target as HTMLElement;
    const modified = event.ctrlKey || event.metaKey;
    const typing =
      target.closest('input:not([type=range]), textarea, select, video, audio') && !(modified && event.key === 'k');
    const pressing = event.key === ' ' && target.closest('button:not(.clip), summary');
    if (typing || pressing || event.altKey || document.querySelector('dialog[open]')) return;
    const shortcut = shortcuts[`${modified ? 'mod+' : ''}${event.key}`];
    if (!shortcut) return;
    event.preventDefault();
    shortcut(event);
  });
  useEffect(() => {
    window.addEventListener('keydown', onKey);
    return () => window.removeEventListener('keydown', onKey);
  }, []);
}

/** Moves the focus to the next or the previous row of a list. */
export function focusRow(by: 1 | -1, within: ParentNode = document): void {
  const rows = [...within.querySelectorAll<HTMLElement>('[data-row]')];
  rows[Math.max(0, rows.indexOf(document.activeElement as HTMLElement) + by)]?.focus();
}
