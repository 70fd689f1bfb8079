import { Plus } from 'lucide-react';
import { useRef } from 'react';
import { call } from '../../client/http.ts';
import { newKey } from '../data/act.ts';
import { IDLE_MS, useRead } from '../data/read.ts';
import { DialogButton } from '../ui/dialog.tsx';
import { Facts } from '../ui/facts.tsx';
import { Field } from '../ui/fields.tsx';
import { Form } from '../ui/form.tsx';
import { number } from '../ui/format.ts';
import { Loaded } from '../ui/states.tsx';

export const Balance = () => (
  <Loaded query={useRead('getCredits', {}, { every: IDLE_MS })}>
    {({ available, held, spent }) => (
      <Facts figures of={{ Available: number(available), Held: number(held), Spent: number(spent) }} />
    )}
  </Loaded>
);

function Grant() {
  // Pressing again after a lost reply must not grant twice.
  const key = useRef(newKey());
  return (
    <Form
      submit="Add"
      act={(values) =>
        call('grantCredits', { credits: values.number('credits'), note: values.optional('note'), key: key.current })
      }
    >
      <Field
        label="Credits"
        name="credits"
        type="number"
        min={1}
        required
        help="Runs that paused for credits go on by themselves."
      />
      <Field label="Note for the ledger" name="note" />
    </Form>
  );
}

export const AddCredits = () => (
  <DialogButton button={{ icon: Plus, children: 'Add credits', needs: 'operator' }} title="Add credits">
    <Grant />
  </DialogButton>
);
