import { derivedId } from '../hash.ts';

/** The id of a cut's project or of one of its files. It derives from the film and the cut, so a repeat finds what is already made. */
export const idOf = (kind: 'asset' | 'project', film: { id: string }, label: string, file?: 'poster' | 'captions') =>
  derivedId(kind, film.id, ...[label, file].filter(Boolean));
