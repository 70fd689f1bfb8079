import { sum } from 'd3-array';
import { toSeconds, toTicks } from '../time.ts';
import { downToFrame, type Footage, FRAME, frames, lengthAlone, shortestLength } from './layout.ts';
import { speakersOnScreen } from './speech.ts';
import { distribute } from './timing.ts';

/** Long enough to take a picture in. */
const GLANCE = frames(36);

const lengthNeeded = (footage: Footage) => Math.max(GLANCE, shortestLength(footage));

/** Its sound is tied to its picture, so it plays at its own length. */
const isLocked = ({ lipSynced, playsWhole }: Footage) => Boolean(lipSynced || playsWhole);

function withoutLines(footage: Footage): Footage {
  const quiet = { voices: [], effects: [], muted: true, lipSynced: false, playsWhole: false };
  return { ...footage, ...quiet, shot: { ...footage.shot, lines: [] } };
}

/** The ending comes first, then the closing words, the opening, what the person supplied or spelt out, and what is said. */
function rankOf({ shot }: Footage, index: number, { last, lastSpoken }: { last: number; lastSpoken: number }): number {
  const place = [last, lastSpoken, 0].indexOf(index);
  if (place >= 0) return place;
  return shot.asset || shot.title || shot.onScreenText ? 3 : shot.lines.length ? 4 : 5;
}

/**
 * The shots of a shorter cut, in order, with lengths that add up to it. No line is cut short: a shot keeps all of its
 * lines or none, and one in which somebody is seen to speak is left out sooner than silenced.
 */
export function cutDown(footage: Footage[], seconds: number): Footage[] {
  const total = Math.min(downToFrame(toTicks(seconds)), sum(footage, lengthAlone));
  const ends = { last: footage.length - 1, lastSpoken: footage.findLastIndex(({ shot }) => shot.lines.length > 0) };
  const ranked = footage
    .map((each, index) => ({
      whole: { ...each, playsToEnd: false, shot: { ...each.shot, continues: undefined } },
      rank: rankOf(each, index, ends),
    }))
    .sort((a, b) => a.rank - b.rank);
  const chosen: Footage[] = [];
  let left = total;
  for (const { whole } of ranked) {
    const isSeenToSpeak = whole.picture?.kind === 'video' && speakersOnScreen(whole.shot).length > 0;
    const fitting = [whole, ...(isSeenToSpeak ? [] : [withoutLines(whole)])].find((each) => lengthNeeded(each) <= left);
    if (!fitting) continue;
    chosen.push(fitting);
    left -= lengthNeeded(fitting);
  }
  const shots = chosen.length ? chosen.sort((a, b) => a.number - b.number) : footage.slice(-1).map(withoutLines);
  const lengths = distribute(
    total / FRAME,
    shots.map((each) => (isLocked(each) ? 0 : lengthAlone(each))),
    shots.map((each) => Math.min(total, lengthNeeded(each)) / FRAME),
  );
  return shots.map((each, index) => ({
    ...each,
    shot: { ...each.shot, seconds: toSeconds(frames(lengths[index] ?? 0)) },
  }));
}
