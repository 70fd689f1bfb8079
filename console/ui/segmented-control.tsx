interface Props<Value extends string> {
  name: string;
  options: Record<Value, string>;
  value: Value;
  onChange(value: NoInfer<Value>): void;
}

export function SegmentedControl<Value extends string>({ name, options, value, onChange }: Props<Value>) {
  return (
    <fieldset className="segmented-control" aria-label={name}>
      {(Object.keys(options) as Value[]).map((each) => (
        <button key={each} type="button" value={each} aria-pressed={each === value} onClick={() => onChange(each)}>
          {options[each]}
        </button>
      ))}
    </fieldset>
  );
}
