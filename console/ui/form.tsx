import { createContext, Fragment, type ReactNode, use, useRef, useState } from 'react';
import type { Role } from '../../domain/workspaces/access.ts';
import { useAction } from '../data/mutations.ts';
import { errorMessage } from '../data/query-client.ts';
import { useHasRole } from '../data/session.ts';
import { Button, type ButtonProps, isRepeatClick } from './button.tsx';
import { Notice } from './notice.tsx';

/** By name, the values of the fields that the person has touched. A group of checkboxes has several. */
type Touched = Map<string, Set<string>>;

function valuesOf(data: FormData, touched: Touched) {
  const text = (name: string) => String(data.get(name) ?? '').trim();
  return {
    text,
    optional: (name: string) => text(name) || undefined,
    number: (name: string) => Number(text(name)),
    optionalNumber: (name: string) => (text(name) ? Number(text(name)) : undefined),
    checked: (name: string) => data.has(name),
    all: (name: string) => data.getAll(name).map(String),
    /** Leaves out what the person has not touched, which someone else may have changed since the form was opened. */
    changed: <Fields extends object>(fields: Fields) =>
      Object.fromEntries(Object.entries(fields).filter(([name]) => touched.has(name))) as Partial<Fields>,
    /** `current`, with only those checkboxes of a group that the person has touched put in or taken out. */
    ticksOver(name: string, current: string[]) {
      const wasTouched = (value: string) => touched.get(name)?.has(value);
      return [...current.filter((value) => !wasTouched(value)), ...this.all(name).filter(wasTouched)];
    },
    file: (name: string) => ((data.get(name) as File | null)?.name ? (data.get(name) as File) : undefined),
    files: (name: string) => (data.getAll(name) as File[]).filter((file) => file.name),
  };
}
export type FormValues = ReturnType<typeof valuesOf>;

/** An input is named for its field in the API, or else lists its fields in `data-fields`. */
function labelIn(form: HTMLFormElement | null, field: string): string | undefined {
  const name = CSS.escape(field);
  return form?.querySelector<HTMLInputElement>(`[name=${name}], [data-fields~=${name}]`)?.labels?.[0]?.textContent;
}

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
  const form = useRef<HTMLFormElement>(null);
  const touched = useRef<Touched>(new Map());
  const [saves, setSaves] = useState(0);
  /** The fields start again from what is now stored. */
  function onSaved() {
    touched.current = new Map();
    setSaves(saves + 1);
  }
  const { mutate, isPending, error } = useAction(async (values: FormValues) => {
    await action(values);
    close?.();
  });
  return (
    <form
      ref={form}
      onChange={({ target }) => {
        const { name, value } = target as EventTarget as HTMLInputElement;
        touched.current.set(name, new Set(touched.current.get(name)).add(value));
      }}
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        mutate(valuesOf(new FormData(event.currentTarget), touched.current), onSaved);
      }}
    >
      <fieldset className="stack" disabled={!useHasRole(needs)}>
        <Fragment key={saves}>{children}</Fragment>
        {error && <Notice tone="bad">{errorMessage(error, (field) => labelIn(form.current, field))}</Notice>}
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
