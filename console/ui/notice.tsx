import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { inConsoleWords } from '../data/wording.ts';

const ICONS = { info: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

interface NoticeProps {
  tone: keyof typeof ICONS;
  children: ReactNode;
  actions?: ReactNode;
}

export function Notice({ tone, children, actions }: NoticeProps) {
  const Icon = ICONS[tone];
  return (
    <div className="notice row" data-tone={tone} role={tone === 'bad' ? 'alert' : undefined}>
      <Icon />
      <div>{children}</div>
      {actions && <span className="row">{actions}</span>}
    </div>
  );
}

export const NoticeList = ({ tone, lines }: { tone: 'info' | 'warn' | 'bad'; lines: string[] }) =>
  [...new Set(lines)].map((line) => (
    <Notice key={line} tone={tone}>
      {inConsoleWords(line)}
    </Notice>
  ));
