import { SlidersHorizontal } from 'lucide-react';
import type { InputOf } from '../../client/http.ts';
import { POSTURE_LABELS } from '../data/labels.ts';
import { FormButton } from '../ui/dialog.tsx';
import { Field, NumberField, Select } from '../ui/fields.tsx';
import { joinFacts } from '../ui/format.ts';

const THINKING = {
  '': 'The model’s default',
  none: 'None',
  low: 'Low',
  medium: 'Medium',
  high: 'High',
  xhigh: 'Extra high',
  max: 'Most',
};

export type RequestOptions = Pick<InputOf<'startRun'>, 'posture' | 'model' | 'thinking' | 'budget'>;

interface RequestOptionsProps {
  options: RequestOptions;
  onChange(options: RequestOptions): void;
}

export function RequestOptionsButton({ options, onChange }: RequestOptionsProps) {
  const { posture, model, thinking, budget } = options;
  const summary = joinFacts(posture, model, thinking, budget !== undefined && `≤ ${budget}`);
  return (
    <FormButton
      button={{
        tone: 'quiet',
        icon: SlidersHorizontal,
        children: <span className="truncate">{summary || 'Options'}</span>,
      }}
      title="Options for your requests"
      submit="Use these"
      action={(values) =>
        onChange({
          posture: values.optional('posture') as RequestOptions['posture'],
          model: values.optional('model'),
          thinking: values.optional('thinking') as RequestOptions['thinking'],
          budget: values.optionalNumber('budget'),
        })
      }
    >
      <Select
        label="Posture"
        name="posture"
        defaultValue={posture}
        options={{ '': 'The workspace’s default', ...POSTURE_LABELS }}
        help="Spending, cutting and publishing are never covered by a posture."
      />
      <Field
        label="Planner model"
        name="model"
        defaultValue={model}
        placeholder="The server’s default"
        help="A model’s name, or “offline” to plan without one."
      />
      <Select label="Thinking" name="thinking" defaultValue={thinking} options={THINKING} />
      <NumberField label="Budget, in credits" name="budget" min={0} defaultValue={budget} placeholder="None" />
    </FormButton>
  );
}
