import { withoutUndefined } from '../lists.ts';
import { type KeptEntry, keyOf } from '../workspaces/cast.ts';
import type { Character, Scene } from './board.ts';
import type { FilmBrief } from './brief.ts';
import { mentionFinder } from './screenplay/mentions.ts';

const asCharacter = ({ name, look, pictures: [photo, ...more], voice }: KeptEntry): Character =>
  withoutUndefined({ name, look, photo, references: more.length ? more : undefined, voice: voice ?? undefined });

const asScene = ({ name, look, pictures, ambience }: KeptEntry): Scene =>
  withoutUndefined({
    name,
    setting: look,
    references: pictures.length ? pictures : undefined,
    ambience: ambience ?? undefined,
  });

/** The workspace's characters and places that some words name. A character who is `given` outright comes first. */
export function keptIn(
  words: string,
  kept: readonly KeptEntry[],
  given?: Character[],
): Pick<FilmBrief, 'cast' | 'places'> {
  // A speaker may be typed in lower case.
  const text = kept.length
    ? words.replace(/(?<=^[*_ ]{0,4}|"(?:speaker|name|place)": ?")\p{Ll}/gmu, (first) => first.toUpperCase())
    : '';
  const named = new Set(mentionFinder(kept.map(({ name }) => name))(text).map(({ name }) => keyOf(name)));
  const found = kept.filter(({ name }) => named.has(keyOf(name)));
  const isGiven = ({ name }: KeptEntry) => given?.some((each) => keyOf(each.name) === keyOf(name));
  const cast = [
    ...(given ?? []),
    ...found.filter((each) => each.kind === 'character' && !isGiven(each)).map(asCharacter),
  ];
  const places = found.filter(({ kind }) => kind === 'place').map(asScene);
  return { cast: cast.length ? cast : given, places: places.length ? places : undefined };
}
