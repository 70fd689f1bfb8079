import { type LucideIcon, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Role } from '../../domain/workspaces/access.ts';
import { FormButton } from '../ui/dialog.tsx';
import type { FormProps } from '../ui/form.tsx';
import { Section, type SectionProps } from '../ui/page.tsx';
import { EmptyState, QueryView, type QueryViewProps } from '../ui/states.tsx';

interface Entry {
  key: string;
  title: ReactNode;
  detail?: ReactNode;
  controls?: ReactNode;
  /** Adds a button that removes the entry, after a confirmation. */
  remove?: false | { what: string; action: FormProps['action']; fields?: ReactNode };
}

interface SettingsListProps<Row> extends Omit<SectionProps, 'children'> {
  query: QueryViewProps<Row[]>['query'];
  icon: LucideIcon;
  emptyTitle: string;
  removal: { verb: string; needs: Role; effect: string };
  children(row: Row): Entry;
}

/** A section that lists configured things, such as keys or members, each with its buttons. */
export function SettingsList<Row>({ query, icon, emptyTitle, removal, children, ...section }: SettingsListProps<Row>) {
  const { verb, needs, effect } = removal;
  return (
    <Section {...section}>
      <div className="card settings-list">
        <QueryView query={query} empty={<EmptyState icon={icon} title={emptyTitle} />}>
          {(rows) => (
            <ul className="list">
              {rows.map(children).map(({ key, title, detail, controls, remove }) => (
                <li key={key}>
                  <div>
                    <p>{title}</p>
                    {detail && <small>{detail}</small>}
                  </div>
                  {controls}
                  {remove && (
                    <FormButton
                      button={{ tone: 'quiet', icon: Trash2, label: `${verb} ${remove.what}` }}
                      title={`${verb} ${remove.what}?`}
                      submit={verb}
                      tone="danger"
                      needs={needs}
                      action={remove.action}
                    >
                      <p>{effect}</p>
                      {remove.fields}
                    </FormButton>
                  )}
                </li>
              ))}
            </ul>
          )}
        </QueryView>
      </div>
    </Section>
  );
}
