import { ChevronLeft, ChevronRight, SearchX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { clamp } from '../../domain/numbers.ts';
import { hasEnded } from '../../domain/runs/run.ts';
import { count } from '../../domain/words.ts';
import { projectPath, runPath } from '../data/paths.ts';
import { type RowOf, useApi } from '../data/queries.ts';
import { inConsoleWords } from '../data/wording.ts';
import { AssetPreview, DownloadLink } from '../library/preview.tsx';
import { Thumbnail } from '../library/thumbnail.tsx';
import { Button } from '../ui/button.tsx';
import { DescriptionList } from '../ui/description-list.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { humanize, number } from '../ui/format.ts';
import { Grid } from '../ui/grid.tsx';
import { Notice } from '../ui/notice.tsx';
import { SegmentedControl } from '../ui/segmented-control.tsx';
import { EmptyState, QueryView } from '../ui/states.tsx';
import { Status, StatusName } from '../ui/status.tsx';
import { useRun } from './use-run.ts';

type Row = RowOf<'getRowResults'>;

const VIEWS = { grid: 'Grid', table: 'Table' };
const GROUPS = { all: 'All', made: 'Made', open: 'Under way', unmade: 'Not made' };
/** A taller picture is shown whole in a card of this shape, so that a screen holds more than one line of them. */
const TALLEST_CARD = 3 / 4;

const groupOf = ({ status }: Row) => (status === 'completed' ? 'made' : hasEnded(status) ? 'unmade' : 'open');
export const keyOfRow = ({ step, number }: Row) => `${step} ${number}`;

const isMedia = (value: unknown) => /^asset_[\da-f]+$/.test(`${value}`);
export const wordsOfRow = ({ slots }: Row) =>
  Object.values(slots)
    .filter((value) => value !== '' && !isMedia(value))
    .join(' · ');

function Files({ run, status }: { run: string; status: string }) {
  return (
    <QueryView query={useRun(run)}>
      {({ outputs }) =>
        outputs.length > 0 ? (
          <ul className="row-files" aria-label="Files">
            {outputs.map((file) => (
              <li key={file.asset} className="stack">
                <AssetPreview id={file.asset} />
                <div className="space-between">
                  <small className="truncate">{file.name}</small>
                  <DownloadLink {...file} />
                </div>
              </li>
            ))}
          </ul>
        ) : (
          status === 'completed' && <p className="muted">Its recipe renders no file. Open the project to play it.</p>
        )
      }
    </QueryView>
  );
}

function SlotFile({ id }: { id: string }) {
  const { data: asset, error } = useApi('getAsset', { asset: id });
  if (!asset) return error && inConsoleWords(error.message);
  return (
    <span className="row nowrap">
      <Thumbnail asset={id} kind={asset.kind} /> <span className="truncate">{asset.name}</span>
    </span>
  );
}

function RowDetails({ row: { run, status, problem, project, slots, spent, files } }: { row: Row }) {
  const values = Object.entries(slots).map(([name, value]) => [
    name,
    isMedia(value) ? <SlotFile key={name} id={`${value}`} /> : value,
  ]);
  return (
    <>
      {problem && <Notice tone="bad">{inConsoleWords(problem)}</Notice>}
      {run && <Files key={run} run={run} status={status} />}
      <DescriptionList items={Object.fromEntries(values.map(([name, value]) => [humanize(`${name}`), value]))} />
      {files.length > 0 && <small>Delivered as {files.map(({ name }) => name).join(', ')}</small>}
      <div className="row">
        <Status status={status} />
        {spent > 0 && <span className="muted">· {count(spent, 'credit')}</span>}
        <span className="spacer" />
        {project && (
          <Link className="button" href={projectPath(project)}>
            Open the project
          </Link>
        )}
        {run && (
          <Link className="button" href={runPath(run)}>
            See the run
          </Link>
        )}
      </div>
    </>
  );
}

function Cards({ rows, all }: { rows: Row[]; all: Row[] }) {
  const [open, setOpen] = useState<string>();
  // A row that ends while it is open may leave the filter, and stays open.
  const opened = all.find((row) => keyOfRow(row) === open);
  const place = opened ? rows.indexOf(opened) : -1;
  const go = (by: number) => setOpen(keyOfRow(rows.at((place + by) % rows.length) as Row));
  const aspect = clamp(all.find(({ cover }) => cover)?.cover?.aspect ?? 16 / 9, TALLEST_CARD, 16 / 9);
  return (
    <div className="padded">
      <Grid name="Rows" cells={rows} caption={78} aspect={aspect} getKey={keyOfRow}>
        {(row) => (
          <button type="button" className="tile flex-column" data-row onClick={() => setOpen(keyOfRow(row))}>
            {row.cover ? (
              <Thumbnail asset={row.cover.asset} seconds={row.cover.seconds / 2} height={360} />
            ) : (
              <span className="thumbnail centered" aria-hidden>
                <Status status={row.status} />
              </span>
            )}
            <span className="tile-text flex-column">
              <strong className="row nowrap">
                <StatusName status={row.status} name={row.label} />
              </strong>
              <small className="clamp">{row.problem ? inConsoleWords(row.problem) : wordsOfRow(row)}</small>
            </span>
          </button>
        )}
      </Grid>
      {opened && (
        <Dialog title={opened.label} wide onClose={() => setOpen(undefined)}>
          <div className="stack row-details">
            {rows.length > 1 && (
              <div className="row">
                <Button icon={ChevronLeft} label="Previous row" onClick={() => go(-1)} />
                <Button icon={ChevronRight} label="Next row" onClick={() => go(1)} />
                <small role="status">{place >= 0 && `${number(place + 1)} of ${number(rows.length)}`}</small>
              </div>
            )}
            <RowDetails row={opened} />
          </div>
        </Dialog>
      )}
    </div>
  );
}

/** A batch's rows, filtered by how they stand and by their words, as cards or as the table that `table` gives. */
export function BatchGrid({ rows, table }: { rows: Row[]; table(rows: Row[]): ReactNode }) {
  const [view, setView] = useState<keyof typeof VIEWS>('grid');
  const [group, setGroup] = useState<keyof typeof GROUPS>('all');
  const [typed, setTyped] = useState('');
  const inGroup = (name: string) => (name === 'all' ? rows : rows.filter((row) => groupOf(row) === name));
  const groups = Object.entries(GROUPS).flatMap(([name, label]) => {
    const { length } = inGroup(name);
    return length > 0 || name === group ? [[name, `${label} ${number(length)}`]] : [];
  });
  const wanted = typed.trim().toLowerCase();
  const shown = inGroup(group).filter((row) => `${row.label} ${wordsOfRow(row)}`.toLowerCase().includes(wanted));
  return (
    <>
      <div className="filters batch-filters row">
        <SegmentedControl<typeof group>
          name="Rows to show"
          options={Object.fromEntries(groups)}
          value={group}
          onChange={setGroup}
        />
        <input
          type="search"
          aria-label="Find a row"
          placeholder="Find a row"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        <SegmentedControl name="View" options={VIEWS} value={view} onChange={setView} />
      </div>
      {shown.length === 0 && <EmptyState icon={SearchX} title="No row fits" />}
      {view === 'grid' ? <Cards rows={shown} all={rows} /> : shown.length > 0 && table(shown)}
    </>
  );
}
