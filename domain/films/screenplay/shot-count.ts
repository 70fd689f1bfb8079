import { minIndex } from 'd3-array';
import { refuse } from '../../errors.ts';
import { LIMITS } from '../../limits.ts';
import { count, truncated } from '../../words.ts';
import { MAX_IN_VIEW, MAX_LINES_IN_SHOT, MAX_SHOT_SECONDS, type Shot, secondsToSay } from '../board.ts';

const textsOf = (a: Shot, b: Shot) => [a.onScreenText, b.onScreenText].filter(Boolean).join('\n');

/** How long two neighbours would be as one shot, or NaN if they cannot be one. */
function lengthTogether(a: Shot, b?: Shot): number {
  if (!b || a.scene !== b.scene || (a.asset && b.asset && a.asset !== b.asset)) return Number.NaN;
  const lines = [...a.lines, ...b.lines];
  const fits =
    lines.length <= MAX_LINES_IN_SHOT &&
    secondsToSay(lines) <= MAX_SHOT_SECONDS &&
    textsOf(a, b).length <= LIMITS.nameCharacters;
  return fits ? a.seconds + b.seconds : Number.NaN;
}

const together = (a: Shot, b: Shot): Shot => ({
  ...b,
  ...a,
  prompt: truncated(a.prompt === b.prompt ? a.prompt : `${a.prompt} ${b.prompt}`, 1000),
  seconds: Math.min(MAX_SHOT_SECONDS, a.seconds + b.seconds),
  lines: [...a.lines, ...b.lines],
  characters: [...new Set([...a.characters, ...b.characters])].slice(0, MAX_IN_VIEW),
  onScreenText: textsOf(a, b) || undefined,
  asset: a.asset ?? b.asset,
});

function merged(shots: readonly Shot[], most: number): Shot[] {
  const left = [...shots];
  const lengths = left.map((shot, index) => lengthTogether(shot, left[index + 1]));
  while (left.length > most) {
    const at = minIndex(lengths);
    const [a, b, before] = [left[at], left[at + 1], left[at - 1]];
    if (!a || !b)
      refuse(
        `The script needs at least ${count(left.length, 'shot')}, and ${most} were asked for. Ask for more shots.`,
      );
    const both = together(a, b);
    left.splice(at, 2, both);
    lengths.splice(at, 2, lengthTogether(both, left[at + 1]));
    if (before) lengths[at - 1] = lengthTogether(before, both);
  }
  return left;
}

/** Joins the shortest neighbours within a scene, or adds closer views with nothing said, to reach a count. */
export function withShotCount(shots: readonly Shot[], { min, max }: { min: number; max: number }): Shot[] {
  const kept = merged(shots, max);
  const cutaways = Math.max(0, min - kept.length);
  return kept.flatMap((shot, index) => {
    const extra = Math.floor(((index + 1) * cutaways) / kept.length) - Math.floor((index * cutaways) / kept.length);
    const { scene, characters, asset } = shot;
    const prompt = truncated(`Closer: ${shot.prompt.replace(/, speaking.*/, '')}`, 1000);
    const closer: Shot = {
      scene,
      characters,
      asset,
      prompt,
      seconds: 3,
      camera: 'push',
      transition: 'cut',
      lines: [],
      title: '',
    };
    return [shot, ...Array.from({ length: extra }, () => closer)];
  });
}
