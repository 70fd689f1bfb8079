interface SwitchProps<Value extends string> {
  name: string;
  of: Record<Value, string>;
  value: Value;
  onChange(value: NoInfer<Value>): void;
}

export function Switch<Value extends string>({ name, of, value, onChange }: SwitchProps<Value>) {
  return (
    <fieldset className="switch" aria-label={name}>
      {(Object.keys(of) as Value[]).map((each) => (
        <button key={each} type="button" value={each} aria-pressed={each === value} onClick={() => onChange(each)}>
          {of[each]}
        </button>
      ))}
    </fieldset>
  );
}
