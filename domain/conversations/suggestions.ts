import { toSeconds } from '../time.ts';
import { durationOf, isCaption, itemsOf, mainItems, type Timeline } from '../timeline/timeline.ts';

export interface ProjectFacts {
  timeline: Timeline;
  /** The tools of the project's finished runs, the latest run's first. */
  used: string[][];
  /** Something on the main track has a sound of its own, and something has a transcript. */
  hasSound: boolean;
  hasTranscript: boolean;
}

/** Shorts need a piece that is well longer than they are. */
const SHORTS_FROM_SECONDS = 90;

/** Requests to suggest next, the likeliest first. The caller rehearses each, and drops those that would not run. */
export function candidatesFor({ timeline, used, hasSound, hasTranscript }: ProjectFacts): string[] {
  const [items, clips, seconds] = [itemsOf(timeline), mainItems(timeline), toSeconds(durationOf(timeline))];
  const justUsed = (family: string) => used[0]?.some((tool) => tool.startsWith(family));
  const unused = (tool: string) => !used.flat().includes(tool);
  // A film is a project of its own, so the one that it was asked for in stays empty.
  if (seconds === 0 && justUsed('film.')) return ['Move the film up a tier', 'Remake shot 1'];
  if (seconds === 0)
    return ['Make a 15 second trailer for our bakery', 'Make an image of a harbour and put it at the start'];
  const candidates = [
    hasSound && unused('footage.silences') && 'Cut the silences',
    hasTranscript && !items.some(isCaption) && 'Add captions',
    hasSound && seconds >= SHORTS_FROM_SECONDS && unused('footage.shorts') && 'Give me 3 vertical shorts',
    justUsed('generate.image') && clips.at(-1)?.kind === 'image' && 'Add a Ken Burns effect to the last clip',
    timeline.width > timeline.height && 'Reframe it to 9:16',
    !items.some(({ kind }) => kind === 'audio') && 'Add calm music',
    clips.length > 1 && !clips.some((clip) => 'transition' in clip) && 'Add crossfades',
    unused('plugin.overlay') && 'Finish with a "Book now" call to action',
    !justUsed('export.') && 'Export it as an MP4',
  ];
  return candidates.filter((request) => typeof request === 'string');
}
