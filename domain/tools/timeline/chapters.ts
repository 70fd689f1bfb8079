import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { LIMITS } from '../../limits.ts';
import { phrase, Unclear } from '../../offline-planner/phrase.ts';
import { A, ADD, MAKE, REMOVE } from '../../offline-planner/vocabulary.ts';
import { chapterLines, chaptersOf, chapterText, suitsYouTube } from '../../projects/chapters.ts';
import { type Ticks, toSeconds } from '../../time.ts';
import { applyUnchecked, type Command } from '../../timeline/commands.ts';
import { mainItems } from '../../timeline/timeline.ts';
import { isWordReference, type WordReference, wordReference } from '../../transcripts/reference.ts';
import { count, quoted } from '../../words.ts';
import { edit } from '../editing/items.ts';
import { startFor } from '../editing/timing.ts';
import { moment } from '../inputs.ts';
import { defineTool, type Tool, type ToolContext } from '../tool.ts';
import { rangesOfWords } from '../transcript/cut-points.ts';

/** The most that an MP4's chapter list holds. */
const MOST_CHAPTERS = 255;
const MOST_LISTED = 12;
const CALLED = '[called|named|titled|labelled|labeled|for]';

function startOf(at: z.infer<typeof moment> | WordReference, context: ToolContext): Ticks {
  if (!isWordReference(at)) return startFor(context.timeline, at, 0);
  const [place, another] = rangesOfWords(at, context);
  return place && !another
    ? place[at.edge ?? 'start']
    : refuse('A chapter starts at one place, not every time that words are said.');
}

const chapters = defineTool({
  name: 'timeline.chapters',
  description: 'Divide the piece into titled chapters. They move with later edits, and go into the video file.',
  input: z.object({
    chapters: z
      .array(
        z.object({ at: z.union([moment, wordReference]), title: z.string().trim().min(1).max(LIMITS.nameCharacters) }),
      )
      .max(MOST_CHAPTERS),
    replace: z.boolean().default(false).describe('Remove the chapters that are there'),
  }),
  risk: 'edits',
  examples: ["add a chapter at 0:02 called 'Setup'", 'make a chapter for each clip'],
  phrases: [
    phrase(
      `(${ADD}|start|create|make) ${A} [new] chapter [at ({time:time}|the (start|beginning) #at=start)|{said:said}|${CALLED} {title:text}|(called|named|titled) {title:words}]*`,
      ({ time, at, said, title }) => {
        if ((time ?? said ?? at) === undefined) throw new Unclear('Where does it start?', ['at the start']);
        if (!title) throw new Unclear('What is its title?', [], 'called');
        return { chapters: [{ at: time ?? said ?? at, title }] };
      },
    ),
    phrase(
      `(${ADD}|${MAKE}) ${A} (chapter|chapters|chapter markers) [(for|from|at) [each|every|the|my] ((clip|clips) #from=clips|(marker|markers) #from=markers)]|
        (turn|convert|make) (the|my) markers (into|to) chapters #from=markers`,
      ({ from }, { timeline, words }) => {
        if (!from && /^(give|gimme|get)|chapter$/i.test(words)) return undefined;
        if (!from) throw new Unclear('Where do they start?', ['from the clips', 'from the markers']);
        const clips = mainItems(timeline).filter(({ name }, index, all) => name !== all[index - 1]?.name);
        const starts =
          from === 'clips'
            ? clips.map(({ start, name }) => ({
                at: start,
                label: name.replace(/\.\w{2,4}$/, '').replace(/[_-]+/g, ' '),
              }))
            : timeline.markers;
        if (starts.length === 0) refuse(`There are no ${from} to make chapters from.`);
        return {
          chapters: starts.map(({ at, label }, index) => ({
            at: toSeconds(at),
            title: label.trim() || `Chapter ${index + 1}`,
          })),
          replace: true,
        };
      },
    ),
    phrase(`${REMOVE} [all] the chapters`, () => ({ chapters: [], replace: true })),
  ],
  effect({ chapters: given, replace }, context) {
    const { timeline } = context;
    const fresh = given.map(({ at, title }) => ({
      id: context.newId('marker'),
      at: startOf(at, context),
      label: title,
      chapter: true as const,
    }));
    // A marker that becomes a chapter is not left beside it.
    const old = timeline.markers.filter(({ at, label, chapter }) =>
      chapter
        ? replace || fresh.some((each) => each.at === at)
        : fresh.some((each) => each.at === at && each.label === label),
    );
    if (fresh.length + old.length === 0)
      refuse(replace ? 'There are no chapters to remove.' : 'Give at least one chapter.');
    const commands: Command[] = [
      { type: 'removeMarkers', ids: old.map(({ id }) => id) },
      ...fresh.map((marker): Command => ({ type: 'addMarker', marker })),
    ];
    const all = chaptersOf(applyUnchecked(timeline, commands));
    if (fresh.length === 0) return edit(`Remove ${count(old.length, 'chapter')}`, commands);
    if (all.length > MOST_CHAPTERS) refuse(`A video file holds at most ${MOST_CHAPTERS} chapters.`);
    const lost = fresh.find(
      ({ at }) =>
        !all.some(
          ({ start }, index) => start === at || (index === 0 && at < (all[1]?.start ?? Infinity) && toSeconds(at) < 1),
        ),
    );
    if (lost) refuse(`The chapter ${quoted(lost.label)} would last under a second.`);
    const listed = chapterLines(all)
      .slice(0, MOST_LISTED)
      .map((line) => quoted(line));
    const more = all.length > MOST_LISTED ? ` and ${all.length - MOST_LISTED} more` : '';
    const caveat = suitsYouTube(all)
      ? ''
      : '; YouTube shows chapters only if there are 3 or more, each at least 10 s long';
    return edit(`Set the chapters to ${listed.join(', ')}${more}${caveat}`, commands);
  },
});

const listChapters = defineTool({
  name: 'inspect.chapters',
  description: "Give the chapters as lines to paste into a video's description.",
  input: z.object({}),
  risk: 'reads',
  examples: ['make a chapter for each clip and give me the chapters for the description'],
  phrases: [
    phrase(
      `(list|show [me]|give me|get me|what are) the (chapters|chapter (list|times|timestamps)) [as text] [for (youtube|(the|a|my) [youtube|video] description)]`,
    ),
  ],
  effect: (_, { timeline }) => ({ kind: 'answer', change: chapterText(timeline).trimEnd() }),
});

export const CHAPTER_TOOLS: Tool[] = [chapters, listChapters];
