import { useState } from 'react';
import { count } from '../../domain/words.ts';
import type { Film } from '../data/types.ts';
import { Thumbnail } from '../library/thumbnail.tsx';
import { Button } from '../ui/button.tsx';
import { duration, humanize, joinFacts } from '../ui/format.ts';
import { Status } from '../ui/status.tsx';
import { FirstLines } from './lines.tsx';
import type { Take } from './takes.tsx';

/** A shot's number, or a reference's part. */
export type Opened = number | string;

interface TileProps {
  film: Film;
  onOpen(opened: Opened): void;
}

function describeTakes(takes: Take[]) {
  const score = takes.findLast((take) => take.kept && take.score !== null)?.score;
  const most = Math.max(0, ...takes.map(({ take }) => take));
  return joinFacts(most > 1 && count(most, 'take'), score != null && `score ${score}`);
}

export function ShotTile({ film, shot, onOpen }: TileProps & { shot: Film['shots'][number] }) {
  const planned = film.board.shots[shot.number - 1];
  const facts = joinFacts(
    shot.status === 'dropped' ? 'Dropped' : duration(planned?.seconds ?? 0),
    describeTakes(shot.takes),
    count(shot.spent, 'credit'),
  );
  return (
    <button type="button" className="tile flex-column" data-row onClick={() => onOpen(shot.number)}>
      <Thumbnail asset={shot.asset} />
      <span className="tile-text flex-column">
        <span className="row nowrap">
          <Status status={shot.status} iconOnly />
          <strong className="numeric">#{shot.number}</strong>
          <small className="truncate">{facts}</small>
        </span>
        <span className="clamp">{planned?.prompt}</span>
        <FirstLines lines={planned?.lines ?? []} />
      </span>
    </button>
  );
}

const REFERENCES_AT_FIRST = 12;

/** The stills that fix a film's characters, places and style. */
export function References({ film: { references }, onOpen }: TileProps) {
  const [most, setMost] = useState(REFERENCES_AT_FIRST);
  return (
    <>
      <ul className="tiles" aria-label="References">
        {references.slice(0, most).map(({ part, name, asset, takes }) => (
          <li key={part}>
            <button type="button" className="tile flex-column" onClick={() => onOpen(part)}>
              <Thumbnail asset={asset} kind="image" />
              <span className="tile-text row nowrap">
                <strong className="truncate">{humanize(name)}</strong>
                <small className="truncate">{describeTakes(takes)}</small>
              </span>
            </button>
          </li>
        ))}
      </ul>
      {references.length > most && (
        <Button onClick={() => setMost(Infinity)}>Show all {references.length} references</Button>
      )}
    </>
  );
}
