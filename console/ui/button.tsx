import { LoaderCircle, type LucideIcon } from 'lucide-react';
import { type ComponentProps, useRef } from 'react';
import type { Role } from '../../domain/workspaces/access.ts';
import { useAct } from '../data/act.ts';
import { useMay } from '../data/session.ts';
import { toastError } from './toasts.tsx';

export interface ButtonProps extends ComponentProps<'button'> {
  tone?: 'primary' | 'quiet' | 'danger';
  icon?: LucideIcon;
  /** The name of a button that shows only its icon. */
  hint?: string;
  busy?: boolean;
  needs?: Role;
}

export function Button({ tone, icon, hint, busy, needs, disabled, children, onClick, ...rest }: ButtonProps) {
  const may = useMay(needs);
  const Icon = busy ? LoaderCircle : icon;
  return (
    <button
      type="button"
      className="button"
      data-tone={tone}
      data-square={children ? undefined : ''}
      aria-label={hint}
      aria-busy={busy}
      aria-disabled={busy}
      title={may ? hint : `This needs the role ${needs}`}
      disabled={disabled || !may}
      // Disabling it while busy would throw the keyboard's place away.
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {Icon && <Icon className={busy ? 'spin' : undefined} />}
      {children}
    </button>
  );
}

/** A button that does one thing on the server. */
export function Action({ act, ...rest }: ButtonProps & { act(): unknown }) {
  const { mutate, isPending } = useAct(act, toastError);
  return <Button busy={isPending} onClick={() => mutate()} {...rest} />;
}

export function FileAction({ act, accept, ...rest }: ButtonProps & { act(files: File[]): unknown; accept?: string }) {
  const { mutate, isPending } = useAct(act, toastError);
  const chooser = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button busy={isPending} needs="editor" onClick={() => chooser.current?.click()} {...rest} />
      <input
        ref={chooser}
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
