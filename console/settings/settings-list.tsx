import { type LucideIcon, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Role } from '../../domain/workspaces/access.ts';
import { FormButton } from '../ui/dialog.tsx';
import { EmptyState, QueryView, type QueryViewProps } from '../ui/states.tsx';

interface Entry {
  key: string;
  title: ReactNode;
  detail?: ReactNode;
  controls?: ReactNode;
}

interface SettingsListProps<Row> {
  query: QueryViewProps<Row[]>['query'];
  icon: LucideIcon;
  emptyTitle: string;
  children(row: Row): Entry;
}

/** A short list of configured things, such as keys or members, each with its buttons. */
export function SettingsList<Row>({ query, icon, emptyTitle, children }: SettingsListProps<Row>) {
  return (
    <div className="card settings-list">
      <QueryView query={query} empty={<EmptyState icon={icon} title={emptyTitle} />}>
        {(rows) => (
          <ul className="list">
            {rows.map(children).map(({ key, title, detail, controls }) => (
              <li key={key}>
                <div>
                  <p>{title}</p>
                  {detail && <small>{detail}</small>}
                </div>
                {controls}
              </li>
            ))}
          </ul>
        )}
      </QueryView>
    </div>
  );
}

interface RemoveButtonProps {
  verb: string;
  what: string;
  needs: Role;
  action(): unknown;
  children: ReactNode;
}

export const RemoveButton = ({ verb, what, needs, action, children }: RemoveButtonProps) => (
  <FormButton
    button={{ tone: 'quiet', icon: Trash2, label: `${verb} ${what}` }}
    title={`${verb} ${what}?`}
    submit={verb}
    tone="danger"
    {...{ needs, action }}
  >
    <p>{children}</p>
  </FormButton>
);
