import { type BoardHead, picturesOf } from './board.ts';
import type { PlannedPiece } from './pieces.ts';
import { indexOfPart, kindOfPart, type Piece } from './progress.ts';

/** A picture that a take has to match: the id of the person's own, or a piece of the film. */
interface Reference {
  label: string;
  source: string | Piece;
}

function labelOfPiece({ characters, scenes }: BoardHead, { shot, part }: Piece, judged: Piece): string | undefined {
  const scene = scenes[indexOfPart(part)];
  switch (kindOfPart(part)) {
    case 'character':
      return `Reference for ${characters[indexOfPart(part)]?.name}`;
    case 'place':
      return `Reference for the place, ${scene?.place ?? scene?.name}`;
    case 'style':
      return undefined;
    default:
      return part === 'end' || shot > judged.shot ? "The shot's last frame" : "The shot's first frame";
  }
}

function labelOfPhoto({ characters, scenes }: BoardHead, id: string): string {
  const character = characters.find((each) => picturesOf(each).includes(id));
  const scene = scenes.find(({ references }) => references?.includes(id));
  if (character) return `Reference for ${character.name}`;
  return scene ? `Reference for the place, ${scene.place ?? scene.name}` : 'Reference picture';
}

/** What the critic is shown beside a take: whatever these needs draw on, each with what it is of. */
export function referencesFor(head: BoardHead, needs: PlannedPiece[]): Reference[] {
  return needs.flatMap((need) => [
    ...need.uses.flatMap((source) => {
      const label = labelOfPiece(head, source, need);
      return label ? { label, source } : [];
    }),
    ...need.order.files.map((source) => ({ label: labelOfPhoto(head, source), source })),
  ]);
}
