import { hashOf } from '../hash.ts';
import type { Board, Shot } from './board.ts';
import type { FilmBrief, FilmFacts, Remake } from './brief.ts';
import { languagesOf, textsOf, withTranslations } from './languages.ts';
import { isOwnClip, isPicturePiece, isReference, type PlannedPiece, pieceKey } from './pieces.ts';
import { planPieces } from './production.ts';
import { languageOfPart } from './progress.ts';
import { keepingJoin, shotWithNotes } from './retakes.ts';

/** A photo that no clip is made from has nothing to buy again, so a picture is drawn from it. */
function remadeShot(brief: FilmBrief, shot: Shot, { prompt, notes }: Remake): Shot {
  if (prompt) {
    const cleared = { asset: undefined, motion: undefined, continues: undefined, endFrame: undefined };
    return shotWithNotes({ ...shot, ...cleared, prompt }, notes);
  }
  const isPhoto = shot.asset && !isOwnClip(brief, shot) && !brief.models.video;
  return { ...shotWithNotes(shot, notes), ...(isPhoto && { redrawn: true }) };
}

/** A finished film's board, with the change that a new version asks for. */
export function boardForVersion({ board, brief: was }: FilmFacts, brief: FilmBrief): Board {
  const { remake, take } = brief.from ?? {};
  // A new file takes the place of whatever translation the film had.
  const fileOf = (of: FilmBrief, code: string) => hashOf([languagesOf(of).find((each) => each.code === code)?.words]);
  const refiled = languagesOf(brief).filter(({ code }) => fileOf(brief, code) !== fileOf(was, code));
  const shots = board.shots.map((given, index) => {
    const shot = refiled.reduce((each, { code, words = {} }) => {
      const pairs = textsOf(each).flatMap((text) => (Object.hasOwn(words, text) ? [[text, words[text]]] : []));
      return withTranslations(each, code, Object.fromEntries(pairs));
    }, given);
    if (index + 1 === remake?.shot) return remadeShot(brief, shot, remake);
    // The first take of a photo's shot is the photo itself.
    if (index + 1 === take?.shot && take.part === 'still' && shot.asset) return { ...shot, redrawn: take.take > 1 };
    return shot;
  });
  return { ...board, shots };
}

/** A higher tier buys nothing for a shot that was taken out of the project, lines and all. */
export const shotsLeftOut = ({ brief: was, dropped, removed }: FilmFacts, { tier }: FilmBrief): number[] =>
  tier === was.tier ? dropped : [...dropped, ...removed.flatMap(({ shot, stillHeard }) => (stillHeard ? [] : shot))];

/** Splits what a new version needs into what it takes over from the finished film, and what it must buy. */
export function splitByReuse(
  source: FilmFacts,
  brief: FilmBrief,
  board = boardForVersion(source, brief),
): { kept: PlannedPiece[]; wanted: PlannedPiece[] } {
  const sameTier = brief.tier === source.brief.tier;
  const dropped = new Set(shotsLeftOut(source, brief));
  const isBought = (piece: PlannedPiece) => pieceKey(piece) in source.bought;
  // Only a higher tier buys new reference stills.
  const pieces = planPieces(brief, board, sameTier ? isBought : undefined).filter(({ shot }) => !dropped.has(shot));
  if (sameTier) {
    const isNewDub = (piece: PlannedPiece) =>
      languageOfPart(piece.part) !== undefined &&
      !brief.from?.remake &&
      !brief.from?.take &&
      (piece.mostCharacters !== undefined || source.dubs[pieceKey(piece)] !== piece.order.prompt);
    const remade = (piece: PlannedPiece) =>
      isNewDub(piece) ||
      (piece.shot === brief.from?.remake?.shot && (isPicturePiece(piece) || piece.part === 'lipsync'));
    const kept = pieces.filter((piece) => !remade(piece) && isBought(piece));
    const wanted = pieces.filter(remade).map((piece) => keepingJoin(piece, kept));
    const isUsed = (piece: PlannedPiece) => wanted.some(({ uses }) => uses.map(pieceKey).includes(pieceKey(piece)));
    return { kept, wanted: wanted.filter((piece) => piece.part !== 'end' || isUsed(piece)) };
  }
  const { image, edit } = brief.models;
  const same = (piece: PlannedPiece) =>
    !piece.continues &&
    (piece.model.skill === 'image' ? [image, edit] : [piece.model]).some(
      ({ id }) => id === source.bought[pieceKey(piece)],
    );
  const wanted = pieces.filter((piece) => !same(piece));
  const drawsStills = wanted.some(({ part }) => part === 'still' || part === 'end');
  return { kept: pieces.filter(same), wanted: wanted.filter((piece) => drawsStills || !isReference(piece)) };
}
