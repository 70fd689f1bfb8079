import { type ComponentProps, type ReactNode, useId } from 'react';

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
type Choices = Record<string, string>;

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
