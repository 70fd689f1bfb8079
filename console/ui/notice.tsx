import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';

const ICONS = { info: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

export function Notice({
  tone,
  children,
  action,
}: {
  tone: keyof typeof ICONS;
  children: ReactNode;
  action?: ReactNode;
}) {
  const Icon = ICONS[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === 'bad' ? 'alert' : undefined}>
      <Icon />
      <div>{children}</div>
      {action && <span className="row">{action}</span>}
    </div>
  );
}

export const Remarks = ({ tone, of }: { tone: 'info' | 'warn' | 'bad'; of: string[] }) =>
  [...new Set(of)].map((line) => (
    <Notice key={line} tone={tone}>
      {line}
    </Notice>
  ));
