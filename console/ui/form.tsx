import { createContext, type ReactNode, use } from 'react';
import type { Role } from '../../domain/workspaces/access.ts';
import { textOf } from '../data/files.ts';
import { useAction } from '../data/mutations.ts';
import { errorMessage } from '../data/query-client.ts';
import { useHasRole } from '../data/session.ts';
import { Button, type ButtonProps, isRepeatClick } from './button.tsx';
import { Notice } from './notice.tsx';

function valuesOf(data: FormData) {
  const text = (name: string) => String(data.get(name) ?? '').trim();
  return {
    text,
    optional: (name: string) => text(name) || undefined,
    number: (name: string) => Number(text(name)),
    optionalNumber: (name: string) => (text(name) ? Number(text(name)) : undefined),
    checked: (name: string) => data.has(name),
    all: (name: string) => data.getAll(name).map(String),
    file: (name: string) => ((data.get(name) as File | null)?.name ? (data.get(name) as File) : undefined),
    async fileText(name: string) {
      const file = this.file(name);
      return file && textOf(file);
    },
  };
}
export type FormValues = ReturnType<typeof valuesOf>;

/** Closes the enclosing dialog. Undefined outside a dialog. */
export const CloseDialogContext = createContext<(() => void) | undefined>(undefined);

export interface FormProps {
  submit: string;
  action(values: FormValues): unknown;
  tone?: ButtonProps['tone'];
  needs?: Role;
  children?: ReactNode;
}

/** A form that keeps its values and shows the error when the server refuses it. */
export function Form({ submit, action, tone = 'primary', needs, children }: FormProps) {
  const close = use(CloseDialogContext);
  const { mutate, isPending, error } = useAction(async (values: FormValues) => {
    await action(values);
    close?.();
  });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        mutate(valuesOf(new FormData(event.currentTarget)));
      }}
    >
      <fieldset className="stack" disabled={!useHasRole(needs)}>
        {children}
        {error && <Notice tone="bad">{errorMessage(error)}</Notice>}
        <div className="form-actions">
          {close && <Button onClick={close}>Cancel</Button>}
          <Button
            type="submit"
            tone={tone}
            busy={isPending}
            needs={needs}
            onClick={(event) => isRepeatClick(event) && event.preventDefault()}
          >
            {submit}
          </Button>
        </div>
      </fieldset>
    </form>
  );
}
