import { type LucideIcon, Pencil, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Thumbnail } from '../library/thumbnail.tsx';
import { FormButton, IconFormButton } from '../ui/dialog.tsx';
import type { FormProps } from '../ui/form.tsx';
import type { Entry } from './entry-form.tsx';

interface EntryCardProps {
  entry: Entry;
  /** Stands in for its pictures. */
  icon: LucideIcon;
  form: Pick<FormProps, 'action' | 'children'>;
  remove(): unknown;
  children: ReactNode;
}

export function EntryCard({ entry: { name, look, pictures }, icon: Icon, form, remove, children }: EntryCardProps) {
  return (
    <li className="card entry flex-column">
      <div className="entry-pictures" data-count={pictures.length}>
        {pictures.map((picture) => (
          <Thumbnail key={picture} asset={picture} kind="image" />
        ))}
        {pictures.length === 0 && (
          <span className="thumbnail centered">
            <Icon />
          </span>
        )}
      </div>
      <div className="entry-text flex-column">
        <div className="row nowrap">
          <h3 className="truncate">{name}</h3>
          <IconFormButton icon={Pencil} title={`Change ${name}`} submit="Save" needs="editor" {...form} />
          <FormButton
            button={{ tone: 'quiet', icon: Trash2, label: `Remove ${name}` }}
            title={`Remove ${name}?`}
            submit="Remove"
            tone="danger"
            needs="editor"
            action={remove}
          >
            <p>Films that are already planned do not change, and the pictures stay in the library.</p>
          </FormButton>
        </div>
        <p className={look ? 'clamp' : 'muted'}>{look || 'No look is described.'}</p>
        {children}
      </div>
    </li>
  );
}
