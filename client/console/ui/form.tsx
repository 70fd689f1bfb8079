import { type ComponentProps, createContext, type ReactNode, use, useId } from 'react';
import type { Role } from '../../../domain/access.ts';
import { textOf, useAct } from '../data/act.ts';
import { explain } from '../data/cache.ts';
import { useMay } from '../data/session.ts';
import { Button, type ButtonProps } from './button.tsx';
import { Notice } from './states.tsx';

function valuesOf(data: FormData) {
  const text = (name: string) => String(data.get(name) ?? '').trim();
  return {
    text,
    optional: (name: string) => text(name) || undefined,
    number: (name: string) => Number(text(name)),
    optionalNumber: (name: string) => (text(name) ? Number(text(name)) : undefined),
    ticked: (name: string) => data.has(name),
    all: (name: string) => data.getAll(name).map(String),
    file: (name: string) => ((data.get(name) as File | null)?.name ? (data.get(name) as File) : undefined),
    async fileText(name: string) {
      const file = this.file(name);
      return file && textOf(file);
    },
  };
}
export type Values = ReturnType<typeof valuesOf>;

/** Closes the dialog that a form is in, if it is in one. */
export const Closing = createContext<(() => void) | undefined>(undefined);

export interface FormProps {
  submit: string;
  act(values: Values): unknown;
  tone?: ButtonProps['tone'];
  needs?: Role;
  children?: ReactNode;
}

/** What was typed stays in place when the server refuses it. */
export function Form({ submit, act, tone = 'primary', needs, children }: FormProps) {
  const close = use(Closing);
  const { mutate, isPending, error } = useAct(async (values: Values) => {
    await act(values);
    close?.();
  });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        if (!isPending) mutate(valuesOf(new FormData(event.currentTarget)));
      }}
    >
      <fieldset className="stack" disabled={!useMay(needs)}>
        {children}
        {error && <Notice tone="bad">{explain(error)}</Notice>}
        <div className="form-actions">
          {close && <Button onClick={close}>Cancel</Button>}
          <Button type="submit" tone={tone} busy={isPending} needs={needs}>
            {submit}
          </Button>
        </div>
      </fieldset>
    </form>
  );
}

interface Labelled {
  label: string;
  help?: ReactNode;
}

function Frame({ label, help, control }: Labelled & { control(ids: object): ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {control({ id, 'aria-describedby': help ? `${id}-help` : undefined })}
      {help && <small id={`${id}-help`}>{help}</small>}
    </div>
  );
}

export const Field = ({ label, help, ...rest }: Labelled & ComponentProps<'input'>) => (
  <Frame label={label} help={help} control={(ids) => <input autoComplete="off" {...ids} {...rest} />} />
);

export const Area = ({ label, help, ...rest }: Labelled & ComponentProps<'textarea'>) => (
  <Frame label={label} help={help} control={(ids) => <textarea rows={4} {...ids} {...rest} />} />
);

/** Values, with what to call each. */
export type Choices = Record<string, string>;

export const Options = ({ of }: { of: Choices }) =>
  Object.entries(of).map(([value, text]) => (
    <option key={value} value={value}>
      {text}
    </option>
  ));

export const Select = ({ label, help, of, ...rest }: Labelled & ComponentProps<'select'> & { of: Choices }) => (
  <Frame
    label={label}
    help={help}
    control={(ids) => (
      <select {...ids} {...rest}>
        <Options of={of} />
      </select>
    )}
  />
);

export const Tick = ({ children, ...rest }: ComponentProps<'input'>) => (
  <label className="tick">
    <input type="checkbox" {...rest} />
    <span>{children}</span>
  </label>
);
