import { linePart } from '../../domain/films/progress.ts';
import type { Film } from '../data/types.ts';
import { PlayButton } from '../library/play-button.tsx';
import { joinFacts } from '../ui/format.ts';
import type { Take } from './takes.tsx';

type Line = Film['board']['shots'][number]['lines'][number];

/** What is said in a shot, each line with its recording once that is bought. */
export const Lines = ({ lines, takes }: { lines: Line[]; takes: Take[] }) => (
  <ol className="list lines" aria-label="Lines">
    {lines.map(({ speaker, text, delivery, voiceOver }, index) => {
      const recording = takes.find(({ part, kept }) => kept && part === linePart(index))?.asset;
      return (
        <li key={linePart(index)}>
          <div>
            <strong>{speaker}</strong> <small>{joinFacts(voiceOver && 'voice-over', delivery)}</small>
            <p dir="auto">{text}</p>
          </div>
          {recording && <PlayButton asset={recording} name={`line ${index + 1}`} />}
        </li>
      );
    })}
  </ol>
);

const LINES_ON_A_TILE = 2;

/** The first lines of a shot, a row each. */
export const FirstLines = ({ lines }: { lines: Line[] }) => (
  <span className="first-lines flex-column">
    {lines.slice(0, LINES_ON_A_TILE).map(({ speaker, text }, index) => (
      <span key={linePart(index)} className="row nowrap">
        <span className="truncate">
          <strong>{speaker}</strong> {text}
        </span>
        {index === LINES_ON_A_TILE - 1 && lines.length > LINES_ON_A_TILE && (
          <span className="tag">+{lines.length - LINES_ON_A_TILE}</span>
        )}
      </span>
    ))}
  </span>
);

/** The height that `FirstLines` takes for the shot of a board that has most. */
export const heightOfLines = ({ shots }: Film['board']): number =>
  19 * Math.min(LINES_ON_A_TILE, Math.max(...shots.map(({ lines }) => lines.length)));
