import { LoaderCircle, type LucideIcon, Upload } from 'lucide-react';
import { type ComponentProps, type MouseEvent, useRef } from 'react';
import type { Role } from '../../domain/workspaces/access.ts';
import { useAction } from '../data/mutations.ts';
import { useHasRole } from '../data/session.ts';
import { toastError } from './toasts.tsx';

export interface ButtonProps extends ComponentProps<'button'> {
  tone?: 'primary' | 'quiet' | 'danger';
  icon?: LucideIcon;
  /** The accessible name and tooltip of an icon button. */
  label?: string;
  busy?: boolean;
  needs?: Role;
}

export function Button({ tone, icon, label, busy, needs, disabled, children, onClick, ...rest }: ButtonProps) {
  const allowed = useHasRole(needs);
  const Icon = busy ? LoaderCircle : icon;
  return (
    <button
      type="button"
      className="button"
      data-tone={tone}
      data-square={children ? undefined : ''}
      aria-label={label}
      aria-busy={busy}
      aria-disabled={busy}
      title={allowed ? label : `This needs the role ${needs}`}
      disabled={disabled || !allowed}
      // A busy button is not `disabled`, since that would lose the keyboard focus.
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {Icon && <Icon className={busy ? 'spin' : undefined} />}
      {children}
    </button>
  );
}

/** The second click of a double click may come once the first is done, and land on whatever has taken its place. */
export const isRepeatClick = ({ detail }: MouseEvent) => detail > 1;

/** A button that runs a mutation, with a spinner, and a toast if it fails. */
export function ActionButton({ action, ...rest }: ButtonProps & { action(): unknown }) {
  const { mutate, isPending } = useAction(action, toastError);
  return <Button busy={isPending} onClick={(event) => isRepeatClick(event) || mutate()} {...rest} />;
}

type UploadButtonProps = ButtonProps & { action(files: File[]): unknown; accept?: string };

export function UploadButton({ action, accept, ...rest }: UploadButtonProps) {
  const { mutate, isPending } = useAction(action, toastError);
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button busy={isPending} icon={Upload} needs="editor" onClick={() => input.current?.click()} {...rest} />
      <input
        ref={input}
        type="file"
        hidden
        multiple
        accept={accept}
        onChange={({ target }) => {
          if (target.files?.length) mutate([...target.files]);
          target.value = '';
        }}
      />
    </>
  );
}

export const Chip = (props: ComponentProps<'button'>) => <button type="button" className="chip" {...props} />;
