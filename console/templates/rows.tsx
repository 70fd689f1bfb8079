import { maxIndex } from 'd3-array';
import { ChevronLeft, ChevronRight, X } from 'lucide-react';
import type { OutputOf } from '../../client/http.ts';
import { count } from '../../domain/words.ts';
import { textOf } from '../data/files.ts';
import { randomId } from '../data/repeatable-writes.ts';
import { Button, Chip, UploadButton } from '../ui/button.tsx';
import { number } from '../ui/format.ts';

export type Row = OutputOf<'previewTemplateRows'>['rows'][number];

export interface Table {
  id: string;
  name: string;
  text: string;
}

export function TableField({ table, onChange }: { table?: Table; onChange(table?: Table): void }) {
  const read = async ([file]: File[]) =>
    file && onChange({ id: randomId(), name: file.name, text: await textOf(file) });
  return (
    <div className="row nowrap">
      {table && <span className="truncate">{table.name}</span>}
      <UploadButton needs="viewer" accept=".csv,.tsv,.txt,.json" action={read}>
        {table ? 'Replace' : 'Choose a table'}
      </UploadButton>
      {table && <Button tone="quiet" icon={X} label="Use no table" onClick={() => onChange()} />}
    </div>
  );
}

const lengthOf = ({ slots }: Row) =>
  Object.values(slots)
    .filter((value) => !value.startsWith('asset_'))
    .join('').length;

export function RowPicker({ rows, place, onGo }: { rows: Row[]; place: number; onGo(place: number): void }) {
  const broken = rows.flatMap(({ problem }, index) => (problem ? index : []));
  return (
    <div className="row row-picker">
      <Button icon={ChevronLeft} label="Previous row" onClick={() => onGo((place + rows.length - 1) % rows.length)} />
      <Button icon={ChevronRight} label="Next row" onClick={() => onGo((place + 1) % rows.length)} />
      <span className="truncate" role="status">
        {number(place + 1)} of {number(rows.length)} <span className="muted">· {rows[place]?.label}</span>
      </span>
      <Chip onClick={() => onGo(maxIndex(rows, lengthOf))}>Longest</Chip>
      {broken.length > 0 && (
        <Chip data-tone="bad" onClick={() => onGo(broken.find((index) => index > place) ?? broken[0] ?? 0)}>
          {count(broken.length, 'problem')}
        </Chip>
      )}
    </div>
  );
}
