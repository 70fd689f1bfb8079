import { type LucideIcon, Trash2 } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import type { Role } from '../../domain/workspaces/access.ts';
import { FormButton } from '../ui/dialog.tsx';
import { Empty, Loaded } from '../ui/states.tsx';

interface Entry {
  key: string;
  title: ReactNode;
  detail?: ReactNode;
  controls?: ReactNode;
}

interface ListingProps<Row> {
  query: ComponentProps<typeof Loaded<Row[]>>['query'];
  icon: LucideIcon;
  none: string;
  children(row: Row): Entry;
}

/** A short list of things that are set up, each with its controls. */
export function Listing<Row>({ query, icon, none, children }: ListingProps<Row>) {
  return (
    <div className="card listing">
      <Loaded query={query} empty={<Empty icon={icon} title={none} />}>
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
      </Loaded>
    </div>
  );
}

interface RemoveProps {
  verb: string;
  what: string;
  needs: Role;
  act(): unknown;
  children: ReactNode;
}

export const Remove = ({ verb, what, needs, act, children }: RemoveProps) => (
  <FormButton
    button={{ tone: 'quiet', icon: Trash2, hint: `${verb} ${what}` }}
    title={`${verb} ${what}?`}
    submit={verb}
    tone="danger"
    {...{ needs, act }}
  >
    <p>{children}</p>
  </FormButton>
);
