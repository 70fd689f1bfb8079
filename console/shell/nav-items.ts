import {
  Activity,
  CalendarClock,
  ChartColumn,
  Clapperboard,
  Images,
  Inbox,
  LayoutTemplate,
  ScrollText,
  Settings,
  UsersRound,
} from 'lucide-react';

/** `key` follows "g" as a shortcut. An item is highlighted on every path that starts with its `prefix`. */
export const NAV_ITEMS = [
  { path: '/inbox', prefix: '/inbox', name: 'Inbox', icon: Inbox, key: 'i' },
  { path: '/projects', prefix: '/project', name: 'Projects', icon: Clapperboard, key: 'p' },
  { path: '/runs', prefix: '/runs', name: 'Runs', icon: Activity, key: 'r' },
  { path: '/cast', prefix: '/cast', name: 'Cast', icon: UsersRound, key: 'a' },
  { path: '/library', prefix: '/library', name: 'Library', icon: Images, key: 'l' },
  { path: '/templates', prefix: '/templates', name: 'Templates', icon: LayoutTemplate, key: 't' },
  { path: '/recipes', prefix: '/recipes', name: 'Recipes', icon: ScrollText, key: 'e' },
  { path: '/schedules', prefix: '/schedules', name: 'Schedules', icon: CalendarClock, key: 'c' },
  { path: '/spend', prefix: '/spend', name: 'Spend', icon: ChartColumn, key: 'm' },
  { path: '/settings', prefix: '/settings', name: 'Settings', icon: Settings, key: 'o' },
];
