import { indexOfPart, kindOfPart, type Piece, WHOLE_FILM } from '../../domain/films/progress.ts';
import type { Film, Run } from '../data/types.ts';
import { Dialog } from '../ui/dialog.tsx';
import { humanize } from '../ui/format.ts';
import { Notice } from '../ui/notice.tsx';
import { ShotDetails } from './shot.tsx';
import { Redo, type Subject, Takes } from './takes.tsx';
import type { Opened } from './tiles.tsx';

function describeReference({ characters, scenes, style }: Film['board'], part: Piece['part']) {
  const [kind, index] = [kindOfPart(part), indexOfPart(part)];
  if (kind === 'character') return characters[index]?.look;
  return kind === 'place' ? scenes[index]?.setting : style;
}

function ReferenceDetails({ reference, ...subject }: Subject & { reference: Film['references'][number] }) {
  const { stop, board } = subject.film;
  return (
    <>
      <Takes {...subject} title="Reference" takes={reference.takes} settled={!stop} />
      <div className="shot">
        <div className="stack">
          <p>{describeReference(board, reference.part as Piece['part'])}</p>
          {stop && stop.stage !== 'cast' && <small>Shots that are already drawn from it do not change.</small>}
        </div>
        {stop && <Redo {...subject} part={reference.part} />}
      </div>
    </>
  );
}

interface DetailsProps {
  run: Run;
  film: Film;
  opened: Opened;
  onClose(): void;
}

/** A shot or a reference, with its takes. */
export function Details({ run, film, opened, onClose }: DetailsProps) {
  const shot = film.shots.find(({ number }) => number === opened);
  const reference = film.references.find(({ part }) => part === opened);
  const isBetweenStops = !run.endedAt && !film.stop && film.stops.some(({ passed }) => !passed);
  return (
    <Dialog title={reference ? humanize(reference.name) : `Shot ${opened}`} wide toView onClose={onClose}>
      <div className="stack">
        <div role="status" className="film-status">
          {isBetweenStops && <Notice tone="info">The film is at work. Takes can be changed when it stops.</Notice>}
          {film.stop?.remark && <Notice tone="warn">{film.stop.remark}</Notice>}
        </div>
        {shot && <ShotDetails run={run} film={film} shot={shot} />}
        {reference && <ReferenceDetails run={run} film={film} shot={WHOLE_FILM} reference={reference} />}
      </div>
    </Dialog>
  );
}
