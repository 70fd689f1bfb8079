import { Braces } from 'lucide-react';
import type { RunEvent } from '../data/types.ts';
import { DialogButton } from '../ui/dialog.tsx';
import { TextArea } from '../ui/fields.tsx';
import { dateTime } from '../ui/format.ts';
import { type Column, Table } from '../ui/table.tsx';
import { actorOf, describeEvent, stepsOf } from './events.ts';

const COLUMNS: Column<RunEvent>[] = [
  {
    name: 'Time',
    width: 112,
    cell: ({ at }) => (
      <time className="muted" dateTime={at} title={dateTime(at)}>
        {new Date(at).toLocaleTimeString('en')}
      </time>
    ),
  },
  { name: 'What happened', cell: describeEvent },
  { name: 'Step', width: 60, desktopOnly: true, cell: (event) => stepsOf(event).join() },
  { name: 'By', width: 140, desktopOnly: true, cell: actorOf },
  {
    name: 'Details',
    width: 60,
    controls: true,
    cell: ({ type, data }) => (
      <DialogButton button={{ tone: 'quiet', icon: Braces, label: 'Details' }} title={type} wide>
        <TextArea label="As recorded" className="code" rows={16} readOnly value={JSON.stringify(data, null, 2)} />
      </DialogButton>
    ),
  },
];

export const RecordTable = ({ events }: { events: RunEvent[] }) => (
  <Table name="Record" rows={events} columns={COLUMNS} getKey={({ id }) => id} />
);
