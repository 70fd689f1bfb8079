import { type ComponentProps, type ReactNode, useId } from 'react';

interface Labelled {
  label: string;
  help?: ReactNode;
}

function FieldWrapper({ label, help, control }: Labelled & { control(ids: object): ReactNode }) {
  const id = useId();
  return (
    <div className="field flex-column">
      <label htmlFor={id}>{label}</label>
      {control({ id, 'aria-describedby': help ? `${id}-help` : undefined })}
      {help && <small id={`${id}-help`}>{help}</small>}
    </div>
  );
}

export const Field = ({ label, help, ...rest }: Labelled & ComponentProps<'input'>) => (
  <FieldWrapper label={label} help={help} control={(ids) => <input autoComplete="off" {...ids} {...rest} />} />
);

export const NumberField = (props: ComponentProps<typeof Field>) => <Field type="number" min={1} {...props} />;

export const TextArea = ({ label, help, ...rest }: Labelled & ComponentProps<'textarea'>) => (
  <FieldWrapper label={label} help={help} control={(ids) => <textarea rows={4} {...ids} {...rest} />} />
);

/** Maps each option's value to its label. */
type Choices = Record<string, string>;

const Options = ({ options }: { options: Choices }) =>
  Object.entries(options).map(([value, text]) => (
    <option key={value} value={value}>
      {text}
    </option>
  ));

type SelectProps = Labelled & ComponentProps<'select'> & { options: Choices };

export const Select = ({ label, help, options, ...rest }: SelectProps) => (
  <FieldWrapper
    label={label}
    help={help}
    control={(ids) => (
      <select {...ids} {...rest}>
        <Options options={options} />
      </select>
    )}
  />
);

type PickerProps = { label: string; options: Choices; value?: string; onChange(value: string): void };

/** A select outside a form: its label is only for screen readers, and a choice takes effect at once. */
export const Picker = ({ label, options, value = '', onChange }: PickerProps) => (
  <select aria-label={label} value={value} onChange={({ target }) => onChange(target.value)}>
    <Options options={options} />
  </select>
);

export const Checkbox = ({ children, ...rest }: ComponentProps<'input'>) => (
  <label className="checkbox">
    <input type="checkbox" {...rest} />
    <span>{children}</span>
  </label>
);
