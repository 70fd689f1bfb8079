import { useState } from 'react';
import { SegmentedControl } from '../ui/segmented-control.tsx';

const THEMES = { system: 'System', light: 'Light', dark: 'Dark' };
type Theme = keyof typeof THEMES;

const chosen = () => (localStorage.getItem('theme') ?? 'system') as Theme;

export function applyTheme(): void {
  document.documentElement.dataset.theme = chosen();
}

export function ThemeSwitch() {
  const [theme, setTheme] = useState(chosen);
  function choose(next: Theme) {
    localStorage.setItem('theme', next);
    applyTheme();
    setTheme(next);
  }
  return <SegmentedControl name="Theme" options={THEMES} value={theme} onChange={choose} />;
}
