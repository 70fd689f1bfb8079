import { Plus } from 'lucide-react';
import { write } from '../data/mutations.ts';
import { useApi } from '../data/queries.ts';
import { DescriptionList } from '../ui/description-list.tsx';
import { DialogButton } from '../ui/dialog.tsx';
import { Field, NumberField } from '../ui/fields.tsx';
import { Form } from '../ui/form.tsx';
import { number } from '../ui/format.ts';
import { QueryView } from '../ui/states.tsx';

export const Balance = () => (
  <QueryView query={useApi('getCredits', {}, { live: true })}>
    {({ available, held, spent }) => (
      <DescriptionList stats items={{ Available: number(available), Held: number(held), Spent: number(spent) }} />
    )}
  </QueryView>
);

function GrantForm() {
  // Pressing again after a lost reply must not grant twice.
  return (
    <Form
      submit="Add"
      action={(values) => write('grantCredits', { credits: values.number('credits'), note: values.optional('note') })}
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
