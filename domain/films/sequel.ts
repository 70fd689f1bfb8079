import type { Board } from './board.ts';
import type { FilmBrief, FilmFacts, Remake } from './brief.ts';
import { isPicture, isReference, keyOf, type Need, needsOf } from './pieces.ts';

/** A finished film's board, with the change that a remake asks for. */
export function boardAfter({ board }: FilmFacts, remake?: Remake): Board {
  const shots = board.shots.map((shot, index) => {
    if (index + 1 !== remake?.shot) return shot;
    const prompt = [remake.prompt ?? shot.prompt, remake.notes].filter(Boolean).join(', ').slice(0, 1000);
    return { ...shot, prompt, asset: remake.prompt ? undefined : shot.asset };
  });
  return { ...board, shots };
}

/** Splits what a new version needs into what it takes over from the finished film, and what it must buy. */
export function inherit(source: FilmFacts, brief: FilmBrief): { kept: Need[]; wanted: Need[] } {
  const remake = brief.from?.remake;
  const dropped = new Set(source.dropped);
  const isBought = (need: Need) => keyOf(need) in source.bought;
  // A remake buys no new reference still.
  const needs = needsOf(brief, boardAfter(source, remake), remake && isBought).filter(({ shot }) => !dropped.has(shot));
  if (remake) {
    const remade = (need: Need) => need.shot === remake.shot && isPicture(need);
    const kept = needs.filter((need) => !remade(need) && isBought(need));
    return { kept, wanted: needs.filter(remade) };
  }
  const { image, edit } = brief.models;
  const same = (need: Need) =>
    (need.model.skill === 'image' ? [image, edit] : [need.model]).some(({ id }) => id === source.bought[keyOf(need)]);
  const wanted = needs.filter((need) => !same(need));
  const drawsStills = wanted.some(({ part }) => part === 'still');
  return { kept: needs.filter(same), wanted: wanted.filter((need) => drawsStills || !isReference(need)) };
}
