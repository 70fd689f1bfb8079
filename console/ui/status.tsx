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
import { label } from './format.ts';

type Look = [icon: LucideIcon, tone: 'good' | 'bad' | 'warn' | 'info' | 'plain', text?: string];

const LOOKS: Record<string, Look> = {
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
  waited: [CircleCheck, 'plain'],
  pending: [Circle, 'plain'],
  waiting: [CircleDashed, 'plain'],
  queued: [CircleDashed, 'plain'],
  unused: [CircleDashed, 'plain'],
};

export const lookOf = (status: string): Look => LOOKS[status] ?? [CircleMinus, 'plain'];

export const nameOfStatus = (status: string): string => lookOf(status)[2] ?? label(status);

/** `bare` leaves the words to screen readers. */
export function Status({ of, bare }: { of: string; bare?: boolean }) {
  const [[Icon, tone], text] = [lookOf(of), nameOfStatus(of)];
  return (
    <span className="status" data-tone={tone} title={bare ? text : undefined}>
      <Icon className={Icon === LoaderCircle ? 'spin' : undefined} />
      <span className={bare ? 'unseen' : 'status-text'}>{text}</span>
    </span>
  );
}
