import {
  Ban,
  Circle,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleHelp,
  CircleMinus,
  CirclePause,
  CircleX,
  LoaderCircle,
  type LucideIcon,
} from 'lucide-react';
import { humanize } from './format.ts';

type StatusStyle = [icon: LucideIcon, tone: 'good' | 'bad' | 'warn' | 'info' | 'plain', text?: string];

const STYLES: Record<string, StatusStyle> = {
  planning: [LoaderCircle, 'info'],
  running: [LoaderCircle, 'info'],
  under_way: [LoaderCircle, 'info'],
  asking: [CircleHelp, 'warn', 'Needs an answer'],
  awaiting_approval: [CircleDot, 'warn', 'Needs approval'],
  paused: [CirclePause, 'warn'],
  completed: [CircleCheck, 'good'],
  done: [CircleCheck, 'good'],
  made: [CircleCheck, 'good'],
  active: [CircleDot, 'good'],
  failed: [CircleX, 'bad'],
  not_runnable: [Ban, 'bad'],
  ok: [CircleCheck, 'good', 'Passed'],
  wrong: [CircleX, 'bad', 'Failed'],
  waited: [CircleCheck, 'plain'],
  pending: [Circle, 'plain'],
  waiting: [CircleDashed, 'plain'],
  queued: [CircleDashed, 'plain'],
  unused: [CircleDashed, 'plain'],
};

export const statusStyle = (status: string): StatusStyle => STYLES[status] ?? [CircleMinus, 'plain'];

export const statusLabel = (status: string): string => statusStyle(status)[2] ?? humanize(status);

/** With `iconOnly`, the label is only for screen readers. */
export function Status({ status, iconOnly }: { status: string; iconOnly?: boolean }) {
  const [[Icon, tone], text] = [statusStyle(status), statusLabel(status)];
  return (
    <span className="status" data-tone={tone} title={iconOnly ? text : undefined}>
      <Icon className={Icon === LoaderCircle ? 'spin' : undefined} />
      <span className={iconOnly ? 'sr-only' : 'status-text'}>{text}</span>
    </span>
  );
}

/** A name, after the icon of its status. */
export const StatusName = ({ status, name }: { status: string; name: string }) => (
  <>
    <Status status={status} iconOnly /> <span className="truncate">{name}</span>
  </>
);

export const Tag = ({ tone, title, text }: { tone?: string; title?: string; text: string }) => (
  <span className="tag" data-tone={tone} title={title}>
    {text}
  </span>
);
