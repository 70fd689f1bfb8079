import { Plus } from 'lucide-react';
import { useRef } from 'react';
import { call } from '../../client/http.ts';
import { newIdempotencyKey } from '../data/mutations.ts';
import { SLOW_POLL_MS, useApi } from '../data/queries.ts';
import { DescriptionList } from '../ui/description-list.tsx';
import { DialogButton } from '../ui/dialog.tsx';
import { Field, NumberField } from '../ui/fields.tsx';
import { Form } from '../ui/form.tsx';
import { number } from '../ui/format.ts';
import { QueryView } from '../ui/states.tsx';

export const Balance = () => (
  <QueryView query={useApi('getCredits', {}, { pollMs: SLOW_POLL_MS })}>
    {({ available, held, spent }) => (
      <DescriptionList stats items={{ Available: number(available), Held: number(held), Spent: number(spent) }} />
    )}
  </QueryView>
);

function GrantForm() {
  // Pressing again after a lost reply must not grant twice.
  const key = useRef(newIdempotencyKey());
  return (
    <Form
      submit="Add"
      action={(values) =>
        call('grantCredits', { credits: values.number('credits'), note: values.optional('note'), key: key.current })
      }
    >
      <NumberField label="Credits" name="credits" required help="Runs that paused for credits go on by themselves." />
      <Field label="Note for the ledger" name="note" />
    </Form>
  );
}

export const AddCredits = () => (
  <DialogButton button={{ icon: Plus, children: 'Add credits', needs: 'operator' }} title="Add credits">
    <GrantForm />
  </DialogButton>
);
