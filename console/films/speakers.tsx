import { rollups } from 'd3-array';
import { count } from '../../domain/words.ts';
import type { Film } from '../data/types.ts';
import { joinFacts } from '../ui/format.ts';

/** Whoever speaks in a film, in the order that they are first heard, and in which voice. */
export function Speakers({ film: { board, shots } }: { film: Film }) {
  const lines = board.shots.flatMap(({ lines }, index) => (shots[index]?.status === 'dropped' ? [] : lines));
  const speakers = rollups(
    lines,
    ({ length }) => length,
    ({ speaker }) => speaker,
  );
  if (speakers.length === 0) return null;
  return (
    <ul className="speakers row" aria-label="Speakers">
      {speakers.map(([speaker, said]) => {
        const voice = board.characters.find(({ name }) => name === speaker)?.voice;
        return (
          <li key={speaker} className="chip" title={voice}>
            <strong>{speaker}</strong>
            <span className="truncate">{joinFacts(count(said, 'line'), voice && `voice: ${voice.split(',')[0]}`)}</span>
          </li>
        );
      })}
    </ul>
  );
}
