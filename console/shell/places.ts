import { Activity, CalendarClock, ChartColumn, Clapperboard, Images, Inbox, ScrollText, Settings } from 'lucide-react';

/** `key` follows "g" as a shortcut. `stem` starts the path of every page under the place. */
export const PLACES = [
  { path: '/inbox', stem: '/inbox', name: 'Inbox', icon: Inbox, key: 'i' },
  { path: '/projects', stem: '/project', name: 'Projects', icon: Clapperboard, key: 'p' },
  { path: '/runs', stem: '/runs', name: 'Runs', icon: Activity, key: 'r' },
  { path: '/library', stem: '/library', name: 'Library', icon: Images, key: 'l' },
  { path: '/recipes', stem: '/recipes', name: 'Recipes', icon: ScrollText, key: 'e' },
  { path: '/schedules', stem: '/schedules', name: 'Schedules', icon: CalendarClock, key: 'c' },
  { path: '/spend', stem: '/spend', name: 'Spend', icon: ChartColumn, key: 'm' },
  { path: '/settings', stem: '/settings', name: 'Settings', icon: Settings, key: 'o' },
];
